#include "host_driver/modes/parts/own_fmrs.hpp"

namespace hcasim {
namespace {

void reinstall_each(std::span<Fmr* const> fmrs) {
  for (Fmr* fmr : fmrs) invariant(fmr->reinstall() == Errno::ok, "an FMR could not be installed again");
}

}  // namespace

ModeInfo fmr_hw2sw_mode() {
  return {.name = "fmr_hw2sw",
          .summary = "Maps an FMR, and tears it down by HW2SW_MPT and a new blank FMR instead of SYNC_TPT",
          .not_in_user_space = needs_fmrs,
          .create = [](const ModeSetup& setup) { return make_own_fmrs(setup, reinstall_each); }};
}

}  // namespace hcasim
