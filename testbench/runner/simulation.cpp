// One workload under one mode, from bring-up to the result.

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "testbench/runner/known_modes.hpp"
#include "testbench/runner/later_cards.hpp"
#include "testbench/runner/scenario.hpp"
#include "testbench/runner/what_if.hpp"

namespace hcasim {
namespace {

class Simulation {
 public:
  explicit Simulation(const Job& job)
      : job_(job),
        mode_(known_mode(job.mode, {})),
        setup_{job,
               read_params(job.config, read_run_params),
               mode_,
               with_hardware_for(job.config, mode_),
               {service_times_, job.verify ? &verifier_ : nullptr}},
        scenario_(choose_scenario()),
        plan_(scenario_->plan()),
        cluster_(node_specs()) {
    for (std::uint32_t i = 0; i < cluster_.size(); ++i) {
      nodes_.emplace_back(cluster_.node(i), plan_[i]);
      cluster_.node(i).probe.listen(service_times_);
    }
    if (job.make_recorder) recorder_ = job.make_recorder();
  }

  RunResult run() {
    cluster_.run([this] {
      load_drivers();
      scenario_->set_up(cluster_, nodes_);
      play();
      describe();
    });
    if (recorder_) recorder_->finish(sim_now());
    add_notes();
    return result_;
  }

 private:
  std::unique_ptr<Scenario> choose_scenario() {
    if (!job_.trace || job_.trace->summary.ranks.world_size == 0) return clients_and_server(setup_);
    const std::string objection = why_ranks_cannot_talk(setup_);
    if (objection.empty()) return talking_ranks(setup_);
    result_.notes.push_back("the ranks share one node, and talk to a peer that is always ready. " +
                            objection);
    return clients_and_server(setup_);
  }

  std::vector<NodeSpec> node_specs() const {
    const ProtocolParams& protocol = setup_.run.protocol;
    std::vector<NodeSpec> specs;
    for (std::size_t i = 0; i < plan_.size(); ++i) {
      const bool as_before = i > 0 && plan_[i].config == plan_[i - 1].config;
      NodeParams params = as_before ? specs.back().params : read_params(*plan_[i].config, read_node_params);
      params.adapter.move_payload = job_.verify;
      params.adapter.moved_send_header = MessageHeader::size + protocol.max_chunks * chunk_descriptor_size;
      for (CacheParams* cache : {&params.adapter.tpt.mpt_cache, &params.adapter.tpt.mtt_cache,
                                 &params.adapter.context_cache, &params.bus.iotlb})
        cache->draws_curve = job_.cache_curves;
      specs.push_back({plan_[i].name, std::move(params)});
    }
    return specs;
  }

  void load_drivers() {
    DriverParams params;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      RunningNode& node = nodes_[i];
      if (i == 0 || plan_[i].config != plan_[i - 1].config)
        params = read_params(node.config, read_driver_params);
      node.node.call([&] { node.driver.emplace(node.node.platform, params); });
    }
  }

  void play() {
    if (recorder_) {
      for (RunningNode& node : nodes_) recorder_->attach(node.result.name, node.node.probe, sim_now());
    }
    // Far more steps than the largest request needs in the smallest packets.
    const std::uint64_t patience = 5'000'000 + setup_.run.protocol.max_transfer / 8;
    cluster_.watch([this] { return progress(); }, patience);
    scenario_->play([this](MeasuredIos ios) { start_measuring(ios); });
  }

  std::uint64_t progress() const {
    std::uint64_t total = scenario_->events_ended();
    for (const RunningNode& node : nodes_)
      total += node.node.probe.counted(Counter::requests) + node.node.probe.counted(Counter::pinned_pages);
    return total;
  }

  void start_measuring(MeasuredIos ios) {
    metrics_.emplace(sim_now(), ios);
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) {
      RunningNode& node = nodes_[i];
      node.meter.emplace(cluster_, i, node.waiting, [&node] { return software_resources(node); });
      if (ios.follow_warmup && ios.depth != 0) node.meter->use_steady_rounds(setup_.run.replay.depth);
      node.node.probe.listen(*metrics_);
    }
  }

  static std::vector<ResourceUse> software_resources(const RunningNode& node) {
    std::vector<ResourceUse> resources = node.locks ? node.locks() : std::vector<ResourceUse>{};
    Time copying;
    for (const Side& side : node.sides) copying = std::max(copying, side.connections.serial_copy_time());
    resources.push_back({"copy_lock", copying});
    return resources;
  }

  /// At the dependent pace: the time that a stream of the trace has spent waiting, on average.
  double mean_wait_us() const {
    const RunParams& run = setup_.run;
    if (!job_.trace || run.replay.pace != Pace::dependent) return 0;
    double waited_us = 0;
    for (const RunningNode& node : nodes_) {
      if (!node.result.is_server()) waited_us += node.meter->waited_us();
    }
    const double copies = run.cluster.spread == Spread::copy ? run.cluster.clients : 1;
    return waited_us / copies / std::max(job_.trace->summary.streams, 1U);
  }

  void describe() {
    const Time end = sim_now();
    const double waited_us = mean_wait_us();
    for (RunningNode& node : nodes_) node.meter->fill(node.result);
    result_.mode = job_.label.empty() ? job_.mode : job_.label;
    result_.config = job_.config_name;
    if (const std::string missing = missing_hardware(job_.config, mode_); !missing.empty())
      result_.what_if_reason = fmt::format("it needs {}, which this card lacks", missing);
    scenario_->describe(result_);
    result_.what_if = !result_.what_if_reason.empty();

    drain_modes();
    for (RunningNode& node : nodes_) {
      const auto peak = [&](Gauge gauge) { return static_cast<std::uint64_t>(node.node.probe.peak(gauge)); };
      node.result.pinned_bytes_max = peak(Gauge::pinned_bytes);
      node.result.mtt_entries_max = peak(Gauge::mtt_entries);
      node.result.reserved_address_bytes_max = peak(Gauge::reserved_address_bytes);
      node.result.safety = node.audit.findings(sim_now());
      result_.nodes.push_back(node.result);
    }
    metrics_->fill(result_, end, waited_us);
    if (result_.failed_ios == 0) result_.failure_cause.clear();  // It was met in the warm-up.
    if (job_.verify) result_.verify = verifier_.result();
  }

  /// Releases that were launched in time count as they land, and not as open to the end.
  void drain_modes() {
    std::vector<std::shared_ptr<Task>> tasks;
    for (RunningNode& node : nodes_) {
      if (node.result.is_server()) continue;
      tasks.push_back(node.node.start("main", [&node] {
        for (const Side& side : node.sides) side.remote_mode()->drain();
      }));
    }
    for (const std::shared_ptr<Task>& task : tasks) task->join();
  }

  void add_notes() {
    std::vector<std::string>& notes = result_.notes;
    for (const NodePlan& node : {plan_.front(), plan_.back()}) {
      const std::string note = later_card_note(*node.config);
      if (!note.empty() && std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
    }
    if (mode_.slow_cycle && result_.counter(*mode_.slow_cycle) == 0) {
      notes.push_back(
          fmt::format("the run ended before the mode first did its batched work ({} is 0), so that cost "
                      "is missing and exposure is cut short; use more I/Os, or a longer trace",
                      counter_specs()[static_cast<std::size_t>(*mode_.slow_cycle)].name));
    }
    if (const std::uint64_t fallbacks = result_.counter(Counter::fallbacks))
      notes.push_back(fmt::format("{} requests could not use the mode, and fell back", fallbacks));
    for (const NodeResult& node : result_.nodes) {
      if (const std::uint64_t faults = node.counter(Counter::iommu_faults))
        notes.push_back(
            fmt::format("the IOMMU of the {} refused {} DMAs, whose data was lost", node.name, faults));
    }
  }

  const Job& job_;
  const ModeInfo& mode_;
  RunResult result_;
  ServiceTimes service_times_;
  Verifier verifier_;
  RunSetup setup_;
  std::unique_ptr<Scenario> scenario_;
  std::vector<NodePlan> plan_;
  Cluster cluster_;
  std::deque<RunningNode> nodes_;
  std::unique_ptr<Recorder> recorder_;
  std::optional<Metrics> metrics_;
};

}  // namespace

RunResult simulate_here(const Job& job) {
  if (const std::optional<std::string> why = why_mode_does_not_apply(job)) {
    throw InputError({}, fmt::format("{} does not apply to this workload: {}", job.mode, *why));
  }
  allow_many_files();  // Each client reads the trace for itself.
  // Never destroyed: its threads are still blocked, and the process has no other use for the memory.
  static Simulation* simulation = nullptr;
  invariant(simulation == nullptr, "a process can simulate only once");
  simulation = new Simulation(job);
  return simulation->run();
}

}  // namespace hcasim
