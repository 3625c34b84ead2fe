#include "studies/sweep/slurm_commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <iterator>

// From Boost 1.88 on, the plain name belongs to a second version with another interface.
#if __has_include(<boost/process/v1.hpp>)
#define BOOST_PROCESS_VERSION 1
#include <boost/process/v1.hpp>
#else
#include <boost/process.hpp>
#endif

#include "base/error.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

/// Users set these to choose what squeue lists and how, and which jobs scancel spares. Their other SBATCH_
/// variables are meant for jobs like ours.
bool would_mislead_slurm(std::string_view variable) {
  return variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_") || variable == "SBATCH_WAIT";
}

/// What a command prints; nothing if it fails.
std::optional<std::string> ask_slurm(const std::vector<std::string>& words) {
  namespace process = boost::process;
  const std::string program = process::search_path(words.front()).string();
  if (program.empty()) {
    throw InputError({"--slurm"}, fmt::format("Slurm's {} is not on PATH; for another scheduler, use --shard",
                                              words.front()));
  }
  process::environment environment = boost::this_process::environment();
  for (const auto& variable : boost::this_process::environment()) {
    if (would_mislead_slurm(variable.get_name())) environment.erase(variable.get_name());
  }
  process::ipstream printed;
  std::error_code error;
  process::child child(process::exe = program, process::args = std::vector(words.begin() + 1, words.end()),
                       environment, process::std_out > printed, error);
  if (error) return std::nullopt;
  std::string output(std::istreambuf_iterator<char>(printed), {});
  child.wait(error);
  if (error || child.exit_code() != 0) return std::nullopt;
  return output;
}

std::optional<std::string> ask_about(const SlurmArray& array, std::vector<std::string> words) {
  words.insert(words.end(), {"--name=" + array.name, fmt::format("--user={}", ::getuid())});
  if (!array.cluster.empty()) words.push_back("--clusters=" + array.cluster);
  return ask_slurm(words);
}

/// Others may stand before it: "CLUSTER: name", or a site's own notice. Empty if there is none.
std::string line_with_job_id(const std::string& output) {
  for (const std::string& line : split(output, '\n')) {
    const std::string id = split(line, ';').front();
    if (!id.empty() && id.find_first_not_of("0123456789") == std::string::npos) return line;
  }
  return {};
}

/// From "MaxArraySize   = 1001" or "max_array_tasks=500".
std::optional<std::size_t> slurm_setting(std::string_view config, std::string_view name) {
  const std::size_t start = config.find(name);
  if (start == std::string_view::npos) return std::nullopt;
  config.remove_prefix(std::min(config.find_first_not_of(" =", start + name.size()), config.size()));
  std::size_t value = 0;
  if (std::from_chars(config.data(), config.data() + config.size(), value).ec != std::errc{})
    return std::nullopt;
  return value;
}

}  // namespace

std::optional<std::string> SlurmArray::queued_id() const {
  const std::optional<std::string> listed =
      ask_about(*this, {"squeue", "--all", "--noheader", "--format=%F"});
  return listed ? std::optional(line_with_job_id(*listed)) : std::nullopt;
}

bool SlurmArray::cancel() const { return ask_about(*this, {"scancel"}).has_value(); }

std::optional<SlurmSubmission> submit_to_slurm(const std::vector<std::string>& sbatch_arguments) {
  std::vector<std::string> words{"sbatch", "--parsable"};
  words.insert(words.end(), sbatch_arguments.begin(), sbatch_arguments.end());
  const std::vector<std::string> answer = split(line_with_job_id(ask_slurm(words).value_or("")), ';');
  if (answer.front().empty()) return std::nullopt;
  return SlurmSubmission{answer.front(), answer.size() > 1 ? answer[1] : ""};
}

std::optional<std::size_t> most_array_tasks(const std::vector<std::string>& sbatch_options) {
  std::vector<std::string> words{"scontrol"};
  for (const std::string& option : sbatch_options) {
    // scontrol takes one cluster.
    if (option.starts_with("--clusters=") || (option.starts_with("-M") && option.size() > 2))
      words.push_back(split(option, ',').front());
  }
  words.insert(words.end(), {"show", "config"});
  std::string config;
  try {
    config = ask_slurm(words).value_or("");
  } catch (const InputError&) {
    return std::nullopt;  // Some sites keep scontrol from their users.
  }
  // The highest index is one below MaxArraySize.
  const std::size_t size = slurm_setting(config, "MaxArraySize").value_or(0);
  if (size < 2) return std::nullopt;
  return std::clamp<std::size_t>(slurm_setting(config, "max_array_tasks").value_or(size), 1, size - 1);
}

}  // namespace hcasim
