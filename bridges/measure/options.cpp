#include "bridges/measure/options.hpp"

#include <getopt.h>

#include <charconv>
#include <map>
#include <sstream>

#include "bridges/measure/trouble.hpp"

namespace hcasim::measure {
namespace {

struct Bounds {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

std::uint64_t parse_number(const std::string& option, const std::string& text, Bounds bounds) {
  static const std::map<std::string, int> shifts{{"", 0}, {"B", 0}, {"KiB", 10}, {"MiB", 20}, {"GiB", 30}};
  std::uint64_t number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = shifts.find(rest);
  if (error != std::errc{} || unit == shifts.end() || number > bounds.most >> unit->second ||
      number << unit->second < bounds.least) {
    throw UsageError("--" + option + ": found '" + text + "', expected a whole number from " +
                     std::to_string(bounds.least) + " to " + std::to_string(bounds.most) +
                     "; a size may end in KiB, MiB or GiB");
  }
  return number << unit->second;
}

std::vector<std::uint64_t> parse_list(const std::string& option, const std::string& text, Bounds bounds) {
  std::vector<std::uint64_t> numbers;
  std::istringstream items(text + ",");
  for (std::string item; std::getline(items, item, ',');)
    numbers.push_back(parse_number(option, item, bounds));
  return numbers;
}

// The bounds are those of a measurement table.
void take(Options& options, const std::string& name, const std::string& value) {
  if (name == "device") options.device = value;
  if (name == "csv") options.csv = value;
  if (name == "serve") options.serve = true;
  if (name == "peer") options.peer = value;
  if (name == "tcp-port") options.tcp_port = parse_number(name, value, {1, 65535});
  if (name == "port") options.port = parse_number(name, value, {1, 255});
  if (name == "gid-index") options.gid_index = parse_number(name, value, {0, 255});
  if (name == "size") options.sizes = parse_list(name, value, {1, 256ULL << 20});
  if (name == "qps") options.qps = parse_list(name, value, {1, 8192});
  if (name == "footprint") options.footprints = parse_list(name, value, {4096, 256ULL << 30});
  if (name == "config") options.config = value;
  if (name == "help") options.help = true;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  std::vector<option> known{{"help", no_argument, nullptr, 0}};
  for (const OptionText& text : option_texts)
    known.push_back({text.name, *text.value != '\0' ? required_argument : no_argument, nullptr, 0});
  known.emplace_back();

  Options options;
  for (int index = 0, found = 0; (found = ::getopt_long(argc, argv, "", known.data(), &index)) != -1;) {
    if (found != 0) throw UsageError("see --help");
    take(options, known[index].name, optarg != nullptr ? optarg : "");
  }
  options.experiments.assign(argv + optind, argv + argc);
  if (options.serve && !(options.peer.empty() && options.csv.empty() && options.experiments.empty()))
    throw UsageError(
        "--serve takes no --peer, --csv or experiment: the other end chooses, and writes the table");
  return options;
}

std::string size_text(std::uint64_t bytes) {
  for (const char* unit : {"B", "KiB", "MiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) return std::to_string(bytes) + unit;
    bytes /= 1024;
  }
  return std::to_string(bytes) + "GiB";
}

}  // namespace hcasim::measure
