#include "report/program_columns.hpp"

#include <algorithm>

#include "report/figures.hpp"
#include "report/node_figures.hpp"
#include "report/text_table.hpp"

namespace hcasim {

bool are_programs(std::span<const RunResult> results) {
  return std::none_of(results.begin(), results.end(),
                      [](const RunResult& result) { return result.ranks.empty(); });
}

std::vector<FigureColumn> program_columns(std::span<const RunResult> results) {
  using R = const RunResult&;
  std::vector<FigureColumn> columns;
  columns.reserve(time_parts.size());
  for (const TimePart& part : time_parts)
    columns.push_back(
        {std::string(part.name), [part](R r) { return program_time_cell(last_rank(r)->*part.us); }});
  if (results.front().ios == 0) {
    columns.insert(columns.end(),
                   {{"CPU", [](R r) { return human_time(r.cpu_us_per_io); }},
                    {"commands", [](R r) { return std::to_string(all_commands(r)); }},
                    {"MPT misses", [](R r) { return std::to_string(r.counter(Counter::mpt_misses)); }},
                    {"MTT misses", [](R r) { return std::to_string(r.counter(Counter::mtt_misses)); }}});
  } else {
    columns.insert(columns.end(), {{"CPU us/IO", [](R r) { return rounded_number(r.cpu_us_per_io); }},
                                   {"cmds/IO", [](R r) { return rounded_number(r.commands_per_io()); }},
                                   {"MPT miss/IO", [](R r) { return misses_cell(r, Counter::mpt_misses); }},
                                   {"MTT miss/IO", [](R r) { return misses_cell(r, Counter::mtt_misses); }}});
  }
  return columns;
}

}  // namespace hcasim
