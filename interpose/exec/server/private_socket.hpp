#pragma once

#include <string>

#include "interpose/exec/message.hpp"

namespace hcasim::exec {

/// A listening socket in a new folder that only this user may enter.
class PrivateSocket {
 public:
  /// Throws InputError.
  PrivateSocket();
  PrivateSocket(const PrivateSocket&) = delete;
  PrivateSocket& operator=(const PrivateSocket&) = delete;
  ~PrivateSocket() { remove(); }

  int listener() const { return listener_.get(); }
  std::string path() const { return folder_ + "/socket"; }

 private:
  void remove() const;

  std::string folder_;
  Descriptor listener_;
};

}  // namespace hcasim::exec
