#include "bridges/account.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/quantity.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// A row for each name, with three columns for each device. Nothing if there are no names.
void add_section(TextTable& table, const std::string& title, std::span<const DeviceAccount> devices,
                 Tallies DeviceAccount::* section) {
  std::set<std::string_view> names;
  std::vector<std::string> heading{title};
  for (const DeviceAccount& device : devices) {
    for (const auto& [name, tally] : device.*section) names.insert(name);
    heading.insert(heading.end(), {fmt::format("on {}", device.name), "mean", "total"});
  }
  if (names.empty()) return;
  table.add(std::vector<std::string>(heading.size()));
  table.add(heading);
  for (const std::string_view name : names) {
    std::vector<std::string> row{fmt::format("  {}", name)};
    for (const DeviceAccount& device : devices) {
      const auto found = (device.*section).find(name);
      if (found == (device.*section).end()) {
        row.insert(row.end(), {"0", "-", "-"});
        continue;
      }
      const auto [count, total] = found->second;
      row.insert(row.end(),
                 {std::to_string(count), human_time((total / count).us()), human_time(total.us())});
    }
    table.add(std::move(row));
  }
}

std::string device_remarks(const Account& account) {
  Time first_post = Time::never();
  for (const DeviceAccount& device : account.devices) first_post = std::min(first_post, device.first_post);
  std::string text;
  for (const DeviceAccount& device : account.devices) {
    if (device.bytes_written != 0) {
      const Time span = device.last_write - first_post;
      text += fmt::format("{} delivered {} bytes in the {} after the run's first send: {} MB/s.\n",
                          device.name, device.bytes_written, human_time(span.us()),
                          rounded_number(static_cast<double>(device.bytes_written) / span.us()));
    }
    if (device.polling != Time{})
      text += fmt::format("{} had its CQs polled in vain for {}.\n", device.name,
                          human_time(device.polling.us()));
    if (device.failed_completions != 0)
      text += fmt::format("{} had work requests that failed: {}.\n", device.name, device.failed_completions);
  }
  return text;
}

}  // namespace

std::string_view work_name(WqeOpcode opcode) {
  using enum WqeOpcode;
  if (opcode == rdma_write || opcode == rdma_write_immediate) return "RDMA write";
  if (opcode == rdma_read) return "RDMA read";
  if (is_atomic(opcode)) return "atomic";
  return opcode == bind ? "bind" : "send";
}

std::string account_text(const Account& account) {
  constexpr std::size_t devices_side_by_side = 3;
  std::string text = fmt::format("\nhcasim {}: {} of simulated time\n", account.subcommand,
                                 human_time(account.elapsed.us()));
  for (std::size_t first = 0; first < account.devices.size(); first += devices_side_by_side) {
    const auto devices = std::span(account.devices)
                             .subspan(first, std::min(devices_side_by_side, account.devices.size() - first));
    TextTable table("l" + std::string(3 * devices.size(), 'r'));
    add_section(table, "Verb", devices, &DeviceAccount::verbs);
    add_section(table, "Firmware command", devices, &DeviceAccount::commands);
    add_section(table, fmt::format("{} (overlapping)", account.work_heading), devices, &DeviceAccount::work);
    text += table.text();
  }
  text += "\n";
  text += device_remarks(account);
  for (const std::string& note : account.notes) text += wrapped(note) + "\n";
  return text;
}

}  // namespace hcasim
