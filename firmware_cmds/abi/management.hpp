#pragma once

#include <array>
#include <cstdint>

#include "firmware_cmds/abi/addresses.hpp"

// Management datagrams, as MAD_IFC takes and answers them, and the attributes that they get and set.

namespace hcasim {

enum class ManagementClass : std::uint8_t { subnet = 0x01, performance = 0x04, directed_subnet = 0x81 };
enum class ManagementMethod : std::uint8_t { get = 0x01, set = 0x02, response = 0x81 };

enum class ManagementStatus : std::uint8_t { ok = 0x00, unsupported = 0x0C, bad_value = 0x1C };

enum class Attribute : std::uint16_t {
  // Of the subnet classes.
  node_description = 0x10,
  node_info = 0x11,
  switch_info = 0x12,
  guid_table = 0x14,
  port_info = 0x15,
  pkey_table = 0x16,
  lane_table = 0x17,
  arbitration_table = 0x18,
  unicast_table = 0x19,
  multicast_table = 0x1B,
  // Of the performance class.
  class_info = 0x01,
  port_counters = 0x12,
};

/// Every attribute has this size.
using AttributeBytes = std::array<std::byte, 64>;

/// A management datagram. The directed route is used by one class only, and passes through the others.
struct Mad {
  static constexpr std::size_t size = 256;

  ManagementClass management_class = ManagementClass::subnet;
  std::uint8_t class_version = 1;
  ManagementMethod method = ManagementMethod::get;
  ManagementStatus status = ManagementStatus::ok;
  std::uint64_t transaction = 0;
  Attribute attribute{};
  std::uint32_t modifier = 0;
  std::uint64_t key = 0;
  AttributeBytes data{};

  bool returning = false;
  std::uint8_t hop = 0;
  std::uint8_t hops = 0;
  Lid route_source = Lid::none;
  Lid route_destination = Lid::none;
  std::array<std::uint8_t, 64> ports_out{};
  std::array<std::uint8_t, 64> ports_back{};

  static void layout(auto& io, auto& mad) {
    constexpr std::uint32_t base_version = 1;
    io.constant(0x00, base_version << 24);
    io.byte(0x01, mad.management_class);
    io.byte(0x02, mad.class_version);
    io.byte(0x03, mad.method);
    io.bit(0x04, 31, mad.returning);
    io.byte(0x05, mad.status);
    io.byte(0x06, mad.hop);
    io.byte(0x07, mad.hops);
    io.quad(0x08, mad.transaction);
    io.bits(0x10, 31, 16, mad.attribute);
    io.word(0x14, mad.modifier);
    io.quad(0x18, mad.key);
    io.bits(0x20, 31, 16, mad.route_source);
    io.bits(0x20, 15, 0, mad.route_destination);
    for (std::size_t i = 0; i < mad.data.size(); ++i) {
      io.byte(0x40 + i, mad.data[i]);
      io.byte(0x80 + i, mad.ports_out[i]);
      io.byte(0xC0 + i, mad.ports_back[i]);
    }
  }
};

struct NodeInfo {
  static constexpr std::size_t size = 64;
  static constexpr std::uint32_t mellanox = 0x0002C9;
  enum class Type : std::uint8_t { adapter = 1, crossbar = 2 };

  Type type = Type::adapter;
  std::uint8_t ports = 0;
  std::uint64_t system_guid = 0;
  std::uint64_t node_guid = 0;
  std::uint64_t port_guid = 0;
  std::uint16_t pkeys = 0;
  std::uint16_t device = 0;
  std::uint32_t revision = 0;
  std::uint8_t arrival_port = 0;
  std::uint32_t vendor = mellanox;

  static void layout(auto& io, auto& node) {
    constexpr std::uint32_t versions = 0x0101;
    io.constant(0x00, versions << 16);
    io.byte(0x02, node.type);
    io.byte(0x03, node.ports);
    io.quad(0x04, node.system_guid);
    io.quad(0x0C, node.node_guid);
    io.quad(0x14, node.port_guid);
    io.bits(0x1C, 31, 16, node.pkeys);
    io.bits(0x1C, 15, 0, node.device);
    io.word(0x20, node.revision);
    io.byte(0x24, node.arrival_port);
    io.bits(0x24, 23, 0, node.vendor);
  }
};

/// A link that comes up is in `init`, where it carries only subnet management.
enum class PortState : std::uint8_t { unchanged, down, init, armed, active };
enum class PhysicalState : std::uint8_t { unchanged = 0, polling = 2, disabled = 3, link_up = 5 };

/// Widths and speeds are masks: 1 is 1X or SDR, 2 is 4X or DDR, and 4 is QDR. MTU codes are as in a QP.
struct PortInfo {
  static constexpr std::size_t size = 64;

  // What a subnet manager sets.
  std::uint64_t key = 0;
  std::uint64_t prefix = link_local_prefix;
  Lid lid = Lid::none;
  Lid manager_lid = Lid::none;
  std::uint16_t key_lease = 0;
  std::uint8_t key_protection = 0;
  std::uint8_t lid_mask_bits = 0;
  std::uint8_t neighbour_mtu_code = 0;
  std::uint8_t manager_level = 0;
  std::uint8_t high_lane_limit = 0;
  std::uint8_t head_of_queue_limits = 0;
  std::uint8_t lanes_code = 1;
  std::uint8_t enabled_widths = 0;
  std::uint8_t enabled_speeds = 0;
  std::uint16_t pkey_violations = 0;
  std::uint16_t qkey_violations = 0;
  std::uint8_t subnet_timeout = 0;
  std::uint8_t error_thresholds = 0;
  /// A set is a request for a change.
  PortState state = PortState::down;
  PhysicalState physical_state = PhysicalState::polling;

  // What it cannot set.
  std::uint32_t capabilities = 0;
  std::uint8_t arrival_port = 0;
  std::uint8_t widths = 0;
  std::uint8_t width = 0;
  std::uint8_t speeds = 0;
  std::uint8_t speed = 0;
  std::uint8_t max_lanes_code = 0;
  std::uint8_t max_mtu_code = 0;
  std::uint8_t guids = 0;

  static void layout(auto& io, auto& port) {
    constexpr std::uint32_t polls_when_down = 2;
    constexpr std::uint32_t arbitration_entries = 8;
    constexpr std::uint32_t response_time_code = 16;
    io.quad(0x00, port.key);
    io.quad(0x08, port.prefix);
    io.bits(0x10, 31, 16, port.lid);
    io.bits(0x10, 15, 0, port.manager_lid);
    io.word(0x14, port.capabilities);
    io.bits(0x18, 15, 0, port.key_lease);
    io.byte(0x1C, port.arrival_port);
    io.byte(0x1D, port.enabled_widths);
    io.byte(0x1E, port.widths);
    io.byte(0x1F, port.width);
    io.byte(0x20, 7, 4, port.speeds);
    io.byte(0x20, 3, 0, port.state);
    io.byte(0x21, 7, 4, port.physical_state);
    io.constant(0x20, polls_when_down << 16);
    io.byte(0x22, 7, 6, port.key_protection);
    io.byte(0x22, 2, 0, port.lid_mask_bits);
    io.byte(0x23, 7, 4, port.speed);
    io.byte(0x23, 3, 0, port.enabled_speeds);
    io.byte(0x24, 7, 4, port.neighbour_mtu_code);
    io.byte(0x24, 3, 0, port.manager_level);
    io.byte(0x25, 7, 4, port.max_lanes_code);
    io.byte(0x26, port.high_lane_limit);
    io.constant(0x24, arbitration_entries);
    io.constant(0x28, arbitration_entries << 24);
    io.byte(0x29, 3, 0, port.max_mtu_code);
    io.byte(0x2A, port.head_of_queue_limits);
    io.byte(0x2B, 7, 4, port.lanes_code);
    io.bits(0x2C, 15, 0, port.pkey_violations);
    io.bits(0x30, 31, 16, port.qkey_violations);
    io.byte(0x32, port.guids);
    io.byte(0x33, 4, 0, port.subnet_timeout);
    io.constant(0x34, response_time_code << 24);
    io.byte(0x35, port.error_thresholds);
  }
};

/// A counter stops at its largest value. Data counts words of 4 bytes, headers included.
struct PortCounters {
  static constexpr std::size_t size = 64;

  std::uint8_t port = 0;
  std::uint16_t to_clear = 0;  ///< In a set, a bit for each counter.
  std::uint8_t link_downs = 0;
  std::uint16_t discards = 0;
  std::uint32_t words_sent = 0;
  std::uint32_t words_received = 0;
  std::uint32_t packets_sent = 0;
  std::uint32_t packets_received = 0;

  static void layout(auto& io, auto& counters) {
    io.byte(0x01, counters.port);
    io.bits(0x00, 15, 0, counters.to_clear);
    io.byte(0x07, counters.link_downs);
    io.bits(0x0C, 15, 0, counters.discards);
    io.word(0x18, counters.words_sent);
    io.word(0x1C, counters.words_received);
    io.word(0x20, counters.packets_sent);
    io.word(0x24, counters.packets_received);
  }
};

struct SwitchInfo {
  static constexpr std::size_t size = 64;

  std::uint16_t unicast_lids = 0;
  std::uint16_t multicast_lids = 0;
  std::uint16_t highest_lid = 0;
  std::uint8_t lifetime_code = 0;
  bool port_changed = false;  ///< Setting it clears it.

  static void layout(auto& io, auto& crossbar) {
    io.bits(0x00, 31, 16, crossbar.unicast_lids);
    io.bits(0x04, 31, 16, crossbar.multicast_lids);
    io.bits(0x04, 15, 0, crossbar.highest_lid);
    io.byte(0x0B, 7, 3, crossbar.lifetime_code);
    io.byte(0x0B, 2, 2, crossbar.port_changed);
  }
};

/// The mailbox of SET_IB.
struct PortSettings {
  static constexpr std::size_t size = 64;

  bool clears_qkey_violations = false;
  std::uint32_t capabilities = 0;

  static void layout(auto& io, auto& settings) {
    io.bit(0x00, 0, settings.clears_qkey_violations);
    io.word(0x04, settings.capabilities);
  }
};

}  // namespace hcasim
