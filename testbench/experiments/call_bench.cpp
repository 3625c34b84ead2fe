#include "testbench/experiments/call_bench.hpp"

#include <fmt/core.h>

#include "host_driver/verbs/page_layout.hpp"

namespace hcasim {
namespace {

std::vector<BusAddress> pages_under(std::span<const Extent> buffer) {
  std::vector<BusAddress> pages;
  for (const Extent& piece : buffer) append_pages(pages, piece);
  return pages;
}

std::vector<Extent> spare_pages(BenchHost& host, std::uint64_t bytes) {
  std::vector<Extent> pages;
  host.node.call([&] { pages = host.take_pages(bytes); });
  return pages;
}

}  // namespace

CallBench::CallBench(BenchPair& pair, const Trial& trial, BenchConnection& ends)
    : size(trial.size),
      client(*ends.client),
      server(*ends.server),
      driver(pair.client().driver),
      pd(*pair.client().pd),
      buffer(spare_pages(pair.client(), size)),
      pages(pages_under(buffer)),
      trial_(trial),
      traffic_(pair, trial),
      samples_(trial) {
  driver.probe().listen(*this);
}

Observation CallBench::run(const Trial& trial, Scenario scenario) {
  constexpr std::uint32_t queue_depth = 16;
  Observation found;
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    CallBench bench(pair, trial, pair.connect(trial.size, queue_depth));
    pair.client().node.call([&] {
      while (!bench.samples_.enough()) scenario(bench);
    });
    found = bench.samples_.observation();
  });
  return found;
}

void CallBench::warm_caches() const {
  client.post(WqeOpcode::rdma_write, client.chunk(0, size), server.chunk(0, size));
  client.await_completion(*client.send_cq);
}

void CallBench::begin() {
  // Lets the handler of an earlier interrupt, and writes that are still on the bus, finish.
  driver.platform().sleep_for(Time::from_seconds(1));
  traffic_.start();
  commands_ = {};
  timing_ = true;
  began_ = driver.platform().now();
}

void CallBench::end() {
  timing_ = false;
  if (trial_.experiment->kind != ExperimentKind::command) {
    samples_.add(driver.platform().now() - began_);
  } else if (commands_.name.empty()) {
    throw InputError(
        {}, fmt::format("the driver never gives {} with this size and config", trial_.experiment->name));
  } else {
    samples_.add(commands_.total, commands_.phases);
  }
  traffic_.stop();
}

void CallBench::on_command(const CommandRecord& command) {
  if (!timing_) return;
  samples_.note_command(command.name);
  if (command.name != trial_.experiment->name) return;
  commands_.name = command.name;
  commands_.total += command.total;
  for (std::size_t i = 0; i < command.phases.size(); ++i) commands_.phases[i] += command.phases[i];
}

}  // namespace hcasim
