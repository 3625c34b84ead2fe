// Any bytes must be refused with an InputError that names the file, or give steps that the interpreter can
// trust.

#include <algorithm>

#include "base/text_file.hpp"
#include "testbench/script/language/parser.hpp"

namespace hcasim::script {
namespace {

void check_step(const Script& script, StepId id) {
  const Step& step = script.steps[id];
  const auto made_earlier = [&](StepId object) { return object < id && script.steps[object].acts(); };
  invariant(step.line > 0 && step.pass <= step.passes, "a step has no place");
  invariant(std::all_of(step.objects.begin(), step.objects.end(), made_earlier),
            "a step uses what nothing made");
  invariant(!step[Field::at] || made_earlier(step.value(Field::at)), "at= names what nothing made");
  invariant(step.expectation.since <= id, "an expectation counts from the future");
  invariant(step.verb != Verb::expect_status || made_earlier(step.expectation.since), "a status has no step");
  for (const Field field : {Field::size, Field::offset, Field::length})
    invariant(step.value(field) <= max_buffer_size, "a size is past the limit");
  if (step.verb == Verb::peer_read || step.verb == Verb::peer_write)
    invariant(step.value(Field::length) > 0, "an access has no length");
}

void fuzz_script(const std::string& bytes) {
  Script script;
  try {
    script = parse_script(decode_text(bytes), "fuzz");
  } catch (const InputError& error) {
    invariant(error.where().file == "fuzz", "a mistake does not name its file");
    return;
  }
  invariant(!script.steps.empty() && script.steps.size() <= max_steps, "the number of steps is wrong");
  for (StepId id = 0; id < script.steps.size(); ++id) check_step(script, id);
}

}  // namespace
}  // namespace hcasim::script

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hcasim::script::fuzz_script({data, data + size});
  return 0;
}
