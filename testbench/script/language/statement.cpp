#include "testbench/script/language/statement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "host_driver/modes/table.hpp"
#include "host_driver/os/frames.hpp"

namespace hcasim::script {
namespace {

std::string full_usage(const VerbSpec& spec) {
  std::string usage(spec.usage);
  for (const FieldSpec& option : spec.options) usage += fmt::format(" [{}=]", option.name);
  return usage;
}

void check_space(const VerbSpec& spec, bool user_space, const Words& words) {
  if (spec.space == Space::user && !user_space) {
    words.fail(fmt::format("{} needs a process: put 'space user' before the first step", spec.name));
  }
  if (spec.space == Space::kernel && user_space) {
    words.fail(fmt::format("{} is for the kernel, and this script says 'space user'{}", spec.name,
                           spec.verb == Verb::buffer ? "; use mmap" : ""));
  }
}

void check_combination(const Step& step, bool user_space, const Words& words) {
  if (step[Field::at] && step[Field::address]) words.fail("give at= or address=, not both");
  if (step.verb == Verb::register_buffer && user_space && step[Field::address]) {
    words.fail("a process registers memory at its own address, so iova= is for the kernel");
  }
  if (step.verb != Verb::mode) return;
  const std::string_view why = find_mode(step.mode)->why_not(user_space);
  if (!why.empty())
    words.fail(fmt::format("{} does not work in {}: {}", step.mode,
                           user_space ? "user space" : "the kernel (see 'space user')", why));
}

}  // namespace

void StepReader::read(Words& words, Step step) {
  if (words.peek(1) != "=" && words.accept("expect")) {
    read_expectation(words, step);
  } else {
    std::string name;
    if (words.peek(1) == "=") {
      name = words.take("a name");
      words.accept("=");
    }
    try {
      read_action(words, name, step);
    } catch (const InputError&) {
      last_action_ = 0;
      if (!name.empty()) names_.define(name, {.length = max_buffer_size}, words.where());
      throw;
    }
  }
  if (step.acts()) last_action_ = script_.steps.size();
  script_.steps.push_back(std::move(step));
}

const VerbSpec& StepReader::read_verb(Words& words, bool named) const {
  std::string word = words.take("a verb");
  if (equal_ignoring_case(word, "peer")) word += " " + words.take("read or write");
  std::vector<std::string> known;
  for (const VerbSpec& spec : verb_specs()) known.emplace_back(spec.name);
  if (!named) known.insert(known.end(), {"expect", "repeat", "end", "set", "config", "space", "version"});
  const std::size_t chosen = choose("verb", word, known, words.where());
  if (chosen >= verb_specs().size()) words.fail(fmt::format("{} cannot be followed by '='", quote(word)));

  const VerbSpec& spec = verb_specs()[chosen];
  check_space(spec, script_.user_space, words);
  if (named && spec.makes == Kind::none)
    words.fail(fmt::format("{} makes nothing to name; write '{}'", spec.name, spec.usage));
  if (!named && spec.needs_a_name()) {
    words.fail(fmt::format("what {} makes needs a name; write '{}'", spec.name, spec.usage));
  }
  return spec;
}

void StepReader::read_action(Words& words, const std::string& name, Step& step) {
  const VerbSpec& spec = read_verb(words, !name.empty());
  step.verb = spec.verb;
  std::vector<Named> objects;
  try {
    for (const Kind kinds : spec.objects) objects.push_back(names_.take(words, kinds));
    while (spec.verb == Verb::unmap && objects.front().kind != Kind::fast_region && !words.done())
      objects.push_back(names_.take(words, Kind::fmr));
    for (const FieldSpec& value : spec.values) read_field(value, words, names_, step);
    read_options(spec, words, step);
  } catch (const InputError& error) {
    words.fail(fmt::format("{} (usage: {})", error.cause(), full_usage(spec)));
  }
  for (const Named& object : objects) step.objects.push_back(object.id);
  check_combination(step, script_.user_space, words);
  if (spec.verb == Verb::brk && !name.empty() && step.value(Field::size) == 0)
    words.fail("an empty heap is no buffer to name; write 'brk 0'");

  Named made{script_.steps.size(), spec.makes, length_of(step, objects, words)};
  if (std::none_of(objects.begin(), objects.end(),
                   [](const Named& object) { return object.kind == Kind::unknown; })) {
    count_work(step, made.length.value_or(0), words);
    if (spec.verb == Verb::slice) made.kind = objects.front().kind;
    if (spec.verb == Verb::map && objects.front().kind == Kind::pool) made.kind = Kind::pool_key;
  } else {
    made.kind = Kind::unknown;
  }
  if (made.kind == Kind::buffer) buffer_lengths_[made.id] = made.length.value_or(0);
  if (spec.verb == Verb::bind || spec.verb == Verb::peer_read || spec.verb == Verb::peer_write)
    step[Field::length] = made.length;
  if (!name.empty()) names_.define(name, made, words.where());
}

void StepReader::read_options(const VerbSpec& spec, Words& words, Step& step) const {
  std::vector<std::string> known;
  known.reserve(spec.options.size());
  for (const FieldSpec& option : spec.options) known.emplace_back(option.name);
  while (!words.done()) {
    if (known.empty() || words.peek(1) != "=")
      throw InputError(words.where(), words.take(""), known.empty() ? "the end of the line" : "OPTION=VALUE");
    const FieldSpec& option = spec.options[choose("option", words.take(""), known, words.where())];
    if (step[option.field]) words.fail(fmt::format("{}= is given twice", option.name));
    words.accept("=");
    read_field(option, words, names_, step);
  }
}

/// How many bytes the step is about.
std::optional<std::uint64_t> StepReader::length_of(const Step& step, std::span<const Named> objects,
                                                   const Words& words) const {
  if (step[Field::size] || objects.empty()) return step[Field::size];
  std::optional<std::uint64_t> whole = objects.back().length;
  if (step[Field::at]) {
    const auto found = buffer_lengths_.find(step.value(Field::at));
    whole = found != buffer_lengths_.end() ? found->second : max_buffer_size;
  }
  const std::uint64_t offset = step.value(Field::offset);
  if (step.verb == Verb::slice && offset + step.value(Field::length) > whole) {
    words.fail(fmt::format("the slice ends at byte {}, and the buffer has {}",
                           offset + step.value(Field::length), whole.value_or(0)));
  }
  if (step[Field::length]) return step[Field::length];
  if (step.verb != Verb::bind && step.verb != Verb::peer_read && step.verb != Verb::peer_write) return whole;

  if (!whole) words.fail("this key was made for no buffer, so give at=BUFFER or length=");
  if (offset >= *whole)
    words.fail(fmt::format("offset= is not inside the {} bytes, so give length= too", *whole));
  return *whole - offset;
}

void StepReader::count_work(const Step& step, std::uint64_t bytes, const Words& words) {
  constexpr std::uint64_t max_table_objects = 200'000;
  constexpr std::uint64_t objects_of_a_mode = 2000;
  switch (step.verb) {
    case Verb::fill:
    case Verb::peer_read:
    case Verb::peer_write:
    case Verb::expect_data:
      moved_bytes_ += bytes;
      break;
    case Verb::mmap:
    case Verb::mremap:
    case Verb::brk:
      // A fork copies a page table, of which even the smallest mapping may have a leaf to itself.
      forked_bytes_ += std::max(bytes, huge_page_size);
      registered_bytes_ += bytes;
      break;
    case Verb::fork:
      registered_bytes_ += forked_bytes_;
      break;
    case Verb::pool:
      table_objects_ += step.value(Field::count);
      break;
    case Verb::mode:
      table_objects_ += objects_of_a_mode;
      break;
    default:
      registered_bytes_ += bytes;
  }
  // Each total starts again, so that one excess is one mistake.
  if (moved_bytes_ > max_moved_bytes) {
    moved_bytes_ = 0;
    words.fail(
        fmt::format("a script may fill, transfer and compare at most {}", human_size(max_moved_bytes)));
  }
  if (registered_bytes_ > max_registered_bytes) {
    registered_bytes_ = 0;
    words.fail(
        fmt::format("a script may allocate, register and map at most {}", human_size(max_registered_bytes)));
  }
  if (table_objects_ > max_table_objects) {
    table_objects_ = 0;
    words.fail(fmt::format("a script may make at most {} pooled FMRs, and each mode counts as {}",
                           max_table_objects, objects_of_a_mode));
  }
}

}  // namespace hcasim::script
