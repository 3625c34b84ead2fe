#include "host_driver/modes/parts/own_fmrs.hpp"

namespace hcasim {
namespace {

void unmap_together(std::span<Fmr* const> fmrs) {
  invariant(Fmr::unmap(fmrs) == Errno::ok, "SYNC_TPT failed");
}

}  // namespace

ModeInfo fmr_mode() {
  return {
      .name = "fmr",
      .summary = "Maps an FMR by direct table writes, and waits for its unmap (SYNC_TPT) after each request",
      .not_in_user_space = needs_fmrs,
      .read_params = [](ParamReader& p) { read_fmr_count(p); },
      .create = [](const ModeSetup& setup) { return make_own_fmrs(setup, unmap_together); }};
}

}  // namespace hcasim
