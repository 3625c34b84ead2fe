#pragma once

#include <string>

#include "bridges/descriptor.hpp"
#include "traces/temporary.hpp"

namespace hcasim::exec {

/// A listening socket in a new folder that only this user may enter.
class PrivateSocket {
 public:
  /// Throws InputError.
  PrivateSocket();

  int listener() const { return listener_.get(); }
  const std::string& folder() const { return folder_.path(); }
  std::string path() const { return folder_.path() + "/socket"; }

 private:
  PrivateFolder folder_;
  Descriptor listener_;
};

}  // namespace hcasim::exec
