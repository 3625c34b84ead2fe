// Why a mode is no faster: what limits it, and the work that it does.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/node_figures.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// "1 SW2HW_MPT, 8 RDMAs": for each I/O, or in all if there were none.
std::string work_text(const RunResult& result) {
  const auto each = [&](std::uint64_t total) {
    return result.ios == 0 ? static_cast<double>(total) : result.per_io(total);
  };
  std::vector<std::string> parts;
  const auto add = [&](std::uint64_t total, std::string_view what, double least) {
    if (each(total) < least) return;
    parts.push_back(result.ios == 0 ? fmt::format("{} {}", total, what)
                                    : fmt::format("{:.3g} {}", each(total), what));
  };
  for (const auto& [name, command] : result.commands) add(command.count, name, 0.05);
  add(result.counter(Counter::binds), "binds", 0.05);
  add(result.counter(Counter::fast_registers), "fast-register", 0.05);
  add(result.counter(Counter::odp_faults), "page faults", 0.005);
  add(result.counter(Counter::chunks), "RDMAs", 1.5);
  const double copied = each(result.counter(Counter::copied_bytes));
  if (copied >= 0.05 * each(result.bytes) && copied > 0) {
    parts.push_back(fmt::format("{} of {}", result.ios == 0 ? "copies" : "a copy",
                                human_size(static_cast<std::uint64_t>(copied))));
  }
  return join(parts, ", ");
}

/// Empty if the server is not the limit, or only moves the data.
std::string work_of_limiting_server(const RunResult& result) {
  const NodeResult* server = server_of(result);
  if (server == nullptr || !result.bottleneck.starts_with("server_")) return {};
  std::string work = work_text(figures_of(*server));
  if (result.bottleneck != "server_cpu") return work;
  return fmt::format("{}{} of CPU", work.empty() ? "" : work + ", ", human_time(server->cpu_us_per_io));
}

/// The clients' work, after the server's where that is the limit.
std::string work_clauses(const RunResult& result) {
  const std::string own = work_text(result);
  if (const std::string servers = work_of_limiting_server(result); !servers.empty())
    return fmt::format("; per I/O {} on the server{}", servers,
                       own.empty() ? "" : ", and " + own + " on the client");
  return own.empty() ? "" : fmt::format("; {} {}", result.ios == 0 ? "in all" : "per I/O", own);
}

/// The utilization of several clients or ranks is that of the busiest.
std::string bottleneck_in_words(const RunResult& result) {
  std::string words = describe_resource(shown_resource(result, result.bottleneck));
  const bool several = result.nodes.size() > (server_of(result) != nullptr ? 2 : 1);
  if (several && result.bottleneck.starts_with("client_"))
    words.insert(std::string_view("the ").size(), "busiest ");
  return words;
}

std::string what_holds_up(const RankResult& last) {
  const TimePart& part = longest_part(last);
  const std::string_view words =
      part.us == &RankResult::waiting_us ? "waiting for peers and transfers" : part.name;
  return fmt::format("{} ({} of the time of rank {}, which ends last)", words,
                     percent_text(last.run_us > 0 ? last.*part.us / last.run_us : 0), last.rank);
}

double phase_time(const RunResult& result, Phase phase) {
  return result.breakdown_us[static_cast<std::size_t>(phase)];
}

/// Whether growth is a real part of the registrations, and they of the time that an I/O takes once it starts.
bool is_slowed_by_cache_growth(const RunResult& result) {
  constexpr double real_part = 0.1;
  const auto growths = static_cast<double>(result.counter(Counter::cache_growths));
  const auto misses = static_cast<double>(result.counter(Counter::pin_cache_misses));
  const double under_way = result.latency_us.mean - phase_time(result, Phase::queue);
  return growths > 0 && growths >= real_part * misses &&
         phase_time(result, Phase::registration) >= real_part * under_way;
}

std::string what_limits(const RunResult& result) {
  std::string growth = fmt::format(
      "cached regions that are registered again, larger, as buffers overlap them ({:.3g} times per I/O)",
      result.per_io(result.counter(Counter::cache_growths)));
  const std::string bottleneck = bottleneck_in_words(result);
  if (const auto busy = result.utilization.find(result.bottleneck); busy != result.utilization.end()) {
    return fmt::format("{} ({} busy){}", bottleneck, percent_text(busy->second),
                       is_slowed_by_cache_growth(result) ? " and by " + growth : "");
  }
  if (is_slowed_by_cache_growth(result)) return growth;
  if (const RankResult* last = last_rank(result)) return what_holds_up(*last);
  const auto longest = std::max_element(result.breakdown_us.begin(), result.breakdown_us.end());
  const MetricSpec& phase = phase_specs()[static_cast<std::size_t>(longest - result.breakdown_us.begin())];
  return fmt::format("{} (longest phase: {}, {})", bottleneck, phase.name, human_time(*longest));
}

}  // namespace

std::string explain(const RunResult& result) {
  std::string limit = fmt::format("limited by {}{}", what_limits(result), work_clauses(result));
  if (result.failed_ios == 0) return limit;
  const std::string failing = fmt::format("failing ({})", fault_text(result));
  return result.failed_ios == result.ios ? failing : failing + ", and otherwise " + limit;
}

}  // namespace hcasim
