#include "studies/sweep/manifest.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

constexpr const char* format_key = "hcasim_sweep";

Json identifying_part(const SweepIdentity& identity) {
  return {{format_key, sweep_format}, {"identity", identity}};
}

Json description_to_json(const SweepDescription& description) {
  return {{"command", description.command},         {"terms", description.terms},
          {"preset", description.preset},           {"workload", description.workload},
          {"assumptions", description.assumptions}, {"given", description.given}};
}

SweepDescription description_from_json(const Json& json) {
  SweepDescription description;
  json.at("command").get_to(description.command);
  json.at("terms").get_to(description.terms);
  json.at("preset").get_to(description.preset);
  json.at("workload").get_to(description.workload);
  json.at("assumptions").get_to(description.assumptions);
  json.at("given").get_to(description.given);
  return description;
}

}  // namespace

std::string SweepManifest::fingerprint() const {
  return short_digest(json_text(identifying_part(identity)) + "\n");
}

std::string SweepManifest::text() const {
  Json json = identifying_part(identity);
  if (description) json["description"] = description_to_json(*description);
  return json_text(json) + "\n";
}

bool is_sweep_manifest(const std::string& path) {
  return Json::parse(read_text_file(path), nullptr, false).contains(format_key);
}

SweepManifest read_sweep_manifest(const std::string& path) {
  const std::string damaged = "it is damaged, or not a sweep's; choose another folder";
  try {
    const Json json = Json::parse(read_text_file(path));
    if (json.at(format_key) != sweep_format) {
      throw InputError({path}, fmt::format("it has format {}, and this release reads format {}",
                                           quote(json.at(format_key).dump()), sweep_format));
    }
    SweepManifest manifest{json.at("identity").get<SweepIdentity>()};
    for (const char* key : {"--vary", "--config", "--modes"}) {
      if (manifest.identity[key].empty()) throw InputError({path}, damaged);
    }
    if (json.contains("description")) manifest.description = description_from_json(json.at("description"));
    return manifest;
  } catch (const Json::exception&) {
    throw InputError({path}, damaged);
  }
}

}  // namespace hcasim
