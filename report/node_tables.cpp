#include "report/node_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/findings.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// Past this many nodes or ranks, a table has only some of them.
constexpr std::size_t most_listed = 16;

std::vector<std::string> served_node_row(const std::string& name, const NodeResult& node) {
  const RunResult figures = figures_of(node);
  return {name,
          std::to_string(node.ios),
          rounded_number(node.throughput_mb_s),
          node.is_server() ? "-" : rounded_number(node.latency_us_mean),
          node.ios == 0 ? "-" : rounded_number(node.cpu_us_per_io),
          rounded_number(figures.commands_per_io()),
          misses_cell(figures, Counter::mpt_misses),
          misses_cell(figures, Counter::mtt_misses),
          busiest_resource(node)};
}

/// In totals, since a rank's collectives are no I/Os.
std::vector<std::string> rank_node_row(const std::string& name, const NodeResult& node) {
  return {name,
          std::to_string(node.ios),
          std::to_string(all_commands(figures_of(node))),
          std::to_string(node.counter(Counter::mpt_misses)),
          std::to_string(node.counter(Counter::mtt_misses)),
          human_size(node.pinned_bytes_max),
          busiest_resource(node)};
}

/// The lowest, the median and the highest of the nodes by some figure, each with a word for that.
struct Spectrum {
  double (*figure)(const NodeResult&) = nullptr;
  std::array<std::string_view, 3> words;
};

Spectrum spectrum_for(const RunResult& result) {
  if (result.ranks.empty())
    return {[](const NodeResult& node) { return node.throughput_mb_s; }, {"slowest", "median", "fastest"}};
  return {[](const NodeResult& node) { return static_cast<double>(node.counter(Counter::wqes)); },
          {"fewest WQEs", "median", "most WQEs"}};
}

RankResult mean_rank(std::span<const RankResult> ranks) {
  const auto count = static_cast<double>(ranks.size());
  RankResult mean;
  for (const RankResult& rank : ranks) {
    mean.run_us += rank.run_us / count;
    for (const TimePart& part : time_parts) mean.*part.us += rank.*part.us / count;
  }
  return mean;
}

}  // namespace

FigureTable server_work_table(std::span<const NamedResult> results) {
  FigureTable table{
      "lrrrrrl",
      {"clients' mode", "footprint", "CPU us/IO", "cmds/IO", "MPT miss/IO", "MTT miss/IO", "busiest"}};
  for (const auto& [name, result] : results) {
    const NodeResult* server = server_of(result);
    if (server == nullptr) continue;
    const RunResult figures = figures_of(*server);
    table.rows.push_back({name, human_size(server->footprint_bytes), rounded_number(server->cpu_us_per_io),
                          rounded_number(figures.commands_per_io()),
                          misses_cell(figures, Counter::mpt_misses),
                          misses_cell(figures, Counter::mtt_misses), busiest_resource(*server)});
  }
  return table;
}

FigureTable server_exposure_table(std::span<const NamedResult> results) {
  std::vector<RunResult> servers;
  for (const auto& [name, result] : results) {
    if (const NodeResult* server = server_of(result)) servers.emplace_back(figures_of(*server)).mode = name;
  }
  const std::vector<ExposureColumn> columns = exposure_columns(servers);
  FigureTable table{"l" + std::string(columns.size(), 'r'), {"clients' mode"}};
  for (const ExposureColumn& column : columns) table.headings.emplace_back(column.heading);
  for (const RunResult& server : servers) {
    std::vector<std::string>& row = table.rows.emplace_back(1, server.mode);
    for (const ExposureColumn& column : columns) row.push_back(column.cell(server));
  }
  return table;
}

FigureTable nodes_table(const RunResult& result) {
  const bool of_ranks = !result.ranks.empty();
  const auto row_of = of_ranks ? rank_node_row : served_node_row;
  FigureTable table{
      "lrrrrrrrl",
      {"node", "I/Os", "MB/s", "mean us", "CPU us/IO", "cmds/IO", "MPT miss/IO", "MTT miss/IO", "busiest"}};
  if (of_ranks)
    table = {"lrrrrrl", {"node", "I/Os", "commands", "MPT misses", "MTT misses", "pinned", "busiest"}};

  std::vector<const NodeResult*> nodes;
  for (const NodeResult& node : result.nodes) {
    if (!node.is_server()) nodes.push_back(&node);
  }
  if (nodes.size() <= most_listed) {
    for (const NodeResult* node : nodes) table.rows.push_back(row_of(node->name, *node));
  } else {
    const Spectrum spectrum = spectrum_for(result);
    std::stable_sort(nodes.begin(), nodes.end(), [&](const NodeResult* a, const NodeResult* b) {
      return spectrum.figure(*a) < spectrum.figure(*b);
    });
    const std::array chosen{nodes.front(), nodes[nodes.size() / 2], nodes.back()};
    for (std::size_t i = 0; i < chosen.size(); ++i)
      table.rows.push_back(row_of(fmt::format("{} ({})", chosen[i]->name, spectrum.words[i]), *chosen[i]));
    table.note = fmt::format("--json has all {} nodes.", result.nodes.size());
  }
  if (const NodeResult* server = server_of(result)) table.rows.push_back(row_of(server->name, *server));
  return table;
}

std::vector<ShownRank> shown_ranks(const RunResult& result) {
  const std::vector<RankResult>& ranks = result.ranks;
  std::vector<ShownRank> shown;
  if (ranks.size() <= most_listed) {
    for (const RankResult& rank : ranks) shown.push_back({std::to_string(rank.rank), rank});
    return shown;
  }
  const auto add = [&](const RankResult& rank, const std::string& why) {
    shown.push_back({fmt::format("{} ({})", rank.rank, why), rank});
  };
  const auto by = [](double RankResult::* us) {
    return [us](const RankResult& a, const RankResult& b) { return a.*us < b.*us; };
  };
  add(*std::max_element(ranks.begin(), ranks.end(), by(&RankResult::run_us)), "last to end");
  add(*std::min_element(ranks.begin(), ranks.end(), by(&RankResult::run_us)), "first to end");
  for (const TimePart& part : time_parts) {
    const RankResult& most = *std::max_element(ranks.begin(), ranks.end(), by(part.us));
    if (most.*part.us > 0) add(most, fmt::format("most {}", part.name));
  }
  shown.push_back({"mean", mean_rank(ranks)});
  return shown;
}

FigureTable ranks_table(const RunResult& result) {
  FigureTable table{"lrrrrrrl", {"rank", "run time"}};
  for (const TimePart& part : time_parts) table.headings.emplace_back(part.name);
  table.headings.insert(table.headings.end(), {"I/Os", "collectives", "node"});
  for (const auto& [name, rank] : shown_ranks(result)) {
    std::vector<std::string> row{name, program_time_cell(rank.run_us)};
    for (const TimePart& part : time_parts) row.push_back(program_time_cell(rank.*part.us));
    const bool is_mean = rank.node.empty();
    if (!is_mean)
      row.insert(row.end(), {std::to_string(rank.ios), std::to_string(rank.collectives), rank.node});
    row.resize(table.headings.size());
    table.rows.push_back(std::move(row));
  }
  if (result.ranks.size() > most_listed)
    table.note = fmt::format("--json has all {} ranks.", result.ranks.size());
  return table;
}

std::string fairness_sentence(const RunResult& result) {
  if (!result.fairness) return {};
  return fmt::format("Fairness is {} (Jain's index; 1 is even), and each client gets {} MB/s.",
                     fairness_cell(result), client_rates_cell(result));
}

}  // namespace hcasim
