#pragma once

#include "testbench/script/language/grammar.hpp"

namespace hcasim::script {

/// Turns statements into the steps of a script, and checks all that can be known without running them.
class StepReader {
 public:
  explicit StepReader(Script& script) : script_(script) {}

  /// Appends one step, or throws InputError.
  void read(Words& words, Step step);

 private:
  void read_action(Words& words, const std::string& name, Step& step);
  const VerbSpec& read_verb(Words& words, bool named) const;
  void read_options(const VerbSpec& spec, Words& words, Step& step) const;
  std::optional<std::uint64_t> length_of(const Step& step, std::span<const Named> objects,
                                         const Words& words) const;
  void count_work(const Step& step, std::uint64_t bytes, const Words& words);
  void read_expectation(Words& words, Step& step);
  void read_measure(Words& words, Step& step) const;
  StepId last_action(const Words& words) const;

  Script& script_;
  Names names_;
  std::map<StepId, std::uint64_t> buffer_lengths_;
  std::optional<StepId> last_action_;
  std::uint64_t moved_bytes_ = 0;
  std::uint64_t registered_bytes_ = 0;
  std::uint64_t forked_bytes_ = 0;  ///< What each fork counts as.
  std::uint64_t table_objects_ = 0;
};

}  // namespace hcasim::script
