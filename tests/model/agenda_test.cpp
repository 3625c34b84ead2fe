#include <deque>

#include "testbench/runner/isolation.hpp"
#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

/// A timer and a thread that do nothing, at every moment at which anything else is due.
class Idlers {
 public:
  Idlers() {
    timer_.run_at({});
    thread_.resume_at({});
  }

 private:
  static Time next_moment() { return std::max(Agenda::get().next(), sim_now() + Time{1}); }

  SimThread thread_{[] {
                      while (true) SimThread::suspend();
                    },
                    256 * kib};
  Timer timer_{[this] {
    const Time next = next_moment();
    timer_.run_at(next);
    thread_.resume_at(next);
  }};
};

/// Three like nodes start at the same instant to read from a fourth, so that ties abound. Says when each read
/// ended.
std::string ends_of_tied_reads(const Config& config, bool with_idlers) {
  return run_in_child([&] {
    std::optional<Idlers> idlers;
    if (with_idlers) idlers.emplace();  // First, so that they change the rank of every other timer.
    Cluster nodes(std::vector<NodeSpec>{{"a", read_params(config, read_node_params)},
                                        {"b", read_params(config, read_node_params)},
                                        {"c", read_params(config, read_node_params)},
                                        {"server", read_params(config, read_node_params)}});
    std::string log;
    const auto read_from = [&](WiredEnd& client, const WiredEnd& server) {
      const Chunk local = client.chunk(0, 64 * kib);
      for (int i = 0; i < 10; ++i) {
        client.qp->post_send({.opcode = WqeOpcode::rdma_read,
                              .signalled = true,
                              .gather = {&local, 1},
                              .key = server.region.key(),
                              .address = server.chunk(0, 1).iova});
        Completion completion;
        while (client.cq->poll({&completion, 1}) == 0)
          client.node.platform.spin_on(client.cq->memory(), "a read");
        invariant(completion.ok(), "a read failed");
        log += std::string(client.node.name()) + " at " + std::to_string(sim_now().ps) + "\n";
      }
    };
    nodes.run([&] {
      std::vector<WiredEnd*> clients = bring_up(nodes, config);
      const WiredEnd& server = *clients.back();
      clients.pop_back();
      for (WiredEnd* client : clients) {
        Qp& served = server.new_qp();
        server.connect(served, *client, *client->qp);
        client->connect(*client->qp, server, served);
      }
      std::vector<std::shared_ptr<Task>> readers;
      readers.reserve(clients.size());
      for (WiredEnd* client : clients)
        readers.push_back(client->node.start("reader", [&, client] { read_from(*client, server); }));
      for (const std::shared_ptr<Task>& reader : readers) reader->join();
    });
    return log;
  });
}

}  // namespace

TEST_CASE("timers of one picosecond run in the order of their making, and the model's first") {
  in_child([] {
    std::string order;
    Timer director([&] { order += 'd'; }, Timer::Order::after_the_model);
    Timer first([&] { order += '1'; });
    SimThread second([&] { order += '2'; }, 256 * kib);
    Timer third([&] { order += '3'; });
    Timer sooner([&] { order += 's'; });
    director.run_at(us(1));
    third.run_at(us(1));
    second.resume_at(us(1));
    first.run_at(us(1));
    sooner.run_at(us(1) - Time{1});
    sc_core::sc_start();
    SIM_EQUAL(order, std::string("s123d"));
  });
}

TEST_CASE("a timer runs once, at the earliest time asked for, and never in the past") {
  in_child([] {
    std::vector<Time> runs;
    Timer timer([&] { runs.push_back(sim_now()); });
    Timer asks_too_late([&] { timer.run_at(us(1)); });
    for (const Time time : {us(7), us(5), us(6)}) timer.run_at(time);
    asks_too_late.run_at(us(20));
    sc_core::sc_start();
    SIM_EQUAL(runs, std::vector{us(5), us(20)});
  });
}

TEST_CASE("among many timers that are set, moved and cancelled, the rest run by time and then by age") {
  in_child([] {
    using Run = std::pair<Time, int>;
    Random random(1, "test");
    std::deque<Timer> timers;
    std::vector<Run> runs;
    std::vector<Run> expected;
    for (int i = 0; i < 500; ++i) {
      timers.emplace_back([&runs, i] { runs.emplace_back(sim_now(), i); });
      timers.back().run_at(us(20) + us(1) * random.below(20));
    }
    for (int i = 0; i < 500; ++i) {
      if (i % 3 != 0) timers[i].cancel();
      if (i % 3 == 1) continue;
      expected.emplace_back(us(1) * random.below(20), i);
      timers[i].run_at(expected.back().first);
    }
    sc_core::sc_start();
    std::sort(expected.begin(), expected.end());
    SIM_CHECK(runs == expected);
  });
}

TEST_CASE("an idle timer and an idle thread change nothing in a busy cluster") {
  const Config config = config_of(GENERATE("tavor", "arbel"));
  const std::string undisturbed = ends_of_tied_reads(config, false);
  CHECK(std::count(undisturbed.begin(), undisturbed.end(), '\n') == 30);
  CHECK(ends_of_tied_reads(config, true) == undisturbed);
}

}  // namespace hcasim::test
