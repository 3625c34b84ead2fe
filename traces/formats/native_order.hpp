#pragma once

#include <cstddef>
#include <string_view>

#include "traces/reading/sink.hpp"

// The times of a native trace, and how far they are from being in order.

namespace hcasim::traces {

/// `previous` is the time of the line before, which "+3ms" counts from. Throws BadRecord.
Stamp read_native_time(std::string_view word, Stamp previous);

/// Goes through the file's times. Returns how many events must be read before the first is handed out, for
/// all to come in time order; 0 if the usual window is enough.
std::size_t records_to_sort(Sink& sink);

}  // namespace hcasim::traces
