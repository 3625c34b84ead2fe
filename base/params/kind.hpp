#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace hcasim {

/// What a parameter stands for, which decides what studies do with it.
enum class ParamKind : std::uint8_t {
  cost,      ///< More of it takes longer: a time, or bytes of overhead.
  rate,      ///< More of it is faster.
  size,      ///< How much or how many the system has.
  share,     ///< A fraction.
  choice,    ///< One of several things that have no order: a policy, a code or a name.
  workload,  ///< What is asked of the system, and no property of it.
  setting,   ///< How the simulation is run. No finding depends on it.
};

constexpr std::string_view name_of(ParamKind kind) {
  constexpr std::array names{"cost", "rate", "size", "share", "choice", "workload", "setting"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace hcasim
