#include "tests/support/scratch.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "tests/support/paths.hpp"

namespace hcasim::test {

Scratch::Scratch() : root_(std::filesystem::temp_directory_path() / "hcasim-test-XXXXXX") {
  if (::mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

bool Scratch::exists(const std::string& name) const { return std::filesystem::exists(path(name)); }

Finished Scratch::run(const std::string& command) const {
  ::setenv("SOURCE", source_path(".").c_str(), 1);
  ::setenv("BUILD", build_path(".").c_str(), 1);
  ::setenv("SCRATCH", root_.c_str(), 1);
  const std::string script = fmt::format(
      "cd \"$SCRATCH\" && PATH=\"$BUILD/bin:$PATH\" && {{ {}\n}} </dev/null >.stdout 2>.stderr", command);
  const int status = std::system(script.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".stdout"), read(".stderr")};
}

}  // namespace hcasim::test
