#include "testbench/cluster/node_pair.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

#ifdef HCASIM_SANITIZE
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace hcasim {
namespace {

/// SystemC tells ASan of each thread's stack but not of the main one, where exceptions would then look like
/// overflows.
void return_to_main_stack() {
#ifdef HCASIM_SANITIZE
  pthread_attr_t attributes;
  void* bottom = nullptr;
  std::size_t size = 0;
  ::pthread_getattr_np(::pthread_self(), &attributes);
  ::pthread_attr_getstack(&attributes, &bottom, &size);
  ::pthread_attr_destroy(&attributes);
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, bottom, size);
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#endif
}

const char* without_banner(const char* name) {
  ::setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_THROW);
  return name;
}

NodeParams reseeded(NodeParams params) {
  params.adapter.seed = mix_bits(params.adapter.seed + 1);
  return params;
}

std::string describe_waits(const NodePair& pair) {
  std::map<std::string, int> waits;
  for (const Node* node : {&pair.client, &pair.server}) {
    for (const std::string& wait : node->cpu.waiting())
      ++waits[fmt::format("on the {}, {}", node->basename(), wait)];
  }
  std::vector<std::string> lines;
  lines.reserve(waits.size());
  for (const auto& [wait, threads] : waits)
    lines.push_back(threads > 1 ? fmt::format("{} ({} threads)", wait, threads) : wait);
  return lines.empty() ? "no thread waits" : join(lines, "; ");
}

std::string describe_spinners(const NodePair& pair, Time since) {
  std::set<std::string> spinners;
  for (const Node* node : {&pair.client, &pair.server}) {
    for (const std::string& thread : node->cpu.active_since(since))
      spinners.insert(fmt::format("on the {}, {} spins", node->basename(), thread));
  }
  return spinners.empty() ? "the adapters keep retrying"
                          : join(std::vector(spinners.begin(), spinners.end()), "; ");
}

}  // namespace

NodePair::NodePair(const NodeParams& params)
    : client(without_banner("client"), params),
      server("server", reseeded(params)),
      link("link", params.link, client.probe, server.probe) {
  link.connect(client.adapter, server.adapter);
}

void NodePair::run(const std::function<void()>& director) {
  bool finished = false;
  std::exception_ptr failure;
  sc_core::sc_spawn_options options;
  options.set_stack_size(4 * mib);
  sc_core::sc_spawn(
      [&] {
        try {
          director();
        } catch (const sc_core::sc_unwind_exception&) {
          throw;
        } catch (...) {
          failure = std::current_exception();
        }
        finished = true;
        sc_core::sc_pause();
      },
      sc_core::sc_gen_unique_name("director"), &options);
  // The kernel is stopped now and then to look at progress. Idle time is passed in one go.
  constexpr Time slice = Time::from_us(10'000);
  Time next_activity;
  while (next_activity < max_simulated_time) {
    sc_core::sc_start(delay_until(next_activity + slice), sc_core::SC_EXIT_ON_STARVATION);
    return_to_main_stack();
    for (const std::exception_ptr& thrown : {client.cpu.failure(), server.cpu.failure(), failure}) {
      if (thrown) std::rethrow_exception(thrown);
    }
    if (finished) return;
    if (!sc_core::sc_pending_activity())
      throw SimulationError(
          fmt::format("deadlock at {}: {}", human_time(sim_now().us()), describe_waits(*this)));
    check_progress();
    next_activity = time_after(sc_core::sc_time_to_pending_activity());
  }
  throw SimulationError(run_too_long);
}

void NodePair::watch(std::function<std::uint64_t()> progress, std::uint64_t patience) {
  progress_ = std::move(progress);
  patience_ = patience;
  steps_at_last_progress_ = sc_core::sc_delta_count();
  time_of_last_progress_ = sim_now();
}

void NodePair::check_progress() {
  if (!progress_) return;
  const std::uint64_t progress = progress_();
  if (std::exchange(last_progress_, progress) != progress) {
    steps_at_last_progress_ = sc_core::sc_delta_count();
    time_of_last_progress_ = sim_now();
  } else if (sc_core::sc_delta_count() - steps_at_last_progress_ > patience_) {
    const Time stalled_for = sim_now() - time_of_last_progress_;
    throw SimulationError(
        fmt::format("the workload has made no progress for {}: {}; {}", human_time(stalled_for.us()),
                    describe_spinners(*this, sim_now() - stalled_for / 2), describe_waits(*this)));
  }
}

std::vector<ResourceUse> NodePair::resources() const {
  std::vector<ResourceUse> all{{"link", std::max(link.a_to_b.busy(), link.b_to_a.busy())}};
  for (const Node* node : {&client, &server}) {
    for (const ResourceUse& use : node->resources())
      all.push_back({fmt::format("{}_{}", node->basename(), use.name), use.busy});
  }
  return all;
}

}  // namespace hcasim
