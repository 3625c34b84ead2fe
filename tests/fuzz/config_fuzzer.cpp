// The input is a TOML file, in which a line that starts with "--set " is an override instead. It must be
// refused with an InputError, or give finite values that are taken again as they are printed.

#include <cmath>
#include <fstream>
#include <sstream>

#include "testbench/configure.hpp"
#include "traces/temporary.hpp"

namespace hcasim {
namespace {

ConfigRequest request_of(const std::string& bytes) {
  constexpr std::string_view option = "--set ";
  static const PrivateFolder folder("fuzz");
  const std::string path = folder.path() + "/own.toml";
  ConfigRequest request;
  (bytes.size() % 4 == 0 ? request.workload : request.adapter) = path;
  std::ofstream file(path, std::ios::binary);
  std::istringstream lines(bytes);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(option)) {
      request.overrides.push_back({line.substr(option.size()), {"--set"}});
    } else {
      file << line << (lines.eof() ? "" : "\n");
    }
  }
  return request;
}

void fuzz_config(const std::string& bytes) {
  std::optional<Config> config;
  try {
    config = load_config(request_of(bytes));
  } catch (const InputError&) {
    return;
  }
  for (const ParamSpec& spec : config->schema().specs()) {
    const std::string& text = config->text(spec.name);
    invariant(spec.validated(text, {}) == text, "a value changes when it is read again");
    invariant(!spec.dimension || std::isfinite(config->number(spec.name)), "a value is not finite");
  }
}

}  // namespace
}  // namespace hcasim

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hcasim::fuzz_config({data, data + size});
  return 0;
}
