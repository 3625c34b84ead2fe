#include "testbench/results/result_json.hpp"

#include <nlohmann/json.hpp>

#include "base/version.hpp"

namespace hcasim {
namespace {

/// Each structure names its fields once, for both directions. `io` is a JsonWriter or a JsonReader.
void fields(auto& io, LatencySummary& v) {
  io("mean", v.mean), io("p50", v.p50), io("p99", v.p99), io("max", v.max);
}

void fields(auto& io, Safety& v) {
  io("excess_bytes_max", v.excess_bytes_max);
  io("linger_us_mean", v.linger_us_mean);
  io("linger_us_max", v.linger_us_max);
  io("keys_outlast_run", v.keys_outlast_run);
  io("writable", v.writable);
  io("wrong_page_accesses", v.wrong_page_accesses);
  io("violations", v.violations);
}

/// An array whose entries have names.
template <typename Value>
struct Named {
  std::span<Value> values;
  std::span<const MetricSpec> specs;
};

template <typename Value>
void fields(auto& io, Named<Value>& v) {
  for (std::size_t i = 0; i < v.values.size(); ++i) io(std::string(v.specs[i].name), v.values[i]);
}

template <typename Value, std::size_t Size>
void named(auto& io, const std::string& key, std::array<Value, Size>& values,
           std::span<const MetricSpec> specs) {
  Named<Value> view{values, specs};
  io(key, view);
}

void fields(auto& io, CommandTotals& v) {
  io("count", v.count), io("mean_us", v.mean_us);
  named(io, "phases_us", v.phases_us, command_phase_specs());
}

void fields(auto& io, BackgroundResult& v) {
  io("alone_mb_s", v.alone_mb_s), io("throughput_mb_s", v.throughput_mb_s), io("slowdown", v.slowdown);
}

void fields(auto& io, VerifyResult& v) {
  io("checked_bytes", v.checked_bytes), io("wrong_bytes", v.wrong_bytes), io("skipped_ios", v.skipped_ios);
}

void fields(auto& io, SampleIo& v) {
  io("issued_us", v.issued_us);
  named(io, "phases_us", v.phases_us, phase_specs());
}

void fields(auto& io, CurvePoint& v) { io("entries", v.entries), io("misses", v.misses); }

void fields(auto& io, CacheResult& v) {
  io("entries", v.entries), io("hits", v.hits), io("misses", v.misses);
  io("misses_per_io", v.misses_per_io), io("hit_rate", v.hit_rate);
  io("payload_misses", v.payload_misses), io("ring_misses", v.ring_misses);
  named(io, "causes", v.causes, miss_cause_specs());
  io("miss_us", v.miss_us), io("miss_us_per_io", v.miss_us_per_io);
  io("curve", v.curve);
}

void fields(auto& io, NodeResult& v) {
  io("name", v.name), io("role", v.role), io("ios", v.ios), io("bytes", v.bytes);
  io("throughput_mb_s", v.throughput_mb_s), io("latency_us_mean", v.latency_us_mean);
  io("cpu_us_per_io", v.cpu_us_per_io), io("setup_us", v.setup_us), io("footprint_bytes", v.footprint_bytes);
  io("pinned_bytes_max", v.pinned_bytes_max), io("mtt_entries_max", v.mtt_entries_max);
  io("reserved_address_bytes_max", v.reserved_address_bytes_max);
  io("utilization", v.utilization), io("commands", v.commands);
  io("caches", v.caches), io("safety", v.safety);
  named(io, "counters", v.counters, counter_specs());
}

void fields(auto& io, RankResult& v) {
  io("rank", v.rank), io("node", v.node), io("ios", v.ios), io("collectives", v.collectives);
  io("run_us", v.run_us), io("compute_us", v.compute_us), io("waiting_us", v.waiting_us);
  io("registration_us", v.registration_us);
}

void fields(auto& io, Fairness& v) {
  io("jain_index", v.jain_index), io("slowest_mb_s", v.slowest_mb_s), io("fastest_mb_s", v.fastest_mb_s);
}

void fields(auto& io, RunResult& v) {
  io("mode", v.mode), io("config", v.config), io("what_if", v.what_if);
  io("what_if_reason", v.what_if_reason), io("failure_cause", v.failure_cause);
  io("ios", v.ios), io("failed_ios", v.failed_ios), io("bytes", v.bytes), io("sim_seconds", v.sim_seconds);
  io("setup_us", v.setup_us), io("pinned_bytes_max", v.pinned_bytes_max),
      io("mtt_entries_max", v.mtt_entries_max);
  io("reserved_address_bytes_max", v.reserved_address_bytes_max);
  io("throughput_mb_s", v.throughput_mb_s), io("cpu_us_per_io", v.cpu_us_per_io),
      io("latency_us", v.latency_us);
  named(io, "breakdown_us", v.breakdown_us, phase_specs());
  io("bottleneck", v.bottleneck), io("utilization", v.utilization), io("commands", v.commands);
  named(io, "counters", v.counters, counter_specs());
  io("safety", v.safety), io("background", v.background), io("verify", v.verify), io("notes", v.notes);
  io("latency_quantiles", v.latency_quantiles), io("sample_ios", v.sample_ios);
  io("nodes", v.nodes), io("ranks", v.ranks), io("fairness", v.fairness), io("caches", v.caches);
}

template <typename Value>
concept HasFields = requires(int io, Value value) { fields(io, value); };

struct JsonWriter {
  template <typename Value>
  static Json of(Value& value) {
    if constexpr (HasFields<Value>) {
      JsonWriter writer;
      fields(writer, value);
      return writer.json;
    } else {
      return value;
    }
  }
  template <HasFields Value>
  static Json of(std::vector<Value>& list) {
    Json array = Json::array();
    for (Value& item : list) array.push_back(of(item));
    return array;
  }
  template <typename Value>
  static Json of(std::map<std::string, Value>& map) {
    Json object = Json::object();
    for (auto& [name, item] : map) object[name] = of(item);
    return object;
  }

  void operator()(const std::string& key, auto& value) { json[key] = of(value); }
  template <typename Value>
  void operator()(const std::string& key, std::optional<Value>& value) {
    if (value) json[key] = of(*value);
  }

  Json json = Json::object();
};

/// A field that is missing keeps its default, so results that an earlier release saved still open.
struct JsonReader {
  template <typename Value>
  static void read(const Json& from, Value& value) {
    if constexpr (HasFields<Value>) {
      JsonReader reader{from};
      fields(reader, value);
    } else {
      from.get_to(value);
    }
  }
  template <typename Value>
  static void read(const Json& from, std::optional<Value>& value) {
    read(from, value.emplace());
  }
  template <HasFields Value>
  static void read(const Json& from, std::vector<Value>& list) {
    for (const Json& item : from) read(item, list.emplace_back());
  }
  template <typename Value>
  static void read(const Json& from, std::map<std::string, Value>& map) {
    for (const auto& item : from.items()) read(item.value(), map[item.key()]);
  }

  void operator()(const std::string& key, auto& value) const {
    if (json.contains(key)) read(json.at(key), value);
  }

  const Json& json;
};

/// By value, because `fields` serves reading too and so takes nothing const.
Json json_of(auto value) { return JsonWriter::of(value); }

template <typename Value>
Value value_from(const Json& json) {
  Value value;
  JsonReader::read(json, value);
  return value;
}

}  // namespace

Json result_to_json(const RunResult& result) { return json_of(result); }

RunResult result_from_json(const Json& json) { return value_from<RunResult>(json); }

Json safety_to_json(const Safety& safety) { return json_of(safety); }

Safety safety_from_json(const Json& json) { return value_from<Safety>(json); }

std::string serialize_result(const RunResult& result) { return json_text(result_to_json(result), -1); }

RunResult parse_result(std::string_view text) { return result_from_json(Json::parse(text)); }

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_document(const Json& members) {
  Json document{{"schema", json_schema}, {"version", version()}};
  document.update(members);
  return json_text(document) + "\n";
}

}  // namespace hcasim
