#pragma once

#include "firmware_cmds/management_agent.hpp"
#include "model/fabric/packet.hpp"

namespace hcasim {

/// The management of a switch: its forwarding tables, and the datagrams that are for it or pass through it on
/// a directed route.
class SwitchAgent final : public ManagementAgent {
 public:
  /// A datagram that is to leave by `port`.
  struct Outgoing {
    std::uint8_t port = 0;
    Packet header;
    Encoded<Mad> data;
  };

  SwitchAgent(std::uint8_t ports, std::uint8_t speed);

  /// 0 if the table has no port for it.
  std::uint32_t port_for(Lid lid) const;
  bool forwards(Lid group, std::uint32_t to_port) const;

  bool is_addressee(const Packet& packet);
  std::optional<Outgoing> handle(const Packet& packet, std::uint8_t arrival_port);

 private:
  ManagementStatus serve_subnet(Mad& mad, std::uint8_t arrival_port) override;

  SwitchInfo info_{.unicast_lids = 0xC000, .multicast_lids = 1024};
};

}  // namespace hcasim
