#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/trace_output.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

Json trace_ranks_json(const RanksSummary& ranks) {
  if (ranks.world_size == 0) return {};
  Json collectives = Json::object();
  for (const auto& [op, count] : ranks.collectives) collectives[std::string(collective_name(op))] = count;
  return {{"world_size", ranks.world_size},
          {"talking", ranks.can_talk()},
          {"why_not_talking", ranks.can_talk() ? Json() : Json(ranks.why_not_talking)},
          {"pairs", ranks.pairs.size()},
          {"largest_message_bytes", ranks.largest_message},
          {"ios_with_peer", ranks.ios_with_peer},
          {"empty_messages", ranks.empty_messages},
          {"unmatched", ranks.unmatched},
          {"collectives", collectives}};
}

}  // namespace

std::string trace_json(const std::string& name, const TraceSummary& summary) {
  const bool timed = summary.span > Time{};
  Json sizes = Json::array();
  for (std::size_t i = 0; i < summary.size_classes.size(); ++i) {
    if (summary.size_classes[i] > 0)
      sizes.push_back({{"up_to_bytes", std::uint64_t{1} << i}, {"ios", summary.size_classes[i]}});
  }
  const Json json{
      {"format", summary.format},
      {"reads", summary.reads},
      {"writes", summary.writes},
      {"read_bytes", summary.read_bytes},
      {"write_bytes", summary.write_bytes},
      {"span_seconds", "SPAN"},
      {"file", name},
      {"files", summary.files},
      {"streams", summary.streams},
      {"processes", summary.processes},
      {"read_share", summary.per_io(summary.reads)},
      {"size_bytes",
       {{"min", summary.smallest_io},
        {"mean", summary.per_io(summary.bytes())},
        {"max", summary.largest_io}}},
      {"size_classes", sizes},
      {"ios_per_second", timed ? Json(summary.per_second(summary.ios())) : Json()},
      {"throughput_mb_s", timed ? Json(summary.per_second(summary.bytes()) / 1e6) : Json()},
      {"busiest_second", {{"ios", summary.busiest_second_ios}, {"bytes", summary.busiest_second_bytes}}},
      {"buffers",
       {{"ios_with_address", summary.addressed_ios},
        {"ios_with_layout", summary.laid_out_ios},
        {"reuse_share", summary.has_addresses() ? Json(summary.reuse_share()) : Json()}}},
      {"async_ios", summary.async_ios},
      {"waits", summary.waits},
      {"address_space_events", summary.address_space_events},
      {"registrations", summary.registrations},
      {"binds", summary.binds},
      {"collectives", summary.ranks.all_collectives()},
      {"ranks", trace_ranks_json(summary.ranks)},
      {"preset", summary.preset},
      {"pace", summary.pace},
      {"hash", fmt::format("{:016x}", summary.hash)},
      {"skipped", summary.skipped},
      {"warnings", summary.warnings},
      {"notes", summary.notes},
  };
  std::string text = json_document(json);
  // A double does not hold nine places of a long span, so its digits are written here.
  // No user text comes before it.
  constexpr std::string_view placeholder = "\"SPAN\"";
  const std::int64_t nanoseconds = (summary.span.ps + 500) / 1000;
  return text.replace(text.find(placeholder), placeholder.size(),
                      fmt::format("{}.{:09}", nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000));
}

}  // namespace hcasim
