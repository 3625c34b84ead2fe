#include "firmware_cmds/management_agent.hpp"

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <cstring>
#include <span>
#include <utility>

namespace hcasim {
namespace {

/// Gets or sets one block of a table of P_Keys or GUIDs.
template <typename Entry, std::size_t Count>
ManagementStatus serve_block(Mad& mad, std::array<Entry, Count>& table, std::uint32_t block) {
  constexpr std::size_t in_block = sizeof(AttributeBytes) / sizeof(Entry);
  if (block >= Count / in_block) return ManagementStatus::bad_value;
  for (std::size_t i = 0; i < in_block; ++i) {
    auto* bytes = reinterpret_cast<unsigned char*>(&mad.data[i * sizeof(Entry)]);
    Entry& entry = table[block * in_block + i];
    // A port's first GUID is the one that it was made with.
    const bool fixed = mad.attribute == Attribute::guid_table && &entry == table.data();
    if (mad.method == ManagementMethod::set && !fixed)
      entry = boost::endian::endian_load<Entry, sizeof(Entry), boost::endian::order::big>(bytes);
    boost::endian::endian_store<Entry, sizeof(Entry), boost::endian::order::big>(bytes, entry);
  }
  return ManagementStatus::ok;
}

bool may_change(PortState from, PortState to) {
  using enum PortState;
  return to == unchanged || to == down || to == from || (from == init && to == armed) ||
         (from == armed && to == active);
}

/// In a set of the enabled widths or speeds, 0 asks for no change.
std::uint8_t enabled_after(std::uint8_t wanted, std::uint8_t before, std::uint8_t supported) {
  return wanted == 0 ? before : wanted & supported;
}

void clear_counters(PortCounters& counters, std::uint16_t selected) {
  const auto clear = [&](unsigned bit, auto& counter) {
    if ((selected >> bit & 1) != 0) counter = 0;
  };
  clear(2, counters.link_downs);
  clear(6, counters.discards);
  clear(12, counters.words_sent);
  clear(13, counters.words_received);
  clear(14, counters.packets_sent);
  clear(15, counters.packets_received);
}

}  // namespace

ManagementAgent::ManagementAgent(NodeDescription description) : node_(std::move(description)) {
  for (unsigned number = 0; number <= node_.info.ports; ++number)
    ports_.push_back(new_port(static_cast<std::uint8_t>(number)));
}

ManagedPort ManagementAgent::new_port(std::uint8_t number) const {
  constexpr std::uint32_t has_lane_table = 1U << 6;
  constexpr std::uint32_t has_system_guid = 1U << 11;
  constexpr std::uint8_t four_wide = 2;
  const auto speeds = static_cast<std::uint8_t>(2 * node_.speed - 1);  // Its own speed and all slower ones.
  ManagedPort made{.info = {.neighbour_mtu_code = node_.max_mtu_code,
                            .lanes_code = eight_lanes,
                            .enabled_widths = widths,
                            .enabled_speeds = speeds,
                            .capabilities = has_lane_table | has_system_guid,
                            .widths = widths,
                            .width = four_wide,
                            .speeds = speeds,
                            .speed = node_.speed,
                            .max_lanes_code = eight_lanes,
                            .max_mtu_code = node_.max_mtu_code,
                            .guids = 1U << ManagedPort::log_guids},
                   .open = is_switch()};
  made.guids[0] = node_.info.node_guid + (is_switch() ? 0 : number);
  const bool starts_active = is_switch() ? number == 0 : number == 1 && !node_.awaits_manager;
  if (starts_active) {
    made.open = made.hears_carrier = true;
    made.info.state = PortState::active;
    made.info.physical_state = PhysicalState::link_up;
    if (!is_switch()) made.info.lid = Lid::permissive;
  }
  return made;
}

void ManagementAgent::reset() {
  if (!node_.awaits_manager) return;
  blocks_.clear();
  for (std::uint8_t number = 1; has_port(number); ++number) {
    open(number, false);
    const bool hears_carrier = ports_[number].hears_carrier;
    ports_[number] = new_port(number);
    ports_[number].hears_carrier = hears_carrier;
  }
}

void ManagementAgent::open(std::uint8_t number, bool is_open) {
  ports_[number].open = is_open;
  update_link(number);
  on_carrier(number, ports_[number].sends_carrier());
}

void ManagementAgent::hear_carrier(std::uint8_t number, bool carrier) {
  ports_[number].hears_carrier = carrier;
  update_link(number);
}

void ManagementAgent::update_link(std::uint8_t number) {
  ManagedPort& own = ports_[number];
  const bool up = own.sends_carrier() && own.hears_carrier;
  const PhysicalState while_down = own.disabled ? PhysicalState::disabled : PhysicalState::polling;
  own.info.physical_state = up ? PhysicalState::link_up : while_down;
  if (!up) {
    change_state(number, PortState::down);
  } else if (own.info.state == PortState::down) {
    change_state(number, node_.awaits_manager ? PortState::init : PortState::active);
  }
}

void ManagementAgent::change_state(std::uint8_t number, PortState state) {
  ManagedPort& own = ports_[number];
  if (std::exchange(own.info.state, state) == state) return;
  if (state == PortState::down) count_up(own.counters.link_downs);
  on_change(number, state);
}

std::optional<Mad> ManagementAgent::answer(Mad request, std::uint8_t arrival_port) {
  using enum ManagementClass;
  if (request.method != ManagementMethod::get && request.method != ManagementMethod::set) return std::nullopt;
  if (request.management_class == subnet || request.management_class == directed_subnet) {
    request.status = serve_subnet(request, arrival_port);
  } else if (request.management_class == performance) {
    request.status = serve_performance(request);
  } else {
    return std::nullopt;
  }
  request.method = ManagementMethod::response;
  request.returning = request.management_class == directed_subnet;
  return request;
}

ManagementStatus ManagementAgent::serve_subnet(Mad& mad, std::uint8_t arrival_port) {
  // All ports of a switch share one set of tables here, and its modifiers name the port.
  const std::uint8_t number = is_switch() ? 0 : arrival_port;
  const bool gets = mad.method == ManagementMethod::get;
  switch (mad.attribute) {
    case Attribute::node_description:
      mad.data = {};
      std::memcpy(mad.data.data(), node_.text.data(), std::min(node_.text.size(), mad.data.size()));
      return gets ? ManagementStatus::ok : ManagementStatus::unsupported;
    case Attribute::node_info: {
      NodeInfo info = node_.info;
      info.system_guid = info.node_guid;
      info.port_guid = ports_[number].guids[0];
      info.pkeys = 1U << ManagedPort::log_pkeys;
      info.arrival_port = arrival_port;
      mad.data = encode(info);
      return gets ? ManagementStatus::ok : ManagementStatus::unsupported;
    }
    case Attribute::port_info:
      return serve_port_info(mad, arrival_port);
    case Attribute::guid_table:
      return serve_block(mad, ports_[number].guids, mad.modifier);
    case Attribute::pkey_table:
      return serve_block(mad, ports_[number].pkeys, mad.modifier & 0xFFFF);
    case Attribute::lane_table:
    case Attribute::arbitration_table:
      return keep_block(mad, number);
    default:
      return ManagementStatus::unsupported;
  }
}

ManagementStatus ManagementAgent::keep_block(Mad& mad, std::uint8_t number, std::byte fill) {
  const std::tuple name(mad.attribute, mad.modifier, number);
  if (mad.method == ManagementMethod::set) {
    blocks_[name] = mad.data;
  } else if (const auto kept = blocks_.find(name); kept != blocks_.end()) {
    mad.data = kept->second;
  } else {
    mad.data.fill(fill);
  }
  return ManagementStatus::ok;
}

const AttributeBytes* ManagementAgent::kept_block(Attribute attribute, std::uint32_t modifier) const {
  const auto kept = blocks_.find({attribute, modifier, 0});
  return kept != blocks_.end() ? &kept->second : nullptr;
}

ManagementStatus ManagementAgent::serve_port_info(Mad& mad, std::uint8_t arrival_port) {
  auto number = static_cast<std::uint8_t>(mad.modifier);
  if (number == 0 && !is_switch()) number = arrival_port;
  if (number > node_.info.ports) return ManagementStatus::bad_value;
  const ManagementStatus status = mad.method == ManagementMethod::set
                                      ? set_port_info(number, decode<PortInfo>(mad.data))
                                      : ManagementStatus::ok;
  ports_[number].info.arrival_port = arrival_port;
  mad.data = encode(ports_[number].info);
  return status;
}

ManagementStatus ManagementAgent::set_port_info(std::uint8_t number, const PortInfo& wanted) {
  ManagedPort& own = ports_[number];
  const bool has_link = number != 0;
  if (has_link && !may_change(own.info.state, wanted.state)) return ManagementStatus::bad_value;
  // The configuration gives the link's width and speed, so a manager cannot rule those out.
  const std::uint8_t enabled_widths =
      enabled_after(wanted.enabled_widths, own.info.enabled_widths, own.info.widths);
  const std::uint8_t enabled_speeds =
      enabled_after(wanted.enabled_speeds, own.info.enabled_speeds, own.info.speeds);
  if ((enabled_widths & own.info.width) == 0 || (enabled_speeds & own.info.speed) == 0)
    return ManagementStatus::bad_value;
  own.info.enabled_widths = enabled_widths;
  own.info.enabled_speeds = enabled_speeds;

  const auto take = [&](auto... fields) { ((own.info.*fields = wanted.*fields), ...); };
  take(&PortInfo::key, &PortInfo::prefix, &PortInfo::lid, &PortInfo::manager_lid, &PortInfo::key_lease,
       &PortInfo::key_protection, &PortInfo::lid_mask_bits, &PortInfo::neighbour_mtu_code,
       &PortInfo::manager_level, &PortInfo::high_lane_limit, &PortInfo::head_of_queue_limits,
       &PortInfo::pkey_violations, &PortInfo::qkey_violations, &PortInfo::subnet_timeout,
       &PortInfo::error_thresholds);
  if (wanted.lanes_code != 0) take(&PortInfo::lanes_code);
  if (!has_link) return ManagementStatus::ok;

  if (wanted.state == PortState::down || wanted.physical_state != PhysicalState::unchanged) {
    // Both ends lose the link, and train it again unless this end is now disabled.
    const bool was_open = own.open;
    open(number, false);
    if (wanted.physical_state != PhysicalState::unchanged)
      own.disabled = wanted.physical_state == PhysicalState::disabled;
    open(number, was_open);
  } else if (wanted.state != PortState::unchanged) {
    change_state(number, wanted.state);
  }
  return ManagementStatus::ok;
}

ManagementStatus ManagementAgent::serve_performance(Mad& mad) {
  if (mad.attribute == Attribute::class_info) {
    constexpr std::byte version{1};
    mad.data = {version, version};  // Of the base and of the class. It has no optional counters.
    return ManagementStatus::ok;
  }
  if (mad.attribute != Attribute::port_counters) return ManagementStatus::unsupported;
  const auto wanted = decode<PortCounters>(mad.data);
  if (wanted.port > node_.info.ports || (wanted.port == 0 && !is_switch()))
    return ManagementStatus::bad_value;
  PortCounters& counters = ports_[wanted.port].counters;
  if (mad.method == ManagementMethod::set) clear_counters(counters, wanted.to_clear);
  counters.port = wanted.port;
  counters.to_clear = wanted.to_clear;
  mad.data = encode(counters);
  return ManagementStatus::ok;
}

}  // namespace hcasim
