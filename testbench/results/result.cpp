#include "testbench/results/result.hpp"

#include <fmt/core.h>

namespace hcasim {

void CacheResult::derive(std::uint64_t ios) {
  const auto share = [](double part, std::uint64_t whole) {
    return whole == 0 ? 0 : part / static_cast<double>(whole);
  };
  misses = payload_misses + ring_misses;
  misses_per_io = share(static_cast<double>(misses), ios);
  hit_rate = share(static_cast<double>(hits), hits + misses);
  miss_us_per_io = share(miss_us, ios);
}

std::uint64_t RunResult::command_count(const std::string& name) const {
  const auto found = commands.find(name);
  return found == commands.end() ? 0 : found->second.count;
}

double RunResult::commands_per_io() const {
  std::uint64_t total = 0;
  for (const auto& [name, command] : commands) total += command.count;
  return per_io(total);
}

std::optional<double> RunResult::hit_rate(Counter hits, Counter misses) const {
  const std::uint64_t lookups = counter(hits) + counter(misses);
  if (lookups == 0) return std::nullopt;
  return static_cast<double>(counter(hits)) / static_cast<double>(lookups);
}

std::string describe_resource(std::string_view name) {
  static const std::map<std::string_view, std::string_view> words{
      {"link", "the link"},
      {"arrivals", "the workload's own pace"},
      {"depth", "the number of I/Os in flight"},
      {"server_write_lock", "the server's serial write path"},
      {"cpu", "CPU"},
      {"firmware", "firmware processor"},
      {"copy_lock", "copying, which a connection does on one core at a time"},
      {"tpt", "TPT"},
      {"table_memory", "DDR"},
      {"send_engine", "send engine"},
      {"receive_engine", "receive engine"},
      {"shared_engines", "processing engines"},
      {"key_unit", "bind unit"},
      {"send_queue", "send queue, held by fences and key changes"}};
  const auto in_words = [&](std::string_view key) { return words.contains(key) ? words.at(key) : key; };
  const std::size_t split = name.find('_');
  if (words.contains(name) || split == std::string_view::npos) return std::string(in_words(name));
  return fmt::format("the {}'s {}", name.substr(0, split), in_words(name.substr(split + 1)));
}

}  // namespace hcasim
