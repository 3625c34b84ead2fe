#include "report/cache_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::string miss_count_cell(const RunResult& result, std::uint64_t misses) {
  return result.ios == 0 ? std::to_string(misses) : rounded_number(result.per_io(misses));
}

CurvePoint knee_in(const RunResult& result, const NamedCache& cache) {
  return knee_of(*cache.figures.curve, result.ios);
}

std::string sizing_sentence(const RunResult& result, const NamedCache& cache) {
  const CacheResult& figures = cache.figures;
  const CurvePoint knee = knee_in(result, cache);
  const std::string_view each = result.ios == 0 ? "in all" : "for each I/O";
  const std::string present =
      fmt::format("The {} cache misses {} times {} with its {} entries.", shown_cache(result, cache),
                  miss_count_cell(result, figures.misses), each, figures.entries);
  return fmt::format("{} Fully associative, it would miss {} times with {}, and gain little from more.",
                     present, miss_count_cell(result, knee.misses), knee.entries);
}

}  // namespace

std::string shown_cache(const RunResult& result, const NamedCache& cache) {
  return fmt::format("{} {}", result.ranks.empty() ? cache.side : "rank", cache.spec.meaning);
}

double misses_per_io(const RunResult& result, std::uint64_t misses) {
  return result.ios == 0 ? static_cast<double>(misses) : result.per_io(misses);
}

std::string misses_title(const RunResult& result) {
  return result.ios == 0 ? "Misses in all" : "Misses for each I/O";
}

FigureTable miss_causes_table(const RunResult& result) {
  FigureTable table{"l", {"cache", "entries", result.ios == 0 ? "misses" : "miss/IO", "payload", "rings"}};
  for (const MetricSpec& cause : miss_cause_specs()) table.headings.emplace_back(cause.name);
  table.headings.emplace_back(result.ios == 0 ? "miss us" : "miss us/IO");
  table.alignment.resize(table.headings.size(), 'r');
  for (const NamedCache& cache : caches_of(result)) {
    const CacheResult& figures = cache.figures;
    std::vector<std::string> row{shown_cache(result, cache), std::to_string(figures.entries)};
    for (const std::uint64_t misses : {figures.misses, figures.payload_misses, figures.ring_misses})
      row.push_back(miss_count_cell(result, misses));
    for (const std::uint64_t misses : figures.causes) row.push_back(miss_count_cell(result, misses));
    row.push_back(rounded_number(result.ios == 0 ? figures.miss_us : figures.miss_us_per_io));
    table.rows.push_back(std::move(row));
  }
  return table;
}

std::vector<CurvePoint> shown_points(const RunResult& result, const NamedCache& cache) {
  const std::uint64_t largest = 2 * std::max(cache.figures.entries, knee_in(result, cache).entries);
  std::vector<CurvePoint> points = *cache.figures.curve;
  std::erase_if(points, [&](const CurvePoint& point) { return point.entries > largest; });
  return points;
}

FigureTable curves_table(const RunResult& result) {
  const std::vector<NamedCache> caches = caches_of(result);
  FigureTable table{.alignment = std::string(caches.size() + 1, 'r'),
                    .headings = {"entries"},
                    .note = "* is the size that is configured, rounded down, and k the knee."};
  std::map<std::uint64_t, std::vector<std::string>> rows_by_entries;
  for (const NamedCache& cache : caches) {
    const std::size_t column = table.headings.size();
    table.headings.push_back(shown_cache(result, cache));
    const std::uint64_t knee = knee_in(result, cache).entries;
    for (const auto& [entries, misses] : shown_points(result, cache)) {
      const bool is_configured = entries <= cache.figures.entries && cache.figures.entries < 2 * entries;
      std::vector<std::string>& row = rows_by_entries[entries];
      row.resize(caches.size() + 1);
      row.front() = std::to_string(entries);
      row[column] = fmt::format("{}{}{}", is_configured ? "* " : "", entries == knee ? "k " : "",
                                miss_count_cell(result, misses));
    }
  }
  for (auto& [entries, row] : rows_by_entries) table.rows.push_back(std::move(row));
  return table;
}

std::vector<std::string> sizing_sentences(const RunResult& result) {
  std::vector<std::string> sentences;
  for (const NamedCache& cache : caches_of(result)) sentences.push_back(sizing_sentence(result, cache));
  return sentences;
}

}  // namespace hcasim
