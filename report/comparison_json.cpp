#include "report/comparison_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/cache_tables.hpp"
#include "report/findings.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these by their namespace.
void to_json(Json& json, const ModeSpread& v) {
  json = {{"mode", v.mode}, {"nominal", v.nominal}, {"min", v.min}, {"median", v.median}, {"max", v.max}};
}
void to_json(Json& json, const Influence& v) {
  json = {{"parameter", v.parameter}, {"correlation", v.correlation}};
}
void to_json(Json& json, const Ordering& v) {
  json = {{"ahead", v.ahead}, {"behind", v.behind}, {"holds", v.holds},
          {"ties", v.ties},   {"flips", v.flips},   {"decided_by", v.decided_by}};
}
void to_json(Json& json, const Lever& v) {
  json = {
      {"parameter", v.parameter}, {"from", v.from}, {"to", v.to}, {"gain", v.gain}, {"cpu_gain", v.cpu_gain}};
}
void to_json(Json& json, const ModeSensitivity& v) { json = {{"mode", v.mode}, {"levers", v.levers}}; }
void to_json(Json& json, const SkippedMode& v) { json = {{"mode", v.mode}, {"reason", v.reason}}; }
// NOLINTEND(misc-use-internal-linkage)

namespace {

/// Counts, shares and flags are JSON's own; what has a unit stays text, as `--set` takes it.
Json parameter_value(const Config& config, const ParamSpec& spec) {
  if (spec.is_flag()) return config.text(spec.name) == "true";
  if (spec.dimension == Dimension::count) return static_cast<std::uint64_t>(config.number(spec.name));
  if (spec.dimension == Dimension::fraction) return config.number(spec.name);
  return config.text(spec.name);
}

Json parameters_json(const Config& config, const Config* unless_as_in = nullptr) {
  Json json = Json::object();
  for (const ParamSpec& spec : config.schema().specs()) {
    if (unless_as_in == nullptr || unless_as_in->text(spec.name) != config.text(spec.name))
      json[spec.name] = parameter_value(config, spec);
  }
  return json;
}

Json workload_json(const Comparison& comparison) {
  const Config& config = comparison.configs.front().config;
  Json json{{"name", comparison.workload_name},
            {"preset", comparison.preset},
            {"description", describe_workload(comparison)},
            {"pace", config.text("workload.pace")},
            {"space", config.text("protocol.space")},
            {"layout", config.text("workload.layout")},
            {"reuse", config.number("workload.reuse")},
            {"assumptions", workload_assumptions(comparison)}};
  if (comparison.trace) {
    const TraceSummary& trace = comparison.trace->summary;
    json.update({{"format", trace.format},
                 {"reads", trace.reads},
                 {"writes", trace.writes},
                 {"read_bytes", trace.read_bytes},
                 {"write_bytes", trace.write_bytes},
                 {"skipped", trace.skipped},
                 {"buffers_recorded", trace.addressed_ios == trace.ios()}});
  }
  return json;
}

Json mode_or_null(const RunResult* result) { return result != nullptr ? Json(result->mode) : Json(); }

/// The draws in which the verdict's choice, or its lack of one, was the same.
std::uint32_t draws_held(const Recommendation& recommendation) {
  const auto found =
      recommendation.draws.find(recommendation.mode != nullptr ? recommendation.mode->mode : "");
  return found == recommendation.draws.end() ? 0 : found->second;
}

Json verdict_json(const Verdict& verdict, const std::string& config,
                  const std::optional<Robustness>& robustness) {
  Json json{{"config", config},
            {"ranked_by", metric_of(verdict.ranking)},
            {"requirements", verdict.terms},
            {"recommended", mode_or_null(verdict.recommended.mode)},
            {"recommended_safe", mode_or_null(verdict.recommended_safe.mode)},
            {"fastest", mode_or_null(verdict.fastest)},
            {"fastest_safe", mode_or_null(verdict.fastest_safe)},
            {"fastest_real", mode_or_null(verdict.fastest_real)},
            {"fastest_safe_real", mode_or_null(verdict.fastest_safe_real)},
            {"text", verdict_sentences(verdict)}};
  if (robustness) {
    json["held"] = {{"draws", robustness->draws},
                    {"recommended", draws_held(verdict.recommended)},
                    {"recommended_safe", draws_held(verdict.recommended_safe)}};
  }
  return json;
}

Json ranges_json(const Comparison& comparison, const RunResult& result) {
  const auto named = std::find_if(comparison.configs.begin(), comparison.configs.end(),
                                  [&](const NamedConfig& config) { return config.name == result.config; });
  Json list = Json::array();
  for (const SplitRange& range : comparison.ranges) {
    if (!range.is_of(result)) continue;
    list.push_back({{"metric", metric_of(ranking_for(named->config))},
                    {"low", range.figures.low},
                    {"high", range.figures.high},
                    {"cause", range.cause},
                    {"at_low", range.at_low},
                    {"at_high", range.at_high}});
  }
  return list;
}

}  // namespace

std::string comparison_json(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::optional<Robustness>& robustness,
                            std::span<const ModeSensitivity> sensitivity) {
  const Config& first = comparison.configs.front().config;
  Json json{{"config", parameters_json(first)},
            {"workload", workload_json(comparison)},
            {"results", Json::array()}};
  for (std::size_t i = 0; i < comparison.results.size(); ++i) {
    Json result = result_to_json(comparison.results[i]);
    result["why"] = explain(comparison.results[i]);
    result["ranges"] = ranges_json(comparison, comparison.results[i]);
    result["config_changes"] = parameters_json(comparison.jobs[i].config, &first);
    json["results"].push_back(std::move(result));
  }
  json["skipped"] = comparison.skipped;
  for (std::size_t i = 0; i < verdicts.size(); ++i)
    json["verdicts"].push_back(verdict_json(verdicts[i], comparison.configs[i].name, robustness));
  json["trust"] = trust_notes(comparison);
  if (robustness) {
    json["robustness"] = {{"metric", metric_of(robustness->ranking)}, {"draws", robustness->draws},
                          {"rejected", robustness->rejected},         {"ios", robustness->ios},
                          {"measurements", robustness->measurements}, {"parameters", robustness->parameters},
                          {"spreads", robustness->spreads},           {"orderings", robustness->orderings}};
  }
  for (const ModeSensitivity& mode : sensitivity) json["sensitivity"].push_back(mode);
  return json_document(json);
}

std::string caches_json(const Comparison& comparison) {
  const RunResult& result = comparison.results.front();
  Json json{{"config", parameters_json(comparison.jobs.front().config)},
            {"workload", workload_json(comparison)},
            {"mode", result.mode},
            {"ios", result.ios},
            {"failed_ios", result.failed_ios},
            {"curves", Json::array()},
            {"notes", result.notes},
            {"trust", trust_notes(comparison)}};
  for (const NamedCache& cache : caches_of(result)) {
    Json points = Json::array();
    for (const auto& [entries, misses] : *cache.figures.curve)
      points.push_back({{"entries", entries}, {"misses_per_io", misses_per_io(result, misses)}});
    json["curves"].push_back({{"side", cache.side},
                              {"cache", cache.spec.name},
                              {"configured_entries", cache.figures.entries},
                              {"configured_misses_per_io", misses_per_io(result, cache.figures.misses)},
                              {"knee_entries", knee_of(*cache.figures.curve, result.ios).entries},
                              {"points", std::move(points)}});
  }
  return json_document(json);
}

}  // namespace hcasim
