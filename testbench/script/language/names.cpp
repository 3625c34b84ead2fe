#include "testbench/script/language/names.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace hcasim::script {
namespace {

bool includes(Kind kinds, Kind kind) {
  return (static_cast<unsigned>(kinds) & static_cast<unsigned>(kind)) != 0;
}

std::string describe(Kind kinds) {
  static constexpr auto nouns = std::to_array<std::string_view>(
      {"a buffer", "what the peer has read", "a region", "an FMR", "a pool", "a fast region", "a window",
       "a mode", "a mark", "a key", "a key from a pool", "a request", "a child", "a child's buffer"});
  std::vector<std::string> named;
  for (std::size_t bit = 0; bit < nouns.size(); ++bit) {
    const auto kind = static_cast<Kind>(1U << bit);
    if (includes(kinds, kind) && (kind != Kind::pool_key || !includes(kinds, Kind::key)))
      named.emplace_back(nouns[bit]);
  }
  return join(named, " or ");
}

}  // namespace

void Names::define(std::string_view name, const Named& named, const Location& where) {
  constexpr std::size_t longest = 64;
  const std::string lowered = lower_case(name);
  if (lowered.size() > longest || lowered.find_first_of("0123456789") == 0 ||
      lowered.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw InputError(where, name,
                     "a name of up to 64 letters, digits and underscores that does not start with a digit");
  }
  if (lowered == "start" || lowered == "step")
    throw InputError(where, fmt::format("{} is a built-in mark; choose another name", quote(name)));
  names_[lowered] = named;
}

const Named& Names::take(Words& words, Kind kinds) const {
  const std::string& name = words.take("the name of " + describe(kinds));
  const auto found = names_.find(lower_case(name));
  if (found == names_.end()) {
    std::vector<std::string> fitting;
    for (const auto& [known, named] : names_) {
      if (includes(kinds, named.kind)) fitting.push_back(known);
    }
    if (fitting.empty())
      throw InputError(words.where(), name,
                       fmt::format("the name of {}, and no line above makes one", describe(kinds)));
    words.fail(unknown_name("name", name, fitting));
  }
  if (!includes(kinds, found->second.kind)) {
    words.fail(fmt::format("{} is {}, and this needs {}", quote(name), describe(found->second.kind),
                           describe(kinds)));
  }
  return found->second;
}

}  // namespace hcasim::script
