#include "tests/model/bare_cpu.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {

TEST_CASE("a thread that has slept pays a context switch, and one that has parked pays none") {
  const bool parks = GENERATE(false, true);
  in_child([&] {
    BareCpu host(1);
    Time resumed;
    const Cpu::Thread thread = host.cpu.spawn("sleeper", [&] {
      if (parks) {
        host.cpu.park("a call");
      } else {
        host.cpu.sleep("a call");
      }
      resumed = sim_now();
    });
    host.at(us(9),
            [&] { SIM_CHECK(host.cpu.waiting() == std::vector<std::string>{"sleeper waits for a call"}); });
    host.at(us(10), [&] { host.cpu.wake(thread); });
    sc_core::sc_start();
    SIM_EQUAL(resumed, parks ? us(10) : us(15));
    SIM_EQUAL(host.cpu.busy(), parks ? us(0) : us(5));
    SIM_EQUAL(host.probe.counted(Counter::context_switches), parks ? 0U : 1U);
  });
}

TEST_CASE("threads that find no core run in the order of their coming, each after a context switch") {
  const std::uint32_t cores = GENERATE(1, 2, 4);
  in_child([&] {
    BareCpu host(cores);
    std::vector<Time> starts(4, Time::never());
    for (Time& start : starts) {
      host.cpu.spawn("worker", [&] {
        start = sim_now();
        host.work(us(10));
      });
    }
    sc_core::sc_start();
    for (std::size_t i = 0; i < starts.size(); ++i) SIM_EQUAL(starts[i], us(10 + 5) * (i / cores));
    SIM_EQUAL(host.cpu.busy(), us(10) * 4 + us(5) * (4 - cores));
  });
}

TEST_CASE("a timed sleep frees the core, and a parked thread that waits for it pays no switch") {
  in_child([] {
    BareCpu host(1);
    Time parked_resumed;
    Time sleeper_resumed;
    const Cpu::Thread parked = host.cpu.spawn("parked", [&] {
      host.cpu.park("its turn");
      parked_resumed = sim_now();
    });
    host.cpu.spawn("sleeper", [&] {
      host.cpu.wake(parked);
      host.work(us(10));
      host.cpu.sleep_for(us(100));
      sleeper_resumed = sim_now();
    });
    sc_core::sc_start();
    SIM_EQUAL(parked_resumed, us(5 + 10));
    SIM_EQUAL(sleeper_resumed, us(5 + 10 + 100 + 5));
  });
}

TEST_CASE("an interrupt waits for no thread, and delays one only if it has no core to itself") {
  const std::uint32_t cores = GENERATE(1, 2);
  in_child([&] {
    BareCpu host(cores);
    Time handled;
    Time finished;
    host.cpu.on_interrupt([&] {
      handled = sim_now();
      host.cpu.spend(us(4));
    });
    host.cpu.spawn("worker", [&] {
      host.work(us(50));
      host.work(us(50));
      finished = sim_now();
    });
    host.at(us(10), [&] { host.cpu.on_interrupt_edge(); });
    sc_core::sc_start();
    SIM_EQUAL(handled, us(10 + 2 + 3));
    SIM_EQUAL(finished, cores == 1 ? us(100 + 3 + 4) : us(100));
    SIM_EQUAL(host.cpu.busy(), us(100 + 3 + 4));
  });
}

TEST_CASE("edges that come before the handler starts make one interrupt, and a later one makes another") {
  in_child([] {
    BareCpu host(1);
    std::vector<Time> handled;
    host.cpu.on_interrupt([&] {
      handled.push_back(sim_now());
      host.work(us(20));
    });
    for (const Time edge : {us(10), us(11), us(16)}) host.at(edge, [&] { host.cpu.on_interrupt_edge(); });
    sc_core::sc_start();
    SIM_EQUAL(handled, std::vector{us(10 + 2 + 3), us(15 + 20 + 3)});
  });
}

TEST_CASE("a polling thread is busy until a write to what it watches has landed") {
  in_child([] {
    BareCpu host(1);
    Time noticed;
    host.cpu.spawn("poller", [&] {
      host.cpu.spin({{100}, 32}, Time::never(), "a completion");
      noticed = sim_now();
    });
    host.at(us(10), [&] {
      host.cpu.notice_write({{68}, 32}, us(11));
      host.cpu.notice_write({{132}, 32}, us(12));
      host.cpu.notice_write({{131}, 1}, us(13));
    });
    sc_core::sc_start();
    SIM_EQUAL(noticed, us(13));
    SIM_EQUAL(host.cpu.polling(), us(13));
    SIM_EQUAL(host.cpu.working(), us(0));
  });
}

TEST_CASE("a polling thread lends its core only to a thread that finds no other") {
  const std::uint32_t cores = GENERATE(1, 2);
  in_child([&] {
    BareCpu host(cores);
    Time worker_began;
    Time poller_resumed;
    host.cpu.spawn("poller", [&] {
      host.cpu.spin({}, us(20), "its deadline");
      poller_resumed = sim_now();
    });
    host.at(us(10), [&] {
      host.cpu.spawn("worker", [&] {
        worker_began = sim_now();
        host.work(us(30));
      });
    });
    sc_core::sc_start();
    SIM_EQUAL(worker_began, us(10));
    SIM_EQUAL(poller_resumed, cores == 1 ? us(10 + 30 + 5) : us(20));
    SIM_EQUAL(host.cpu.polling(), cores == 1 ? us(10) : us(20));
  });
}

TEST_CASE("a core that two threads poll on stays busy until both have stopped") {
  in_child([] {
    BareCpu host(1);
    for (const Time deadline : {us(100), us(20)})
      host.cpu.spawn("poller", [&host, deadline] { host.cpu.spin({}, deadline, "its deadline"); });
    sc_core::sc_start();
    SIM_EQUAL(host.cpu.polling(), us(100 - 5));  // The second came in by a context switch.
    SIM_EQUAL(host.cpu.busy(), us(100));
  });
}

}  // namespace hcasim::test
