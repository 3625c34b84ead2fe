#include "testbench/cluster/cluster.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t guids_per_node = 0x10;

void quieten_systemc() {
  ::setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_THROW);
}

/// What the threads of all nodes do, as `describe` gives it for one CPU. Like threads are counted.
std::vector<std::string> describe_threads(const std::deque<Node>& nodes, auto describe) {
  constexpr std::size_t most_lines = 12;
  std::map<std::string, int> counts;
  for (const Node& node : nodes) {
    for (const std::string& doing : describe(node.cpu))
      ++counts[fmt::format("on the {}, {}", node.basename(), doing)];
  }
  std::vector<std::string> lines;
  for (const auto& [doing, threads] : counts) {
    if (lines.size() == most_lines) {
      lines.push_back(fmt::format("and {} more", counts.size() - most_lines));
      break;
    }
    lines.push_back(threads > 1 ? fmt::format("{} ({} threads)", doing, threads) : doing);
  }
  return lines;
}

std::string describe_waits(const std::deque<Node>& nodes) {
  const std::vector<std::string> lines =
      describe_threads(nodes, [](const Cpu& cpu) { return cpu.waiting(); });
  return lines.empty() ? "no thread waits" : join(lines, "; ");
}

std::string describe_spinners(const std::deque<Node>& nodes, Time since) {
  const std::vector<std::string> lines = describe_threads(nodes, [&](const Cpu& cpu) {
    std::vector<std::string> threads = cpu.active_since(since);
    for (std::string& thread : threads) thread += " spins";
    return threads;
  });
  return lines.empty() ? "the adapters keep retrying" : join(lines, "; ");
}

}  // namespace

Cluster::Cluster(std::span<const NodeSpec> specs) {
  invariant(!specs.empty() && specs.size() <= max_nodes, "a cluster has too few or too many nodes");
  quieten_systemc();
  for (const NodeSpec& spec : specs) {
    NodeParams params = spec.params;
    if (!nodes_.empty()) params.adapter.seed = mix_bits(params.adapter.seed + nodes_.size());
    params.adapter.identity.node_guid += guids_per_node * (nodes_.size() + 1);
    params.adapter.identity.link_speed = speed_code(params.link);
    nodes_.emplace_back(spec.name.c_str(), params, static_cast<Lid>(nodes_.size() + 1));
  }
  if (specs.size() == 2) {
    cable_.emplace("link", link_between(specs[0].params.link, specs[1].params.link), client().probe,
                   server().probe);
    cable_->connect(client().adapter, server().adapter);
    return;
  }
  switch_.emplace("switch", specs.back().params.crossbar);
  for (std::size_t i = 0; i < specs.size(); ++i)
    switch_->connect(nodes_[i].adapter, specs[i].params.link, nodes_[i].probe);
}

std::vector<ResourceUse> Cluster::resources(std::uint32_t number) const {
  const Node& node = nodes_[number];
  std::vector<ResourceUse> all = node.resources();
  all.push_back(
      {"link", cable_ ? std::max(cable_->a_to_b.busy(), cable_->b_to_a.busy()) : switch_->busy(number + 1)});
  return all;
}

void Cluster::run(const std::function<void()>& director) {
  constexpr std::uint64_t steps_between_checks = 100'000;
  Agenda& agenda = Agenda::get();
  agenda.run_ahead();
  bool finished = false;
  std::exception_ptr failure;
  const auto direct = [&] {
    try {
      director();
    } catch (...) {
      failure = std::current_exception();
    }
    finished = true;
    agenda.pause();
  };
  SimThread thread(direct, 4 * mib, Timer::Order::after_the_model);
  thread.resume_at(sim_now());
  while (!finished) {
    check_standstill();
    check_progress();
    if (agenda.next() >= max_simulated_time) throw SimulationError(run_too_long);
    agenda.pause_at_step(agenda.steps() + steps_between_checks);
    sc_core::sc_start(to_sc(max_simulated_time) - sc_core::sc_time_stamp(), sc_core::SC_EXIT_ON_STARVATION);
    for (const Node& node : nodes_) {
      if (node.cpu.failure()) std::rethrow_exception(node.cpu.failure());
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void Cluster::check_standstill() {
  const Agenda& agenda = Agenda::get();
  if (agenda.next() == Time::never() && on_standstill) on_standstill();
  if (agenda.next() == Time::never())
    throw SimulationError(
        fmt::format("deadlock at {}: {}", human_time(sim_now().us()), describe_waits(nodes_)));
}

void Cluster::watch(std::function<std::uint64_t()> progress, std::uint64_t patience) {
  progress_ = std::move(progress);
  patience_ = patience;
  milestone_ = {progress_(), Agenda::get().steps(), sim_now()};
}

void Cluster::check_progress() {
  if (!progress_) return;
  const Milestone present{progress_(), Agenda::get().steps(), sim_now()};
  if (present.progress != milestone_.progress) milestone_ = present;
  if (present.step - milestone_.step <= patience_) return;
  const Time stalled_for = present.time - milestone_.time;
  throw SimulationError(
      fmt::format("the workload has made no progress for {}: {}; {}", human_time(stalled_for.us()),
                  describe_spinners(nodes_, present.time - stalled_for / 2), describe_waits(nodes_)));
}

}  // namespace hcasim
