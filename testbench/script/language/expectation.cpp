// How StepReader reads `expect`.

#include <fmt/core.h>

#include "base/text.hpp"
#include "testbench/script/language/measures.hpp"
#include "testbench/script/language/statement.hpp"

namespace hcasim::script {
namespace {

/// It may be left out, and is then `=`.
Relation read_relation(Words& words, bool ordered) {
  static const std::vector<std::string> signs{"=", "!=", "<", "<=", ">", ">="};
  if (words.accept("==") || words.peek().find_first_of("=<>!") != 0) return Relation::equal;
  return static_cast<Relation>(choose("comparison", words.take(""),
                                      std::span(signs).first(ordered ? signs.size() : 2), words.where()));
}

double read_amount(Words& words, const Measure& measure) {
  const std::string& word = words.take(fmt::format("a value for {}", measure.name));
  if (measure.dimension == Dimension::time) return static_cast<double>(parse_time(word, words.where()).ps);
  return static_cast<double>(measure.dimension == Dimension::size ? parse_bytes(word, words.where())
                                                                  : parse_number(word, words.where()));
}

}  // namespace

StepId StepReader::last_action(const Words& words) const {
  if (!last_action_) words.fail("this is about the step before it, and there is none");
  return *last_action_;
}

void StepReader::read_expectation(Words& words, Step& step) {
  Expectation& expectation = step.expectation;
  if (words.accept("status")) {
    step.verb = Verb::expect_status;
    expectation.since = last_action(words);
    expectation.relation = read_relation(words, false);
    expectation.status = all_statuses()[choose("status", words.take("a status, such as ok or ENOMEM"),
                                               all_statuses(), words.where())];
  } else if (words.accept("data")) {
    step.verb = Verb::expect_data;
    const Named& data = names_.take(words, any_data);
    step.objects = {data.id};
    expectation.relation = read_relation(words, false);
    read_field({"byte", Field::byte, ValueType::number, 0, 255}, words, names_, step);
    if (data.kind != Kind::unknown) count_work(step, data.length.value_or(0), words);
  } else if (words.accept("key")) {
    step.verb = Verb::expect_key;
    step.objects = {names_.take(words, any_key).id};
    expectation.relation = read_relation(words, false);
    step.objects.push_back(names_.take(words, any_key).id);
  } else {
    step.verb = Verb::expect_measure;
    read_measure(words, step);
  }
  words.finish();
}

void StepReader::read_measure(Words& words, Step& step) const {
  std::vector<std::string> known;
  for (const Measure& measure : all_measures()) known.emplace_back(measure.name);
  known.insert(known.end(), {"status", "data", "key"});
  const Measure& measure = all_measures()[choose(
      "thing to expect", words.take("status, data, key, elapsed or the name of a count"), known,
      words.where())];

  Expectation& expectation = step.expectation;
  expectation.measure = &measure;
  expectation.relation = read_relation(words, true);
  expectation.value = read_amount(words, measure);
  if (!words.accept("since")) {
    if (measure.source == Measure::Source::elapsed) expectation.since = last_action(words);
    return;
  }
  if (!measure.accumulates)
    words.fail(fmt::format("{} does not add up over time, so it takes no since=", measure.name));
  words.accept("=");
  if (words.accept("step")) {
    expectation.since = last_action(words);
  } else if (!words.accept("start")) {
    expectation.since = names_.take(words, Kind::mark).id;
  }
}

}  // namespace hcasim::script
