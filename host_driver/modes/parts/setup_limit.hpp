#pragma once

#include <string>

#include "base/probe.hpp"

namespace hcasim {

/// The limit that a mode's set-up ran into. It explains the requests that fail for it much later.
class SetupLimit {
 public:
  explicit SetupLimit(Probe& probe) : probe_(probe) {}

  /// Call this when set-up has been refused something.
  void remember() { clause_ = probe_.last_limit(); }
  /// Call this when a request fails for want of it.
  void blame() const { probe_.note_limit(clause_); }

 private:
  Probe& probe_;
  std::string clause_;
};

}  // namespace hcasim
