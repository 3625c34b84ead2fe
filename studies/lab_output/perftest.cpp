#include "studies/lab_output/perftest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

constexpr MeasuredUnit perftest_megabytes{"MiB/s", true, 0x1p20 / 1e6};
constexpr MeasuredUnit perftest_gigabits{"Gbit/s", true, 125};

/// A column of the text's table that can give a row its value, the best first.
struct ResultColumn {
  std::string_view title;
  MeasuredUnit unit;
  Statistic statistic = Statistic::mean;
};
constexpr auto result_columns = std::to_array<ResultColumn>({{"t_typical[usec]", unit_us, Statistic::p50},
                                                             {"t_avg[usec]", unit_us},
                                                             {"BW average[MB/sec]", perftest_megabytes},
                                                             {"BW average[MiB/sec]", perftest_megabytes},
                                                             {"BW average[Gb/sec]", perftest_gigabits}});

/// The tests that have an experiment, by their title.
constexpr auto perftest_experiments = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"RDMA Write Latency Test", "write_lat"},
    {"RDMA Read Latency Test", "read_lat"},
    {"Send Latency Test", "send_lat"},
    {"RDMA Write BW Test", "write_bw"},
    {"RDMA Read BW Test", "read_bw"},
    {"Send BW Test", "send_bw"},
    {"RDMA Write Bidirectional BW Test", "write_bibw"},
});

constexpr auto perftest_fields = std::to_array<std::string_view>(
    {"dual-port", "dual port", "number of qps", "connection type", "tx depth", "mtu", "max inline data",
     "outstand reads", "msgsize", "t typical", "t avg", "bw average", "msgrate"});

/// Both forms come to the same words.
std::string without_json_marks(std::string_view text) {
  std::string words(text);
  std::erase(words, '"');
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

/// The JSON does not name its bandwidth's unit, but the message rate tells: the two are 119 times apart.
MeasuredUnit unit_by_message_rate(double bandwidth, double mb_s) {
  const auto distance = [&](MeasuredUnit unit) { return std::abs(std::log(bandwidth * unit.factor / mb_s)); };
  return distance(perftest_gigabits) < distance(perftest_megabytes) ? perftest_gigabits : perftest_megabytes;
}

}  // namespace

bool PerftestReader::starts_run(std::string_view line, const Location& where) {
  constexpr std::string_view last_word = " Test";
  const std::string words = without_json_marks(line);
  const std::size_t end = words.find(last_word);
  if (end == std::string::npos) return false;
  // In JSON it follows the name `test`.
  const std::size_t colon = words.rfind(':', end);
  const std::size_t start = colon == std::string::npos ? 0 : colon + 1;
  const std::string title(trim(std::string_view(words).substr(start, end + last_word.size() - start)));
  if (!title.starts_with("RDMA ") && !title.starts_with("Send ") && !title.starts_with("Atomic "))
    return false;
  run_ = {.title = title, .where = where};
  return true;
}

void PerftestReader::read(std::string_view line, const Location& where) {
  const std::vector<std::string> words = words_in(line);
  if (line.starts_with("#bytes")) {
    // A title may have blanks. It starts with # or ends with its unit.
    run_.columns.assign(1, "");
    for (const std::string& word : words) {
      std::string& title = run_.columns.back();
      title += title.empty() ? word : " " + word;
      if (word.starts_with('#') || word.ends_with(']')) run_.columns.emplace_back();
    }
    run_.columns.pop_back();
  } else if (!run_.columns.empty()) {
    if (is_result(words)) read_table_row(words, where);
  } else {
    const std::vector<std::string> pieces = split(line, '}');
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (i != 0) end_json_object(where);
      read_fields(pieces[i]);
    }
  }
}

void PerftestReader::read_fields(std::string_view text) {
  const std::string words = lower_case(without_json_marks(text));
  if (words.find("test with events") != std::string::npos) run_.fields["events"] = "on";
  for (const std::string_view name : perftest_fields) {
    const std::size_t start = words.find(name);
    if (start == std::string::npos) continue;
    std::string_view rest = trim(std::string_view(words).substr(start + name.size()));
    if (!rest.starts_with(':')) continue;
    rest = trim(rest.substr(1));
    run_.fields[std::string(name)] = rest.substr(0, rest.find_first_of(" \t,["));
  }
}

void PerftestReader::read_table_row(const std::vector<std::string>& words, const Location& where) {
  std::optional<Measurement> row = new_row(where);
  if (!row) return;
  if (words.size() < run_.columns.size())
    throw InputError(where, fmt::format("the line has {} figures, and its header {} columns", words.size(),
                                        run_.columns.size()));
  for (const ResultColumn& column : result_columns) {
    const auto place = std::find(run_.columns.begin(), run_.columns.end(), column.title);
    if (place == run_.columns.end() || column.unit.is_rate != row->experiment->measures_rate()) continue;
    row->value = figure_in(words[static_cast<std::size_t>(place - run_.columns.begin())], where);
    row->unit = column.unit;
    row->statistic = column.statistic;
    add(*std::move(row), words.front());
    return;
  }
  throw InputError(where, join(run_.columns, " "),
                   "a header with t_typical[usec], t_avg[usec] or BW average");
}

void PerftestReader::end_json_object(const Location& where) {
  const std::string size = field("msgsize");
  if (size.empty()) return;
  run_.fields.erase("msgsize");
  std::optional<Measurement> row = new_row(where);
  if (!row) return;
  if (row->experiment->measures_rate()) {
    row->value = figure_in(field("bw average"), where);
    row->unit = unit_by_message_rate(row->value, figure_in(field("msgrate"), where) * figure_in(size, where));
  } else if (const std::string median = field("t typical"); !median.empty()) {
    row->value = figure_in(median, where);
    row->statistic = Statistic::p50;
  } else {
    row->value = figure_in(field("t avg"), where);
  }
  add(*std::move(row), size);
}

std::string PerftestReader::field(const std::string& name) const {
  const auto found = run_.fields.find(name);
  return found == run_.fields.end() ? "" : found->second;
}

std::uint64_t PerftestReader::count_field(const std::string& name, std::uint64_t otherwise) const {
  return field(name).empty() ? otherwise : parse_count(field(name), run_.where);
}

std::optional<Measurement> PerftestReader::new_row(const Location& where) {
  if (!std::exchange(run_.is_planned, true)) {
    if (const std::string name = experiment_name(); name.empty()) {
      warn(run_.where,
           fmt::format("this {} is left out: there are experiments for writes, reads and sends, polled, "
                       "on RC and one port",
                       quote(run_.title)));
    } else {
      run_.common = {.experiment = &find_experiment(name, where), .source = "perftest " + run_.title};
      take_settings(*run_.common);
    }
  }
  std::optional<Measurement> row = run_.common;
  if (row) row->where = where;
  return row;
}

std::string PerftestReader::experiment_name() const {
  const std::string connection = field("connection type");
  if ((!connection.empty() && connection != "rc") || field("dual-port") == "on" || field("dual port") == "on")
    return "";
  const std::string title = boost::replace_all_copy(run_.title, "Post List ", "");
  for (const auto& [known_title, name] : perftest_experiments) {
    if (title != known_title) continue;
    if (field("events").empty()) return std::string(name);
    return name == "read_lat" ? "read_lat_event" : "";
  }
  return "";
}

void PerftestReader::take_settings(Measurement& row) {
  constexpr std::uint64_t default_tx_depth = 128;
  constexpr std::uint64_t most_inline = 896;
  if (const std::uint64_t mtu = count_field("mtu", 0); mtu != 0)
    row.set.push_back(fmt::format("link.mtu={}B", mtu));
  const std::uint64_t max_inline = std::min(count_field("max inline data", 0), most_inline);
  if (!row.experiment->measures_rate()) {
    if (max_inline != 0) row.set.push_back(fmt::format("bench.inline={}B", max_inline));
    return;
  }
  if (const std::uint64_t reads = count_field("outstand reads", 0); reads != 0)
    row.set.push_back(fmt::format("driver.rdma_reads={}", std::bit_floor(reads)));
  row.depth = static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(count_field("tx depth", default_tx_depth), 1, max_trial_depth));

  std::vector<std::string> unmodelled;
  if (count_field("number of qps", 1) > 1) unmodelled.emplace_back("several QPs");
  if (run_.title.find("Post List") != std::string::npos) unmodelled.emplace_back("lists of work requests");
  if (max_inline != 0) unmodelled.emplace_back("inline data");
  if (!unmodelled.empty())
    warn(run_.where,
         fmt::format("the run used {}, which {} does not", join(unmodelled, " and "), row.experiment->name));
}

}  // namespace hcasim
