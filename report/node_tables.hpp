#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/node_figures.hpp"

// The tables of servers, nodes and ranks, for the terminal and the page alike.

namespace hcasim {

/// A table before it is laid out. Its first column names the rows.
struct FigureTable {
  std::string alignment;  ///< An l or an r for each column.
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
  std::string note;  ///< Says what was left out, if anything was.
};

/// A result, and the name of its row.
struct NamedResult {
  std::string name;
  const RunResult& result;
};

/// A row for each result that has a server: its footprint and its work for each I/O,
FigureTable server_work_table(std::span<const NamedResult> results);
/// and what it costs up front and leaves exposed.
FigureTable server_exposure_table(std::span<const NamedResult> results);

/// A row for each node. Of many, it has those that stand for the rest.
FigureTable nodes_table(const RunResult& result);

/// A rank, and the name of its row.
struct ShownRank {
  std::string name;
  RankResult times;
};

/// Every rank. Of many, those at the extremes and the mean of all.
std::vector<ShownRank> shown_ranks(const RunResult& result);
/// A row for each of those.
FigureTable ranks_table(const RunResult& result);

/// "Fairness is 0.998…". Empty without several clients.
std::string fairness_sentence(const RunResult& result);

}  // namespace hcasim
