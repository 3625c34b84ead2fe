#include "studies/sweep/identity.hpp"

#include <fmt/core.h>

#include <boost/crc.hpp>
#include <fstream>
#include <sstream>

#include "base/text.hpp"
#include "base/version.hpp"

namespace hcasim {
namespace {

/// Whoever changes the model and rebuilds it keeps the version number, so the program's bytes count too.
std::string program_digest() {
  std::ostringstream bytes;
  bytes << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
  return short_digest(bytes.view());
}

}  // namespace

std::string short_digest(std::string_view bytes) {
  constexpr std::uint64_t ones = ~std::uint64_t{0};
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ones, ones, true, true> crc;  // CRC-64/XZ
  crc.process_bytes(bytes.data(), bytes.size());
  return fmt::format("{:016x}", crc.checksum());
}

SweepIdentity identity_of(const SweepPlan& plan) {
  const ComparisonRequest& request = plan.request();
  SweepIdentity identity{{"--config", join(request.configs, ",")},
                         {"--modes", join(plan.modes(), ",")},
                         {"--verify", request.verify ? "on" : "off"},
                         {"build", program_digest()},
                         {"version", std::string(version())}};
  std::vector<std::string> axes;
  for (const SweepAxis& axis : plan.axes()) axes.push_back(axis.key + "=" + join(axis.values, ","));
  identity["--vary"] = join(axes, " ");
  if (const std::optional<RecordedWorkload>& cut = plan.reference().trace; cut && request.trace)
    identity["trace"] = fmt::format("{} I/Os, hash {:016x}", cut->summary.ios(), request.trace->summary.hash);
  for (const NamedConfig& named : plan.reference().configs) {
    for (const ParamSpec& spec : named.config.schema().specs())
      identity[fmt::format("{} on {}", spec.name, named.name)] = named.config.text(spec.name);
  }
  return identity;
}

}  // namespace hcasim
