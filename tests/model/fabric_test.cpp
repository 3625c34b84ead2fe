#include <deque>

#include "tests/model/times.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {
namespace {

// A byte takes 1 ns. A path takes 1000 ns, and the switch 200 ns more.
constexpr std::uint32_t full_packet = 2048;
constexpr Time header_time = ns(52);
constexpr Time packet_time = ns(full_packet) + header_time;
constexpr Time over_cable = ns(1000);
constexpr Time through_switch = over_cable + ns(200);

Config fabric_config(std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), {"link.rate=8Gbit/s", "link.packet_overhead=52B", "link.latency=1000ns",
                                     "switch.latency=200ns", "switch.buffer=32KiB"});
  return config_of("tavor", settings);
}

/// Stands in for an adapter, and notes what reaches it.
class Station : public sc_core::sc_module, private PacketInterface {
 public:
  sc_core::sc_port<PacketInterface> link_out{"link_out"};
  sc_core::sc_export<PacketInterface> link_in{"link_in"};
  Probe probe;
  std::vector<Packet> packets;
  std::vector<Passage> arrivals;

  explicit Station(const sc_core::sc_module_name& name) : sc_module(name) { link_in.bind(*this); }

  /// The burst is ready at time 0. Returns when it has left.
  Time emit(Lid to, std::uint32_t count, PacketKind kind = PacketKind::write) {
    const Packet burst{
        .kind = kind, .destination_lid = to, .length = count * full_packet, .mtu = full_packet};
    return link_out->carry(burst, {}).end;
  }

 private:
  Departure carry(const Packet& packet, Passage arrival) override {
    packets.push_back(packet);
    arrivals.push_back(arrival);
    return {};
  }
};

/// Three senders and a sink, which has the last LID.
struct Star {
  static constexpr Lid sink_lid{4};

  explicit Star(const Config& config, double senders_slowness = 1)
      : crossbar("switch", read_params(config, read_switch_params)) {
    const LinkParams link = read_params(config, read_link_params);
    LinkParams slow_link = link;
    slow_link.rate.ps_per_byte *= senders_slowness;
    for (const char* name : {"a", "b", "c"}) {
      Station& sender = senders.emplace_back(name);
      crossbar.connect(sender, slow_link, sender.probe);
    }
    crossbar.connect(sink, link, sink.probe);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  Switch crossbar;
  std::deque<Station> senders;
  Station sink{"sink"};
};

struct CabledPair {
  explicit CabledPair(const Config& config)
      : cable("cable", read_params(config, read_link_params), a.probe, b.probe) {
    cable.connect(a, b);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  Station a{"a"};
  Station b{"b"};
  Link cable;
};

}  // namespace

TEST_CASE("a cable carries bursts one after another, and its directions do not meet") {
  in_child([] {
    CabledPair pair(fabric_config());
    SIM_EQUAL(pair.a.emit(Lid::none, 8), packet_time * 8);
    SIM_EQUAL(pair.a.emit(Lid::none, 8), packet_time * 16);
    SIM_EQUAL(pair.b.emit(Lid::none, 8), packet_time * 8);
    SIM_EQUAL(pair.b.arrivals.at(1).head, packet_time * 9 + over_cable);
    SIM_EQUAL(pair.b.arrivals.at(1).tail, packet_time * 16 + over_cable);
  });
}

TEST_CASE("a receiver that is behind lets the sender go on when link.buffer can hold its backlog") {
  const std::int64_t buffer = GENERATE(0, 8192, 99'999, 100'000, 200'000);
  in_child([&] {
    CabledPair pair(fabric_config({"link.buffer=" + std::to_string(buffer) + "B"}));
    pair.b.link_out->withhold_credits(ns(100'000));
    SIM_EQUAL(pair.a.emit(Lid::none, 1), std::max(ns(100'000 - buffer), Time{}) + packet_time);
    SIM_EQUAL(pair.b.emit(Lid::none, 1), packet_time);
  });
}

TEST_CASE("the switch cuts through: it adds its latency and no second time on the wire") {
  const std::uint32_t packets = GENERATE(1, 8, 512);
  in_child([&] {
    Star star(fabric_config());
    SIM_EQUAL(star.senders[0].emit(Star::sink_lid, packets), packet_time * packets);
    SIM_EQUAL(star.sink.arrivals.at(0).head, packet_time + through_switch);
    SIM_EQUAL(star.sink.arrivals.at(0).tail, packet_time * packets + through_switch);
    star.sink.emit(Lid{1}, 0, PacketKind::ack);
    SIM_EQUAL(star.senders[0].arrivals.at(0).tail, header_time + through_switch);
    SIM_CHECK(star.senders[1].packets.empty());
  });
}

TEST_CASE("bursts for one output queue without a gap, and those for another do not wait") {
  in_child([] {
    Star star(fabric_config());
    for (Station& sender : star.senders) SIM_EQUAL(sender.emit(Star::sink_lid, 8), packet_time * 8);
    SIM_EQUAL(star.sink.arrivals.size(), 3U);
    for (std::size_t i = 0; i < 3; ++i) {
      SIM_EQUAL(star.sink.arrivals.at(i).head, packet_time * (8 * i + 1) + through_switch);
      SIM_EQUAL(star.sink.arrivals.at(i).tail, packet_time * (8 * i + 8) + through_switch);
    }
    star.senders[2].emit(Lid{1}, 1);
    SIM_EQUAL(star.senders[0].arrivals.at(0).tail, packet_time * 9 + through_switch);
  });
}

TEST_CASE("a sender stops exactly when switch.buffer is full, whatever its next burst is for") {
  const std::uint32_t room = GENERATE(8, 16, 17);
  in_child([&] {
    Star star(fabric_config({"switch.buffer=" + std::to_string(room * full_packet) + "B"}));
    star.senders[0].emit(Star::sink_lid, 100);
    const Time output_is_free = through_switch - over_cable / 2 + packet_time * 100;

    Station& blocked = star.senders[1];
    for (std::uint32_t sent = 1; sent <= room; ++sent)
      SIM_EQUAL(blocked.emit(Star::sink_lid, 1), packet_time * sent);
    // From now on a packet gets in for each that has left.
    SIM_EQUAL(blocked.emit(Star::sink_lid, 1), output_is_free + packet_time);
    SIM_EQUAL(blocked.emit(Star::sink_lid, 3), output_is_free + packet_time * 4);
    blocked.emit(Lid{3}, 1);
    SIM_EQUAL(star.senders[2].arrivals.at(0).tail, output_is_free + packet_time * 5 + through_switch);

    std::uint32_t delivered = 0;
    for (const Packet& burst : star.sink.packets) delivered += burst.length / full_packet;
    SIM_EQUAL(delivered, 100 + room + 4);
    SIM_EQUAL(star.sink.arrivals.back().tail, packet_time * delivered + through_switch);
  });
}

TEST_CASE("a burst that overfills switch.buffer has left its sender once the excess has left the switch") {
  in_child([] {
    Star star(fabric_config());
    star.senders[0].emit(Star::sink_lid, 100);
    const Time output_is_free = through_switch - over_cable / 2 + packet_time * 100;
    SIM_EQUAL(star.senders[1].emit(Star::sink_lid, 64), output_is_free + packet_time * (64 - 16));
  });
}

TEST_CASE("a receiver's credits hold up the switch's output to it") {
  in_child([] {
    Star star(fabric_config({"link.buffer=8000B"}));
    star.sink.link_out->withhold_credits(us(100));
    SIM_EQUAL(star.senders[0].emit(Star::sink_lid, 1), packet_time);
    SIM_EQUAL(star.sink.arrivals.at(0).tail, us(100 - 8) + packet_time + over_cable / 2);
  });
}

TEST_CASE("slow senders interleave on a fast output") {
  in_child([] {
    Star star(fabric_config(), 4);
    const Time own_cable = packet_time * 4 * 8;
    for (Station& sender : star.senders) SIM_EQUAL(sender.emit(Star::sink_lid, 8), own_cable);
    SIM_EQUAL(star.sink.arrivals.at(0).tail, own_cable + through_switch);
    // At worst its last packet waits for those of the other two.
    const Time last = star.sink.arrivals.at(2).tail - through_switch;
    SIM_CHECK(last >= own_cable && last <= own_cable + packet_time * 2);
  });
}

TEST_CASE("the switch delivers nothing to a LID that it lacks, and only a request is waited for in vain") {
  const Lid nobody = GENERATE(Lid::none, Lid{5}, Lid::permissive);
  in_child([&] {
    Star star(fabric_config());
    star.senders[0].emit(nobody, 1);
    star.senders[1].emit(nobody, 1, PacketKind::read_response);
    SIM_EQUAL(star.senders[0].packets.at(0).kind, PacketKind::silence);
    SIM_CHECK(star.senders[1].packets.empty() && star.senders[2].packets.empty() &&
              star.sink.packets.empty());
  });
}

}  // namespace hcasim::test
