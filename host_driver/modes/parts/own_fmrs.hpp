#pragma once

#include <memory>
#include <span>

#include "host_driver/modes/table.hpp"
#include "host_driver/verbs/fmr.hpp"

namespace hcasim {

std::uint32_t read_fmr_count(ParamReader& p);

/// The pages that each FMR of a mode is sized for.
std::uint32_t pages_per_fmr(const ModeSetup& setup);

/// Ends the keys of one request's FMRs, and leaves them fit to be mapped again.
using FmrTeardown = void (*)(std::span<Fmr* const>);

/// A client's own FMRs, used in rotation: one is mapped for each run of a request, and torn down at its end.
/// If the card has no FMRs, requests fall back to reg_phys_mr.
std::unique_ptr<Mode> make_own_fmrs(const ModeSetup& setup, FmrTeardown teardown);

}  // namespace hcasim
