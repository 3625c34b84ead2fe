#include "host_driver/modes/table.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace hcasim {

// Each is defined in the file of its name.
ModeInfo reg_phys_mr_mode(), reg_direct_mode(), fmr_mode(), fmr_pool_mode(), fmr_hw2sw_mode(), frwr_mode(),
    mw_mode(), mw_async_mode(), mw_prebound_mode(), all_physical_mode(), bounce_mode(), reg_mr_mode(),
    pin_cache_mode(), pin_all_mode(), odp_mode();

namespace {

std::vector<ModeInfo>& mode_table() {
  static std::vector<ModeInfo> table{
      reg_phys_mr_mode(), reg_direct_mode(), fmr_mode(),       fmr_pool_mode(),    fmr_hw2sw_mode(),
      frwr_mode(),        mw_mode(),         mw_async_mode(),  mw_prebound_mode(), all_physical_mode(),
      bounce_mode(),      reg_mr_mode(),     pin_cache_mode(), pin_all_mode(),     odp_mode(),
  };
  return table;
}

}  // namespace

std::span<const ModeInfo> all_modes() { return mode_table(); }

const ModeInfo* find_mode(std::string_view name) {
  const auto modes = all_modes();
  const auto found =
      std::find_if(modes.begin(), modes.end(), [&](const ModeInfo& mode) { return mode.name == name; });
  return found == modes.end() ? nullptr : &*found;
}

void register_mode(ModeInfo mode) {
  invariant(!mode.name.empty() && mode.create != nullptr, "a mode needs a name and a factory");
  invariant(find_mode(mode.name) == nullptr, "two modes have the same name");
  mode_table().push_back(std::move(mode));
}

void read_mode_params(ParamReader& p) {
  for (const ModeInfo& mode : all_modes()) {
    if (mode.read_params != nullptr) mode.read_params(p);
  }
}

}  // namespace hcasim
