#pragma once

#include <string>

#include "studies/sweep/manifest.hpp"

// A sweep as its manifest tells it. Today's defaults have no say in it, and its input files are not needed.

namespace hcasim {

/// Its grid, modes, parameters and description, with no points yet. Throws InputError if the manifest at
/// `where` makes no sense.
SweepResult stored_outline(const SweepManifest& stored, const Location& where);

/// One thing in which `wanted` asks for another sweep than `stored`; empty if it asks for the same. Another
/// build, and values that both left at their defaults, make no difference.
std::string difference_in_request(const SweepManifest& stored, const SweepManifest& wanted);

/// A manifest without a description does not say which values were defaults. This names one difference that
/// is likelier to be another workload than a changed default; it is empty if there is none.
std::string doubt_about_request(const SweepManifest& stored, const SweepPlan& plan,
                                const SweepManifest& wanted);

}  // namespace hcasim
