#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "studies/sweep/plan.hpp"

namespace hcasim {

/// Everything that a sweep's results depend on, by a name that a message can use: the program, the grid, the
/// modes, the trace's events and every parameter as resolved.
using SweepIdentity = std::map<std::string, std::string>;

SweepIdentity identity_of(const SweepPlan& plan);
/// The keys whose values come from the command line or from the user's own files.
std::set<std::string> given_keys(const SweepPlan& plan);

std::string parameter_key(std::string_view parameter, std::string_view config);
/// "none" if there is no such key.
std::string entry_of(const SweepIdentity& identity, const std::string& key);
/// "hcasim 0.2.0, build 0123456789abcdef".
std::string maker_of(const SweepIdentity& identity);
/// "KEY was 'a' and is now 'b'", for the first of the keys whose values differ. Empty if none do.
std::string first_difference(const SweepIdentity& before, const SweepIdentity& now,
                             const std::vector<std::string>& keys);

/// Sixteen hex digits, the same on every machine. It guards against accidents, not forgery.
std::string short_digest(std::string_view bytes);

}  // namespace hcasim
