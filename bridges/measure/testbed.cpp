#include "bridges/measure/testbed.hpp"

#include <sys/utsname.h>

#include <fstream>
#include <map>
#include <sstream>

namespace hcasim::measure {
namespace {

/// Any card that is not listed is nearest to the latest.
std::string nearest_config(const ibv_device_attr& card) {
  constexpr std::uint32_t chelsio = 0x1425;
  static const std::map<std::uint32_t, std::string> by_part{
      {23108, "tavor"}, {25208, "tavor"},    {25218, "arbel"},   {24204, "sinai"},
      {25204, "sinai"}, {4099, "connectx3"}, {4103, "connectx3"}};
  if (card.vendor_id == chelsio) return "chelsio_t3";
  const auto found = by_part.find(card.vendor_part_id);
  return found != by_part.end() ? found->second : "connectx5";
}

/// After line coding. Nothing on Ethernet, where these codes only come near the real rate.
std::optional<double> link_gigabits(const ibv_port_attr& port) {
  static const std::map<int, int> lanes{{1, 1}, {2, 4}, {4, 8}, {8, 12}, {16, 2}};
  static const std::map<int, double> lane_rates{{1, 2},      {2, 4},   {4, 8},   {8, 10},
                                                {16, 13.64}, {32, 25}, {64, 50}, {128, 100}};
  if (port.link_layer == IBV_LINK_LAYER_ETHERNET || !lanes.contains(port.active_width) ||
      !lane_rates.contains(port.active_speed))
    return std::nullopt;
  return lanes.at(port.active_width) * lane_rates.at(port.active_speed);
}

std::string processor_name(const utsname& host) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return host.machine;
}

}  // namespace

Testbed::Testbed(const Device& device, const Options& options)
    : config(options.config.empty() ? nearest_config(device.attributes()) : options.config) {
  const ibv_device_attr& card = device.attributes();
  utsname host{};
  ::uname(&host);
  std::ostringstream text;
  text << "measured on " << ibv_get_device_name(device.context()->device) << " (vendor " << std::hex
       << std::showbase << card.vendor_id << std::dec << " part " << card.vendor_part_id << "); firmware "
       << (*card.fw_ver != '\0' ? card.fw_ver : "unknown") << "; " << host.sysname << ' ' << host.release
       << "; " << processor_name(host) << "; "
       << (options.peer.empty() ? "in loopback" : "against " + options.peer);
  source = text.str();

  // Since 2.6.21 Linux writes the MTTs of these cards with the CPU.
  if (config == "tavor" || config == "arbel" || config == "sinai")
    settings.emplace_back("driver.mtt_writes=direct");
  if (const std::optional<double> gigabits = link_gigabits(device.port())) {
    std::ostringstream rate;
    rate << "link.rate=" << *gigabits << "Gbit/s";
    settings.push_back(rate.str());
  }
}

}  // namespace hcasim::measure
