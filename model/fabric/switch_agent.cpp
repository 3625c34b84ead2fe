#include "model/fabric/switch_agent.hpp"

namespace hcasim {
namespace {

constexpr std::byte no_port{0xFF};

NodeDescription describe_switch(std::uint8_t ports, std::uint8_t speed) {
  constexpr std::uint16_t infiniscale_3 = 47396;
  constexpr std::uint8_t mtu_4096 = 5;
  return {.info = {.type = NodeInfo::Type::crossbar,
                   .ports = ports,
                   .node_guid = 0x0002'C902'0100'0000,
                   .device = infiniscale_3},
          .text = "hcasim switch",
          .speed = speed,
          .max_mtu_code = mtu_4096,
          .awaits_manager = true};
}

/// Moves a datagram with a directed route on by one hop, and returns the port to leave by; 0 at its end.
std::uint8_t next_hop(Mad& mad, std::uint8_t arrival_port) {
  if (mad.returning) return mad.ports_back[--mad.hop];
  mad.ports_back[mad.hop] = arrival_port;
  return mad.hop < mad.hops ? mad.ports_out[++mad.hop] : 0;
}

}  // namespace

SwitchAgent::SwitchAgent(std::uint8_t ports, std::uint8_t speed)
    : ManagementAgent(describe_switch(ports, speed)) {
  // A manager's light sweep looks only at this bit, to learn that a link has come or gone.
  on_change = [this](std::uint8_t /*port*/, PortState state) {
    if (state == PortState::down || state == PortState::init) info_.port_changed = true;
  };
}

std::uint32_t SwitchAgent::port_for(Lid lid) const {
  constexpr std::uint32_t lids_in_block = 64;
  const AttributeBytes* block = kept_block(Attribute::unicast_table, raw(lid) / lids_in_block);
  const std::uint32_t number = block != nullptr ? raw((*block)[raw(lid) % lids_in_block]) : 0;
  return has_port(number) ? number : 0;
}

// A block has a mask of 16 ports for each of 32 groups. The top of its modifier says which 16.
bool SwitchAgent::forwards(Lid group, std::uint32_t to_port) const {
  const std::size_t index = raw(group) - 0xC000;
  const AttributeBytes* block =
      kept_block(Attribute::multicast_table, to_port / 16 << 28 | static_cast<std::uint32_t>(index / 32));
  if (block == nullptr) return false;
  const std::byte mask = (*block)[index % 32 * 2 + (to_port % 16 < 8 ? 1 : 0)];
  return (raw(mask) >> to_port % 8 & 1) != 0;
}

bool SwitchAgent::is_addressee(const Packet& packet) {
  return packet.transport == Transport::ud &&
         (packet.destination_lid == Lid::permissive || packet.destination_lid == port(0).info.lid);
}

std::optional<SwitchAgent::Outgoing> SwitchAgent::handle(const Packet& packet, std::uint8_t arrival_port) {
  if (packet.data.size() != Mad::size || packet.destination > general_services_qp) return std::nullopt;
  auto mad = decode<Mad>(packet.data);
  const bool directed = mad.management_class == ManagementClass::directed_subnet;
  if (directed) {
    if (mad.hop == 0 || mad.hop > mad.hops || mad.hops >= mad.ports_out.size()) return std::nullopt;
    const std::uint8_t onward = next_hop(mad, arrival_port);
    if (onward != 0)
      return has_port(onward) ? std::optional(Outgoing{onward, packet, encode(mad)}) : std::nullopt;
  }
  const std::optional<Mad> response = answer(mad, arrival_port);
  if (!response) return std::nullopt;
  Packet header = packet;
  std::swap(header.source_lid, header.destination_lid);
  std::swap(header.source, header.destination);
  return Outgoing{arrival_port, header, encode(*response)};
}

ManagementStatus SwitchAgent::serve_subnet(Mad& mad, std::uint8_t arrival_port) {
  if (mad.attribute == Attribute::unicast_table) return keep_block(mad, 0, no_port);
  if (mad.attribute == Attribute::multicast_table) return keep_block(mad, 0);
  if (mad.attribute != Attribute::switch_info) return ManagementAgent::serve_subnet(mad, arrival_port);
  if (mad.method == ManagementMethod::set) {
    const auto wanted = decode<SwitchInfo>(mad.data);
    info_.highest_lid = wanted.highest_lid;
    info_.lifetime_code = wanted.lifetime_code;
    if (wanted.port_changed) info_.port_changed = false;
  }
  mad.data = encode(info_);
  return ManagementStatus::ok;
}

}  // namespace hcasim
