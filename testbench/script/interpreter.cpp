#include "testbench/script/interpreter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/params/config_file.hpp"
#include "base/params/reader.hpp"
#include "base/text.hpp"
#include "testbench/cluster/cluster.hpp"
#include "testbench/runner/what_if.hpp"
#include "testbench/script/judge.hpp"
#include "testbench/script/verbs/verbs.hpp"

namespace hcasim::script {
namespace {

NodeParams hardware_with_payload(const Config& config) {
  NodeParams params = read_params(config, read_node_params);
  params.adapter.move_payload = true;
  return params;
}

class Interpreter {
 public:
  Interpreter(const Script& script, const Config& config, Transcript heading,
              std::unique_ptr<Recorder> recorder)
      : script_(script),
        config_(config),
        transcript_(std::move(heading)),
        recorder_(std::move(recorder)),
        nodes_(hardware_with_payload(config)) {}

  const Transcript& run() {
    try {
      nodes_.run([this] { direct(); });
      if (recorder_) recorder_->finish(sim_now());
    } catch (const SimulationError& error) {
      if (!stage_) throw;
      stop(error.what());
      transcript_.simulation_failed = true;
    }
    transcript_.elapsed_us = (sim_now() - start_).us();
    transcript_.safety = audit_.findings(sim_now());
    return transcript_;
  }

 private:
  void direct() {
    nodes_.client().call([this] { client_.emplace(nodes_.client().platform, config_, script_.user_space); });
    nodes_.server().call([this] { peer_.emplace(nodes_.server().platform, config_, false); });
    Stage& stage = stage_.emplace(Stage{
        config_, *client_, *peer_, [this](const auto& body) { nodes_.client().call(body); },
        [this](const auto& body) { nodes_.server().call(body); }, std::vector<Object>(script_.steps.size())});
    if (client_->process)
      stage.shared_addresses = std::make_unique<SharedAddresses>(audit_, *client_->process);
    perform(stage, {.verb = Verb::reconnect}, stage.objects.front());

    start_ = sim_now();
    Judge& judge = judge_.emplace(script_, stage, audit_);
    track_ = nodes_.client().probe.track("script");
    if (recorder_) {
      recorder_->attach("client", nodes_.client().probe, start_);
      recorder_->attach("server", nodes_.server().probe, start_);
    }
    for (StepId id = 0; id < script_.steps.size() && has_its_objects(script_.steps[id], stage); ++id)
      run_step(id, stage, judge);
  }

  bool has_its_objects(const Step& step, const Stage& stage) {
    std::vector<StepId> needed = step.objects;
    if (step[Field::at]) needed.push_back(step.value(Field::at));
    const auto missing = std::find_if(needed.begin(), needed.end(), [&](StepId id) {
      return std::holds_alternative<std::monostate>(stage.objects[id]);
    });
    if (missing == needed.end()) return true;
    const StepRecord& maker = transcript_.steps[*missing];
    stop(fmt::format("it needs what line {} did not make ({})", maker.line, maker.status));
    return false;
  }

  void run_step(StepId id, Stage& stage, Judge& judge) {
    const Step& step = script_.steps[id];
    const Time begin = sim_now();
    StepRecord record{.line = step.line,
                      .text = step.text,
                      .pass = step.pass,
                      .passes = step.passes,
                      .at_us = (begin - start_).us(),
                      .expectation = step.expects()};
    judge.before_step(id, begin);
    if (step.acts()) {
      Ending ending = perform(stage, step, stage.objects[id]);
      record.status = ending.status;
      record.failed = !ending.ok() && !status_is_expected(id);
      record.detail = std::move(ending.detail);
      record.elapsed_us = (sim_now() - begin).us();
      judge.after_step(record, sim_now());
      nodes_.client().probe.span(track_, step.text, begin, sim_now());
    } else if (step.expects()) {
      judge.decide(id, transcript_.steps, begin, record);
    }
    transcript_.steps.push_back(std::move(record));
  }

  bool status_is_expected(StepId id) const {
    for (++id; id < script_.steps.size() && !script_.steps[id].acts(); ++id) {
      if (script_.steps[id].verb == Verb::expect_status) return true;
    }
    return false;
  }

  /// At the first step that has no record.
  void stop(std::string_view why) {
    const Step& step = script_.steps[std::min(transcript_.steps.size(), script_.steps.size() - 1)];
    transcript_.stopped =
        fmt::format("{}:{}: stopped at {}: {}", script_.file, step.line, quote(step.text), why);
  }

  const Script& script_;
  const Config& config_;
  Transcript transcript_;
  std::unique_ptr<Recorder> recorder_;
  Cluster nodes_;
  Audit audit_{nodes_.client().probe};
  std::optional<Party> client_;
  std::optional<Party> peer_;
  std::optional<Stage> stage_;
  std::optional<Judge> judge_;
  Time start_;
  TrackId track_{};
};

/// A file that a script names is found from the script's own folder.
std::string own_config(const Script& script) {
  if (is_shipped_config(script.config, ConfigKind::adapter)) return lower_case(script.config);
  if (script.config.find_first_of("./") == std::string::npos) return script.config;
  return std::filesystem::path(script.file).parent_path() / script.config;
}

ConfigRequest config_request(const Script& script, const ScriptOptions& options) {
  ConfigRequest request{.adapter = options.config.value_or(own_config(script)), .overrides = script.settings};
  if (!options.config) request.adapter_origin = script.config_origin;
  request.overrides.insert(request.overrides.end(), options.overrides.begin(), options.overrides.end());
  return request;
}

/// Switches on the hardware that the script's what-if modes need.
void add_hardware(const Script& script, Config& config) {
  for (const Step& step : script.steps) {
    if (step.verb != Verb::mode) continue;
    for (const std::string_view assignment : find_mode(step.mode)->what_if)
      config.assign(assignment, {script.file, step.line});
  }
}

}  // namespace

std::vector<std::string> input_files(const Script& script, const ScriptOptions& options) {
  const ConfigRequest request = config_request(script, options);
  std::vector<std::string> paths =
      config_files_of(request.adapter, ConfigKind::adapter, request.adapter_origin);
  paths.push_back(script.file);
  return paths;
}

Transcript run_script(const Script& script, const ScriptOptions& options) {
  const ConfigRequest request = config_request(script, options);
  Config config = load_config(request);
  add_hardware(script, config);

  Transcript heading{.file = script.file, .config = request.adapter, .user_space = script.user_space};
  for (const Override& change : request.overrides) heading.set.push_back(change.assignment);
  heading.what_if = std::any_of(all_modes().begin(), all_modes().end(),
                                [&](const ModeInfo& mode) { return was_given_hardware_for(config, mode); });
  return parse_transcript(run_in_child([&] {
    // Never destroyed: its threads are still blocked when the child exits.
    auto* interpreter =
        new Interpreter(script, config, heading, options.make_recorder ? options.make_recorder() : nullptr);
    return transcript_json(interpreter->run());
  }));
}

}  // namespace hcasim::script
