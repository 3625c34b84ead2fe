#include "host_driver/verbs/port.hpp"
#include "model/fabric/switch_agent.hpp"
#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

PortInfo port_of(const WiredEnd& end, std::uint8_t port = 1) {
  PortInfo info;
  end.on([&] { info = *query_port(*end.driver, port); });
  return info;
}

/// Sets what a subnet manager would.
Errno set_attribute(const WiredEnd& end, Attribute attribute, const AttributeBytes& data) {
  Errno error = Errno::ok;
  end.on([&] {
    error = ask_agent(*end.driver, 1, {.method = ManagementMethod::set, .attribute = attribute, .data = data})
                .error();
  });
  return error;
}

Errno set_port(const WiredEnd& end, PortState state, PhysicalState physical_state) {
  PortInfo info = port_of(end);
  info.state = state;
  info.physical_state = physical_state;
  return set_attribute(end, Attribute::port_info, encode(info));
}

void retry_once(QpAttributes& attributes) {
  attributes.ack_timeout = 5;
  attributes.retries = 1;
}

}  // namespace

TEST_CASE("the cabled port is active with its LID, and the other answers while it is down") {
  on_wired("tavor", {}, [](WiredEnd& /*a*/, WiredEnd& b) {
    SIM_CHECK(port_of(b).state == PortState::active && port_of(b).lid == b.node.lid);
    SIM_CHECK(port_of(b, 2).state == PortState::down &&
              port_of(b, 2).physical_state == PhysicalState::polling);
    b.on([&] { SIM_CHECK(!query_port(*b.driver, 3)); });
    SIM_EQUAL(set_port(b, PortState::armed, PhysicalState::unchanged), Errno::einval);
  });
}

TEST_CASE("a port that is disabled takes the link down at both ends, until it is enabled") {
  on_wired("arbel", {}, [](WiredEnd& a, WiredEnd& b) {
    rewire(a, b, retry_once);
    SIM_EQUAL(set_port(b, PortState::unchanged, PhysicalState::disabled), Errno::ok);
    SIM_CHECK(port_of(a).state == PortState::down && port_of(b).state == PortState::down);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 8)), Syndrome::retries_exhausted);

    SIM_EQUAL(set_port(b, PortState::unchanged, PhysicalState::polling), Errno::ok);
    rewire(a, b);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 8)), Syndrome::none);
    a.on([&] { SIM_EQUAL(query_port_counters(*a.driver, 1)->link_downs, 1); });
  });
}

TEST_CASE("a manager may enable any widths that include the link's own") {
  on_wired("arbel", {}, [](WiredEnd& a, WiredEnd& /*b*/) {
    const auto enable = [&](std::uint8_t widths) {
      PortInfo info = port_of(a);
      info.physical_state = PhysicalState::unchanged;
      info.enabled_widths = widths;
      return set_attribute(a, Attribute::port_info, encode(info));
    };
    constexpr std::uint8_t only_1x = 1;
    constexpr std::uint8_t only_4x = 2;
    constexpr std::uint8_t as_before = 0;
    constexpr std::uint8_t all = 255;
    SIM_EQUAL(enable(only_4x), Errno::ok);
    SIM_EQUAL(enable(only_1x), Errno::einval);
    SIM_EQUAL(enable(as_before), Errno::ok);
    SIM_EQUAL(port_of(a).enabled_widths, only_4x);
    SIM_EQUAL(enable(all), Errno::ok);
    SIM_EQUAL(port_of(a).enabled_widths, only_1x | only_4x);
  });
}

TEST_CASE("a switch tells its manager of each link that a change of its own port takes down or brings up") {
  SwitchAgent agent(2, 1);
  agent.on_carrier = [](std::uint8_t /*port*/, bool /*carrier*/) {};
  const auto take_change = [&] {
    const Mad before = agent.answer({.attribute = Attribute::switch_info}, 1).value_or(Mad{});
    agent.answer({.method = ManagementMethod::set, .attribute = Attribute::switch_info, .data = before.data},
                 1);
    return decode<SwitchInfo>(before.data).port_changed;
  };
  const auto set_second_port = [&](PortState state, PhysicalState physical_state) {
    const PortInfo wanted{.state = state, .physical_state = physical_state};
    agent.answer({.method = ManagementMethod::set,
                  .attribute = Attribute::port_info,
                  .modifier = 2,
                  .data = encode(wanted)},
                 1);
  };

  agent.hear_carrier(2, true);
  CHECK(take_change());
  set_second_port(PortState::armed, PhysicalState::unchanged);
  CHECK_FALSE(take_change());
  set_second_port(PortState::unchanged, PhysicalState::disabled);
  CHECK(take_change());
  set_second_port(PortState::down, PhysicalState::unchanged);
  CHECK_FALSE(take_change());
  set_second_port(PortState::unchanged, PhysicalState::polling);
  CHECK(take_change());
}

TEST_CASE("a port counts a message's packets, and their words with the headers") {
  on_wired("tavor", {"link.mtu=2KiB"}, [](WiredEnd& a, WiredEnd& b) {
    a.rdma(WqeOpcode::rdma_write, b.chunk(0, 5 * 2048));
    PortCounters sender;
    PortCounters receiver;
    a.on([&] { sender = *query_port_counters(*a.driver, 1); });
    b.on([&] { receiver = *query_port_counters(*b.driver, 1); });
    SIM_CHECK(sender.packets_sent == 5 && receiver.packets_received == 5);
    SIM_EQUAL(sender.words_sent, receiver.words_received);
    // A packet's headers and CRC take 24 bytes, and 40 with an RDMA's address.
    SIM_CHECK(sender.words_sent >= 5 * (2048 + 24) / 4 && sender.words_sent <= 5 * (2048 + 40) / 4);
    SIM_EQUAL(receiver.packets_sent, 1U);  // The ACK.
  });
}

TEST_CASE("a packet of another partition is dropped and counted") {
  on_wired("tavor", {}, [](WiredEnd& a, WiredEnd& b) {
    SIM_EQUAL(set_attribute(b, Attribute::pkey_table, {std::byte{0x80}, std::byte{0x05}}), Errno::ok);
    rewire(a, b, retry_once);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 8)), Syndrome::retries_exhausted);
    SIM_EQUAL(port_of(b).pkey_violations, 2);
  });
}

}  // namespace hcasim::test
