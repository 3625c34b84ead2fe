#pragma once

#include <string>
#include <string_view>

namespace hcasim::test {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

/// A temporary folder for one test.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name) const { return root_ + "/" + name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view bytes) const;
  std::string read(const std::string& name) const;
  bool exists(const std::string& name) const;

  /// Runs a shell command in the folder, with the built `hcasim` on PATH and $SOURCE naming the checkout.
  Finished run(const std::string& command) const;

 private:
  std::string root_;
};

}  // namespace hcasim::test
