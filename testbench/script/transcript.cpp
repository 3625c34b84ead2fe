#include "testbench/script/transcript.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/version.hpp"

namespace hcasim::script {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepCommands, name, count, total_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepRecord, line, text, pass, passes, at_us, elapsed_us, status,
                                   expectation, failed, detail, commands, violations, wrong_page_accesses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Transcript, file, config, set, user_space, what_if, steps, elapsed_us,
                                   stopped, simulation_failed)

namespace {

void for_each_finding(auto& safety, auto visit) {
  visit("excess_bytes_max", safety.excess_bytes_max);
  visit("linger_us_mean", safety.linger_us_mean);
  visit("linger_us_max", safety.linger_us_max);
  visit("writable", safety.writable);
  visit("wrong_page_accesses", safety.wrong_page_accesses);
  visit("violations", safety.violations);
}

}  // namespace

std::size_t Transcript::expectations() const {
  return static_cast<std::size_t>(
      std::count_if(steps.begin(), steps.end(), [](const StepRecord& step) { return step.expectation; }));
}

std::size_t Transcript::failures() const {
  return static_cast<std::size_t>(
      std::count_if(steps.begin(), steps.end(), [](const StepRecord& step) { return step.failed; }));
}

std::string transcript_json(const Transcript& transcript) {
  nlohmann::json json = transcript;
  json["schema"] = 1;
  json["version"] = version();
  json["passed"] = transcript.passed();
  json["expectations"] = transcript.expectations();
  json["failures"] = transcript.failures();
  for_each_finding(transcript.safety, [&](const char* name, auto value) { json["safety"][name] = value; });
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Transcript parse_transcript(const std::string& json) {
  const nlohmann::json parsed = nlohmann::json::parse(json);
  auto transcript = parsed.get<Transcript>();
  for_each_finding(transcript.safety,
                   [&](const char* name, auto& value) { parsed.at("safety").at(name).get_to(value); });
  return transcript;
}

}  // namespace hcasim::script
