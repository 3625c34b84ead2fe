// One workload under one mode, from bring-up to the result.

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "testbench/audit/audit.hpp"
#include "testbench/configure.hpp"
#include "testbench/protocol/background.hpp"
#include "testbench/protocol/client.hpp"
#include "testbench/protocol/warmup.hpp"
#include "testbench/results/metrics.hpp"
#include "testbench/runner/job.hpp"
#include "testbench/runner/known_modes.hpp"
#include "testbench/runner/what_if.hpp"

namespace hcasim {
namespace {

const ModeInfo* server_mode_of(const RunParams& run, const ModeInfo& client_mode) {
  if (run.server.mode == ServerParams::registered_once) return nullptr;
  return run.server.mode == ServerParams::same_as_client ? &client_mode : &known_mode(run.server.mode, {});
}

NodeParams hardware_of(const Config& config, bool verify) {
  NodeParams params = read_params(config, read_node_params);
  params.adapter.move_payload = verify;
  return params;
}

class Simulation {
 public:
  explicit Simulation(const Job& job)
      : job_(job),
        run_(read_params(job.config, read_run_params)),
        mode_(known_mode(job.mode, {})),
        server_mode_(server_mode_of(run_, mode_)),
        config_(with_hardware_for(with_hardware_for(job.config, mode_),
                                  server_mode_ != nullptr ? *server_mode_ : mode_)),
        nodes_(hardware_of(config_, job.verify)) {
    if (job.verify)
      verifier_.emplace(
          run_.protocol.user_space ? 0 : nodes_.client().platform.memory_map().kernel_buffers().length);
    if (job.make_recorder) recorder_ = job.make_recorder();
  }

  RunResult run() {
    nodes_.run([this] {
      connect();
      start_modes();
      replay();
    });
    if (recorder_) recorder_->finish(sim_now());
    add_notes();
    return result_;
  }

 private:
  std::uint64_t total_ios() const {
    return job_.trace ? job_.trace->summary.ios() : run_.generator.ios + run_.replay.warmup;
  }
  bool assumes_buffers() const { return !job_.trace || job_.trace->summary.addressed_ios < total_ios(); }

  void connect() {
    const ProtocolParams& protocol = run_.protocol;
    const auto bounced =
        static_cast<std::uint32_t>(mode_.uses_message_buffers ? config_.number("bounce.buffer_size") : 0);
    const std::uint32_t inline_capacity =
        std::min(protocol.max_transfer, std::max(protocol.inline_limit, bounced));
    const auto bring_up = [&](Node& node, std::optional<Side>& side, SideShape shape) {
      node.call([&] { side.emplace(node.platform, config_, protocol, shape); });
    };
    bring_up(nodes_.client(), client_side_,
             {1 + mode_.wqes_per_chunk * protocol.max_chunks, 1, inline_capacity});
    bring_up(nodes_.server(), server_side_,
             {2 * (protocol.max_chunks + 2), server_max_gather, inline_capacity});
    nodes_.client().call([&] { client_side_->connect(*server_side_); });
    nodes_.server().call([&] { server_side_->connect(*client_side_); });
    if (run_.background.depth != 0)
      background_.emplace(nodes_, *client_side_, *server_side_, run_.background);
  }

  void start_modes() {
    const auto populate = [&](Side& side) {
      if (assumes_buffers()) side.memory.populate(AssumedBuffers::base, run_.buffers.footprint);
    };
    nodes_.server().call([&] {
      if (server_mode_ == nullptr) return;
      populate(*server_side_);
      server_side_->start_mode(*server_mode_, ModeRole::local, run_.server.threads);
    });
    nodes_.client().call([&] {
      Node& node = nodes_.client();
      populate(*client_side_);
      node.cpu.settle();
      for (const Gauge gauge : {Gauge::pinned_bytes, Gauge::mtt_entries}) node.probe.start_peak(gauge);
      const Time begin = node.cpu.now();
      client_side_->start_mode(mode_, ModeRole::remote, run_.protocol.total_slots());
      if (mode_.uses_message_buffers)
        client_side_->driver.add_level(Gauge::pinned_bytes,
                                       static_cast<std::int64_t>(client_side_->message_memory()));
      result_.setup_us = (node.cpu.now() - begin).us();
    });
  }

  std::unique_ptr<EventSource> open_events() const {
    GeneratorParams generator = run_.generator;
    generator.ios = total_ios();
    return std::make_unique<AssumedBuffers>(
        job_.trace ? open_trace(job_.trace->input) : generate_ios(generator, run_.seed), run_.buffers,
        run_.seed);
  }

  void replay() {
    WarmupSplit& events = events_.emplace(open_events(), run_.replay.warmup);
    Client& client = client_.emplace(*client_side_, *server_side_, run_, verifier_ ? &*verifier_ : nullptr);
    if (background_) background_->start([&client] { return client.idle_until(); });
    if (recorder_) {
      recorder_->attach("client", nodes_.client().probe, sim_now());
      recorder_->attach("server", nodes_.server().probe, sim_now());
    }
    nodes_.watch([this] { return progress(); }, patience());
    if (run_.replay.warmup != 0) client.run(events);
    events.end_warmup();

    if (background_) background_->start_measuring();
    const MeasuredIos plan{run_.replay.warmup, total_ios() - run_.replay.warmup,
                           run_.replay.pace == Pace::max ? run_.replay.depth : 0};
    Metrics& metrics = metrics_.emplace(nodes_, plan, [&] {
      return std::vector<ResourceUse>{{"server_write_lock", client.server().serial_busy()},
                                      {"client_copy_lock", client_side_->serial_copy_time()},
                                      {"server_copy_lock", server_side_->serial_copy_time()}};
    });
    client.on_program_waits = [&metrics](bool waits) { metrics.set_program_waits(waits); };
    client.run(events);
    metrics.fill(result_);
    if (background_) result_.background = background_->stop();

    // Releases that were launched in time count as they land, and not as open to the end.
    nodes_.client().call([&] { client_side_->mode->drain(); });
    describe();
  }

  /// Grows as long as the workload gets on.
  std::uint64_t progress() {
    const Probe& probe = nodes_.client().probe;
    return client_->events_ended() + probe.counted(Counter::requests) + probe.counted(Counter::pinned_pages);
  }
  /// Far more simulation steps than the largest request needs in the smallest packets.
  std::uint64_t patience() const { return 5'000'000 + run_.protocol.max_transfer / 8; }

  std::string what_if_reason() const {
    std::string reason = missing_hardware(job_.config, mode_);
    if (reason.empty() && server_mode_ != nullptr) reason = missing_hardware(job_.config, *server_mode_);
    if (reason.empty() && client_->sent_large_inline()) reason = objection_to_large_inline(run_.protocol);
    return reason;
  }

  void describe() {
    const Probe& probe = nodes_.client().probe;
    result_.mode = job_.label.empty() ? job_.mode : job_.label;
    result_.config = job_.config_name;
    result_.what_if_reason = what_if_reason();
    result_.what_if = !result_.what_if_reason.empty();
    result_.pinned_bytes_max = static_cast<std::uint64_t>(probe.peak(Gauge::pinned_bytes));
    result_.mtt_entries_max = static_cast<std::uint64_t>(probe.peak(Gauge::mtt_entries));
    result_.reserved_address_bytes_max =
        static_cast<std::uint64_t>(probe.peak(Gauge::reserved_address_bytes));
    result_.safety = client_audit_.findings(sim_now());
    const Safety server = server_audit_.findings(sim_now());
    result_.safety.wrong_page_accesses += server.wrong_page_accesses;
    result_.safety.violations += server.violations;
    if (verifier_) result_.verify = verifier_->result();
  }

  void add_notes() {
    std::vector<std::string>& notes = result_.notes;
    if (mode_.slow_cycle && result_.counter(*mode_.slow_cycle) == 0) {
      notes.push_back(
          fmt::format("the run ended before any of its {}, so their cost is missing and exposure is cut "
                      "short; use more I/Os",
                      counter_specs()[static_cast<std::size_t>(*mode_.slow_cycle)].name));
    }
    if (result_.failed_ios != 0) {
      result_.failure_cause = client_->failure_cause();
      notes.insert(notes.begin(),
                   fmt::format("{} I/Os failed: {}", result_.failed_ios, result_.failure_cause));
    }
    if (const std::uint64_t fallbacks = result_.counter(Counter::fallbacks))
      notes.push_back(fmt::format("{} requests could not use the mode, and fell back", fallbacks));
    if (result_.verify && result_.verify->wrong_bytes != 0)
      notes.push_back(fmt::format("{} bytes did not arrive as they were sent", result_.verify->wrong_bytes));
  }

  const Job& job_;
  RunParams run_;
  const ModeInfo& mode_;
  const ModeInfo* server_mode_;
  Config config_;
  Cluster nodes_;
  Audit client_audit_{nodes_.client().probe};
  Audit server_audit_{nodes_.server().probe};
  std::optional<Verifier> verifier_;
  std::unique_ptr<Recorder> recorder_;
  std::optional<Side> client_side_;
  std::optional<Side> server_side_;
  std::optional<BackgroundStream> background_;
  std::optional<WarmupSplit> events_;
  std::optional<Client> client_;
  std::optional<Metrics> metrics_;
  RunResult result_;
};

}  // namespace

RunResult simulate_here(const Job& job) {
  if (const std::optional<std::string> why = why_mode_does_not_apply(job)) {
    throw InputError({}, fmt::format("{} does not apply to this workload: {}", job.mode, *why));
  }
  // Never destroyed: its threads are still blocked, and the process has no other use for the memory.
  static Simulation* simulation = nullptr;
  invariant(simulation == nullptr, "a process can simulate only once");
  simulation = new Simulation(job);
  return simulation->run();
}

}  // namespace hcasim
