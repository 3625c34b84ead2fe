#include "bridges/vm/run_guests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "bridges/account.hpp"
#include "bridges/vm/lock_step.hpp"
#include "bridges/vm/progress.hpp"
#include "testbench/cluster/cluster.hpp"
#include "testbench/runner/timeline_recorder.hpp"

namespace hcasim::vm {
namespace {

// On the guests' clock.
constexpr Time longest_boot = Time::from_seconds(30);
constexpr Time longest_without_sign_of_life = Time::from_seconds(5);
constexpr Time grace_after_failure = Time::from_seconds(3);

/// Keeps one adapter's account. Nothing is seen of a guest's verbs but what reaches its adapter.
class AdapterAccount final : public AdapterListener {
 public:
  AdapterAccount(const std::string& name, Probe& probe) : account{name}, probe_(probe) {}

  DeviceAccount account;

 private:
  Probe& probe_;

  void on_command_done(const CommandCall& call) override {
    account.commands[call.name].add(call.returned - call.called);
    probe_.command_returned(call);  // For timelines, in place of the guest's driver.
  }

  void on_work_done(std::uint8_t opcode, Time rung, Time done) override {
    account.work[work_name(static_cast<WqeOpcode>(opcode))].add(done - rung);
    account.first_post = std::min(account.first_post, rung);
  }

  void on_payload(const Touch& touch) override {
    account.first_post = std::min(account.first_post, touch.at);
    if (!touch.write) return;
    for (const Extent& range : touch.ranges) account.bytes_written += range.length;
    account.last_write = touch.at;
  }
};

NodeParams params_for_guests(const Config& config) {
  NodeParams params = read_params(config, read_node_params);
  const CardProfile& card = params.adapter.card;
  if (!is_mthca(card.chip)) {
    throw InputError(
        {"--config"},
        fmt::format("{} is modelled behind mthca's registers, which its real driver does not know; "
                    "vm takes tavor, arbel and sinai",
                    config.text("adapter.chip")));
  }
  const ChipTraits stock(card.chip);
  if (card.traits.tables != stock.tables || card.traits.doorbells != stock.doorbells ||
      card.traits.keys != stock.keys) {
    throw InputError({"adapter.tables, adapter.doorbells or adapter.key_format"},
                     "Linux goes by the card's PCI number, so these must be the chip's own");
  }
  if (params.bus.iommu != IommuMode::off)
    throw InputError({"iommu.mode"}, "guests have no IOMMU, so it must be off");
  params.adapter.identity.awaits_manager = params.crossbar.awaits_manager = true;
  return params;
}

/// Finds out before the boot what the guest would find after it.
void require_program(const std::string& program, const BootFiles& files) {
  std::vector<std::filesystem::path> places{program};
  if (program.find('/') == std::string::npos) {
    places.clear();
    for (const std::string& folder : split(own_environment()["PATH"] + ":/usr/sbin:/usr/bin", ':'))
      places.push_back(std::filesystem::path(folder) / program);
  }
  const auto is_there = [&](const std::filesystem::path& place) {
    return ::access(place.c_str(), X_OK) == 0 ||
           ::access((files.tools() / place.relative_path()).c_str(), X_OK) == 0;
  };
  if (std::ranges::none_of(places, is_there))
    throw InputError({program}, "cannot run it: there is no such program on this host");
}

/// One run, from the boot to the end of the command.
class GuestRun {
 public:
  GuestRun(const Options& options, const NodeParams& params, const BootFiles& files, Cluster& cluster,
           Recorder* timeline)
      : options_(options), params_(params), cluster_(cluster), timeline_(timeline) {
    for (std::uint32_t number = 0; number < options.nodes; ++number) {
      const Guest& guest = guests_.emplace_back(cluster.node(number), params.host, files, params.adapter.card,
                                                GuestSpec{number, options.nodes, options.command});
      progress_.emplace_back(guest.emulator());
      accounts_.emplace_back(guest.emulator().name(), cluster.node(number).probe);
    }
  }
  ~GuestRun() {
    for (Progress& progress : progress_) progress.finish();
  }

  /// For the director.
  void direct() {
    LockStep lock_step(guests_, params_);
    const std::function<void(std::size_t)> on_exchange = [this](std::size_t number) { follow(number); };
    while (!all_have(&Progress::status) && sim_now() < give_up_at_) {
      lock_step.step(on_exchange);
      check_for_hangs();
    }
  }

  Outcome outcome() const;

 private:
  using WallClock = std::chrono::steady_clock;

  bool all_have(auto fact) const {
    return std::ranges::all_of(progress_,
                               [&](const Progress& one) { return static_cast<bool>((one.*fact)()); });
  }
  void follow(std::size_t number);
  void start_account();
  void check_for_hangs() const;

  const Options& options_;
  const NodeParams& params_;
  Cluster& cluster_;
  Recorder* timeline_;
  std::deque<Guest> guests_;
  std::deque<Progress> progress_;
  std::deque<AdapterAccount> accounts_;
  std::optional<Time> started_;
  WallClock::time_point started_on_wall_;
  int status_ = 0;
  Time give_up_at_ = Time::never();  ///< The others may be waiting for a guest whose command has failed.
};

void GuestRun::follow(std::size_t number) {
  Progress& progress = progress_[number];
  progress.read(sim_now());
  const auto waits_with_it = [&](const Progress& other) {
    return other.waiting_at() == progress.waiting_at();
  };
  if (!progress.waiting_at().empty() && std::ranges::all_of(progress_, waits_with_it)) {
    for (Progress& each : progress_) each.let_pass();
  }
  if (progress.has_started() && !started_) start_account();
  if (status_ == 0 && progress.status().value_or(0) != 0) {
    status_ = progress.status().value_or(0);
    give_up_at_ = sim_now() + grace_after_failure;
  }
}

void GuestRun::start_account() {
  started_ = sim_now();
  started_on_wall_ = WallClock::now();
  for (std::uint32_t number = 0; number < cluster_.size(); ++number) {
    Probe& probe = cluster_.node(number).probe;
    probe.set_adapter_listener(accounts_[number]);
    if (timeline_ != nullptr) timeline_->attach(accounts_[number].account.name, probe, sim_now());
  }
}

void GuestRun::check_for_hangs() const {
  const Time now = sim_now();
  const Time in_command = now - started_.value_or(now);
  const bool out_of_guest_time = in_command > options_.timeout;
  const bool out_of_wall_time =
      started_ && WallClock::now() - started_on_wall_ > std::chrono::nanoseconds(options_.timeout.ps / 1000);
  for (std::size_t number = 0; number < guests_.size(); ++number) {
    const Emulator& guest = guests_[number].emulator();
    const Progress& progress = progress_[number];
    if (now - progress.last_sign_of_life().value_or(now) > longest_without_sign_of_life)
      guest.fail(fmt::format("hangs: it has run no other process for {}",
                             human_time(longest_without_sign_of_life.us())));
    if (!started_ && now > longest_boot && progress.waiting_at().empty())
      guest.fail(fmt::format("has not booted and reached the others in {}", human_time(longest_boot.us())));
    if (progress.status()) continue;
    if (out_of_guest_time)
      guest.fail(fmt::format("is still in the command after the --timeout of {} by its own clock",
                             human_time(options_.timeout.us())));
    if (out_of_wall_time)
      guest.fail(
          fmt::format("is still in the command after the --timeout of {} by the wall clock. Its own "
                      "clock has moved by only {}, so it may just need a longer --timeout",
                      human_time(options_.timeout.us()), human_time(in_command.us())));
  }
}

Outcome GuestRun::outcome() const {
  Account account{.subcommand = "vm",
                  .work_heading = "Doorbell to done",
                  .elapsed = sim_now() - started_.value_or(Time{})};
  for (std::size_t number = 0; number < guests_.size(); ++number) {
    const DeviceAccount& device = account.devices.emplace_back(accounts_[number].account);
    const std::optional<int> status = progress_[number].status();
    if (!status) {
      account.notes.push_back(fmt::format("{} was stopped {} after the command had failed on another.",
                                          device.name, human_time(grace_after_failure.us())));
    } else if (*status != 0) {
      account.notes.push_back(fmt::format("The command ended with status {} on {}.", *status, device.name));
    }
  }
  account.notes.emplace_back(
      "The guests' clocks are the simulation's, at one instruction a nanosecond. Commands and work are timed "
      "at "
      "the adapter, and include those of opensm and IPoIB; the guests' verbs are not seen.");
  return {status_, account_text(account)};
}

}  // namespace

Outcome run_guests(const Options& options) {
  const NodeParams params = params_for_guests(options.config);
  std::vector<NodeSpec> specs;
  std::vector<std::string> names;
  for (std::uint32_t number = 0; number < options.nodes; ++number) {
    names.push_back(fmt::format("node{}", number));
    specs.push_back({names.back(), params});
  }
  check_timeline_nodes(options.timeline, names);
  const std::unique_ptr<Recorder> timeline =
      options.timeline.paths.empty() ? nullptr : make_timeline_recorder(options.timeline);
  const BootFiles files(options.kernel);
  require_program(options.command.front(), files);

  // Never destroyed: its threads stay blocked until the process ends.
  static Cluster* cluster = nullptr;
  cluster = new Cluster(specs);
  GuestRun run(options, params, files, *cluster, timeline.get());
  cluster->run([&] { run.direct(); });
  if (timeline) timeline->finish(sim_now());
  return run.outcome();
}

}  // namespace hcasim::vm
