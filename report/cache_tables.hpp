#pragma once

#include "report/node_tables.hpp"
#include "studies/cache_curves.hpp"

// What the terminal and the page say of the caches. Figures are for each I/O, or in all if there was none.

namespace hcasim {

/// "server MTT". Ranks are not called clients.
std::string shown_cache(const RunResult& result, const NamedCache& cache);
double misses_per_io(const RunResult& result, std::uint64_t misses);
/// "Misses for each I/O".
std::string misses_title(const RunResult& result);

/// A row for each cache: its misses by traffic and by cause, and their time.
FigureTable miss_causes_table(const RunResult& result);

// These need a result with curves.

/// The points up to the larger of the cache's size and its knee, and one more.
std::vector<CurvePoint> shown_points(const RunResult& result, const NamedCache& cache);
/// A row for each size, and a column for each cache.
FigureTable curves_table(const RunResult& result);
/// For each cache, what another size would gain.
std::vector<std::string> sizing_sentences(const RunResult& result);

}  // namespace hcasim
