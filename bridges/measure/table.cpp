#include "bridges/measure/table.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace hcasim::measure {
namespace {

namespace fs = std::filesystem;

constexpr const char* header =
    "config,experiment,size,depth,set,statistic,value,unit,spread,tolerance,use,source\n";
/// In percent. Testbeds of one card differ by about as much.
constexpr double least_tolerance = 10;

std::string joined(const auto& words, const std::string& between) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : between) + word;
  return text;
}

const char* unit_of(Kind kind) {
  if (kind == Kind::bandwidth) return "MB/s";
  return kind == Kind::rate ? "Mop/s" : "us";
}

/// A device or a pipe is written directly. Any other file is written beside its place, and then moved there.
bool is_stream(const fs::path& path) {
  return fs::exists(path) && (!fs::is_regular_file(path) || path == "/dev/stdout");
}

}  // namespace

std::string label_of(const Experiment& experiment, const Trial& trial) {
  std::string label = experiment.name;
  if (trial.size != 0) label += " " + size_text(trial.size);
  if (trial.pages == Pages::huge) label += ", huge pages";
  if (experiment.kind == Kind::rate)
    label += ", QPs " + std::to_string(trial.qps) + ", in " + size_text(trial.footprint);
  return label;
}

Table::Table(const Testbed& testbed, const Options& options) : testbed_(testbed), options_(options) {
  if (!options.csv.empty()) {
    const fs::path path = fs::absolute(options.csv);
    if (fs::is_directory(path)) throw UsageError(options.csv + ": it is a folder");
    if (::access((is_stream(path) ? path : path.parent_path()).c_str(), W_OK) != 0)
      throw UsageError(options.csv + ": cannot write: " + std::strerror(errno));
  }
  std::printf("%s\n\n%-36s %10s %-6s %7s\n", testbed.source.c_str(), "experiment", "median", "unit",
              "spread");
}

void Table::add(const Experiment& experiment, const Trial& trial, Samples samples) {
  std::ranges::sort(samples.values);
  const auto quartile = [&](std::size_t which) {
    return samples.values[(samples.values.size() - 1) * which / 4];
  };
  const double median = quartile(2);
  const double spread = 100 * (quartile(3) - quartile(1)) / median;
  const char* unit = unit_of(experiment.kind);
  std::printf("%-36s %10.5g %-6s %6.1f%%\n", label_of(experiment, trial).c_str(), median, unit, spread);

  std::vector<std::string>& settings = samples.settings;
  settings.insert(settings.begin(), testbed_.settings.begin(), testbed_.settings.end());
  const bool moves_data = experiment.kind >= Kind::latency;
  if (moves_data && options_.peer.empty()) settings.emplace_back("bench.loopback=true");
  // The sizes at either end decide a fixed cost and one for each byte. Those between check the model.
  const std::vector<std::uint64_t>& sizes =
      options_.sizes.empty() || trial.size == 0 ? experiment.sizes : options_.sizes;
  const bool is_at_an_end = trial.size == std::ranges::min(sizes) || trial.size == std::ranges::max(sizes);
  const bool is_fitted = !experiment.parameters.empty() && is_at_an_end && trial.pages == Pages::small;
  if (is_fitted) parameters_.insert(experiment.parameters.begin(), experiment.parameters.end());
  if (is_fitted && moves_data && !options_.peer.empty()) parameters_.insert("link.latency");

  std::ostringstream row;
  row << std::quoted(testbed_.config, '"', '"') << ',' << experiment.name << ','
      << (trial.size != 0 ? size_text(trial.size) : "") << ','
      << (samples.depth != 0 ? std::to_string(samples.depth) : "") << ',' << joined(settings, " ") << ','
      << (experiment.kind <= Kind::latency ? "p50" : "") << ',' << std::fixed << std::setprecision(4)
      << median << ',' << unit << ',' << std::setprecision(1) << spread << "%," << std::setprecision(0)
      << std::clamp(std::ceil(spread), least_tolerance, 100.0) << "%," << (is_fitted ? "fit" : "check") << ','
      << std::quoted(testbed_.source, '"', '"') << '\n';
  rows_ += row.str();
}

void Table::save() const {
  const std::string& name = options_.csv;
  if (name.empty()) return;
  const bool direct = is_stream(name);
  const fs::path target = direct ? fs::path(name) : fs::weakly_canonical(name);
  const fs::path draft = direct ? name : target.string() + "." + std::to_string(::getpid()) + ".part";
  std::ofstream file(draft, std::ios::app);
  file << header << rows_;
  file.close();
  if (!file || (!direct && std::rename(draft.c_str(), target.c_str()) != 0)) {
    const std::string reason = std::strerror(errno);
    if (!direct) ::unlink(draft.c_str());
    throw UsageError(name + ": cannot write: " + reason);
  }
  std::printf("\nWrote %s.\n", name.c_str());
  if (parameters_.empty()) return;
  std::string settings;
  for (const std::string& setting : testbed_.settings) settings += " --set " + setting;
  std::printf("This makes a config of it:\n  hcasim calibrate %s%s -o card.toml \\\n    --fit %s\n",
              name.c_str(), settings.c_str(), joined(parameters_, ",").c_str());
}

}  // namespace hcasim::measure
