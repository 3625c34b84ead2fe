#include "testbench/script/transcript.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "testbench/results/result_json.hpp"

namespace hcasim::script {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepCommands, name, count, total_us)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StepRecord, line, text, pass, passes, at_us, elapsed_us, status,
                                   expectation, failed, detail, commands, violations, wrong_page_accesses)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Transcript, file, config, set, user_space, what_if, steps, elapsed_us,
                                   stopped, simulation_failed)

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
  json["passed"] = transcript.passed();
  json["expectations"] = transcript.expectations();
  json["failures"] = transcript.failures();
  json["safety"] = safety_to_json(transcript.safety);
  return json_document(json);
}

Transcript parse_transcript(const std::string& json) {
  const nlohmann::json parsed = nlohmann::json::parse(json);
  auto transcript = parsed.get<Transcript>();
  transcript.safety = safety_from_json(parsed.at("safety"));
  return transcript;
}

}  // namespace hcasim::script
