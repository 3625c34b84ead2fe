#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hcasim::measure {

struct OptionText {
  const char* name;
  const char* value;  ///< Empty for a switch.
  const char* help;
};

/// `hcasim measure` declares these too, and hands its words on.
inline constexpr std::array option_texts{
    OptionText{"device", "NAME", "The device, as ibv_devices names it; by default the only one"},
    OptionText{"csv", "FILE", "The measurement table to write"},
    OptionText{"serve", "", "Be the far end for one other measure, and write nothing"},
    OptionText{"peer", "HOST", "Where measure --serve runs; by default both ends are on this device"},
    OptionText{"tcp-port", "N", "The TCP port on which the two meet; 18520 by default"},
    OptionText{"port", "N", "The device's port; by default the first that is active"},
    OptionText{"gid-index", "N", "On Ethernet, the GID to use; by default the last IPv4 address"},
    OptionText{"size", "SIZE,...", "Sizes of regions and messages, in place of each experiment's own"},
    OptionText{"qps", "N,...", "QPs of the rate experiments; 1,16,256 by default"},
    OptionText{"footprint", "SIZE,...", "Memory that they reach at random; 1MiB,16MiB,256MiB by default"},
    OptionText{"config", "NAME", "The config that the rows name; by default the one nearest to the card"},
};

struct Options {
  std::vector<std::string> experiments;  ///< All if empty.
  std::string device;
  std::string csv;
  bool serve = false;
  std::string peer;
  std::uint16_t tcp_port = 18520;
  std::optional<std::uint8_t> port;
  std::optional<int> gid_index;
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint64_t> qps{1, 16, 256};
  std::vector<std::uint64_t> footprints{1 << 20, 16 << 20, 256 << 20};
  std::string config;
  bool help = false;
};

/// Throws UsageError.
Options parse_options(int argc, char** argv);
/// Such as "4KiB".
std::string size_text(std::uint64_t bytes);

}  // namespace hcasim::measure
