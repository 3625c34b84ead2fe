#pragma once

#include <array>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "firmware_cmds/abi/management.hpp"

namespace hcasim {

/// Adds to a counter that stops at its largest value.
template <typename Count>
void count_up(Count& counter, std::uint64_t amount = 1) {
  counter = static_cast<Count>(std::min<std::uint64_t>(counter + amount, std::numeric_limits<Count>::max()));
}

/// All that management can see of one port.
struct ManagedPort {
  static constexpr std::uint8_t log_pkeys = 6;
  static constexpr std::uint8_t log_guids = 5;

  PortInfo info;
  PortCounters counters;
  std::array<std::uint16_t, 1U << log_pkeys> pkeys{default_pkey};
  std::array<std::uint64_t, 1U << log_guids> guids{};
  bool open = false;
  bool disabled = false;  ///< By a subnet manager.
  bool hears_carrier = false;

  bool sends_carrier() const { return open && !disabled; }
  Gid gid(std::size_t index) const { return {info.prefix, guids[index % guids.size()]}; }
  /// Whether a packet's P_Key is of the partition at that index, and at least one of them a full member.
  bool admits(std::uint16_t pkey, std::size_t index) const {
    constexpr unsigned full_member = 0x8000;
    const unsigned own = pkeys[index % pkeys.size()];
    return (own | full_member) == (pkey | full_member) && (own | pkey) > full_member;
  }
};

/// What a node says of itself and of its ports.
struct NodeDescription {
  NodeInfo info;
  std::string text;
  std::uint8_t speed = 1;
  std::uint8_t max_mtu_code = 0;
  /// If not, a link that comes up is active at once, as if a subnet manager had run.
  bool awaits_manager = false;
};

/// A node's agents of subnet and of performance management, and the state of its ports. Ports count from 1;
/// a switch also has a port 0, which is the switch itself.
class ManagementAgent {
 public:
  static constexpr std::uint8_t widths = 0x3;  ///< 1X and 4X.
  static constexpr std::uint8_t eight_lanes = 4;

  explicit ManagementAgent(NodeDescription description);
  virtual ~ManagementAgent() = default;

  /// Tells the other end of a port's cable that this end has started or stopped.
  std::function<void(std::uint8_t port, bool carrier)> on_carrier;
  /// A port has entered that state.
  std::function<void(std::uint8_t port, PortState state)> on_change;

  bool has_port(std::uint32_t number) const { return number >= 1 && number <= node_.info.ports; }
  ManagedPort& port(std::uint8_t number) { return ports_[number]; }
  void open(std::uint8_t number, bool is_open);
  void hear_carrier(std::uint8_t number, bool carrier);
  /// A node that awaits a manager closes its ports and forgets all that was set.
  void reset();

  /// Nothing for a datagram that gets no answer.
  std::optional<Mad> answer(Mad request, std::uint8_t arrival_port);

 protected:
  /// Carries out a get or a set of the subnet classes, and leaves the attribute in `mad`.
  virtual ManagementStatus serve_subnet(Mad& mad, std::uint8_t arrival_port);
  /// For a table that is only kept. A block that was never set holds `fill`.
  ManagementStatus keep_block(Mad& mad, std::uint8_t number, std::byte fill = {});
  const AttributeBytes* kept_block(Attribute attribute, std::uint32_t modifier) const;

 private:
  ManagedPort new_port(std::uint8_t number) const;
  void update_link(std::uint8_t number);
  void change_state(std::uint8_t number, PortState state);
  ManagementStatus serve_port_info(Mad& mad, std::uint8_t arrival_port);
  ManagementStatus set_port_info(std::uint8_t number, const PortInfo& wanted);
  ManagementStatus serve_performance(Mad& mad);
  bool is_switch() const { return node_.info.type == NodeInfo::Type::crossbar; }

  NodeDescription node_;
  std::vector<ManagedPort> ports_;
  std::map<std::tuple<Attribute, std::uint32_t, std::uint8_t>, AttributeBytes> blocks_;
};

}  // namespace hcasim
