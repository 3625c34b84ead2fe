#include "studies/sweep/slurm.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "base/escape.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

using std::chrono::milliseconds;

/// Holds back the signals that end a program, so that there is time to cancel the array first.
class HeldSignals {
 public:
  HeldSignals() {
    ::sigemptyset(&held_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      struct sigaction action{};
      ::sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) ::sigaddset(&held_, signal);  // nohup ignores SIGHUP.
    }
    ::sigprocmask(SIG_BLOCK, &held_, &before_);
  }
  ~HeldSignals() { ::sigprocmask(SIG_SETMASK, &before_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  /// True if a signal came. It takes effect when this object ends.
  bool sleep(milliseconds pause) const {
    const timespec limit{pause.count() / 1000, pause.count() % 1000 * 1'000'000};
    const int signal = ::sigtimedwait(&held_, nullptr, &limit);
    if (signal > 0) std::raise(signal);
    return signal > 0;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
};

/// The first line that a Slurm command prints; none if it fails. Its complaints go to standard error.
std::optional<std::string> ask_slurm(const std::vector<std::string>& words) {
  constexpr int not_found = 127;
  const std::string command = fmt::format("command -v {} >/dev/null || exit {}; exec {}", words.front(),
                                          not_found, shell_command(words));
  std::FILE* pipe = ::popen(command.c_str(), "r");
  if (pipe == nullptr) return std::nullopt;
  std::string output;
  for (std::array<char, 256> line{}; std::fgets(line.data(), line.size(), pipe) != nullptr;)
    output += line.data();
  const int status = ::pclose(pipe);
  if (WIFEXITED(status) && WEXITSTATUS(status) == not_found) {
    throw InputError({"--slurm"}, fmt::format("Slurm's {} is not on PATH; for another scheduler, use --shard",
                                              words.front()));
  }
  return status == 0 ? std::optional(split(output, '\n').front()) : std::nullopt;
}

std::string task_script(const SlurmRequest& request) {
  return fmt::format(
      "#!/bin/sh\n"
      "cd {} || exit 2\n"
      "exec {} {} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --jobs \"${{SLURM_CPUS_PER_TASK:-1}}\"\n",
      shell_word(std::filesystem::current_path().string()),
      shell_word(std::filesystem::read_symlink("/proc/self/exe").string()), shell_command(request.words),
      request.tasks);
}

std::string submit_array(const SlurmRequest& request, const SweepFolder& folder, const std::string& name) {
  folder.publish("slurm/task.sh", task_script(request));
  const std::string logs = std::filesystem::canonical(folder.path("slurm"));
  // sbatch reads the log's whole path as a pattern, in which a backslash has no escape.
  if (logs.find('\\') != std::string::npos)
    throw InputError({folder.root()}, "Slurm cannot write logs under a path with a backslash");
  const std::string log_pattern = boost::replace_all_copy(logs, "%", "%%") + "/task-%a.log";
  std::vector<std::string> words{"sbatch", fmt::format("--cpus-per-task={}", request.cores_per_task)};
  words.insert(words.end(), request.sbatch_options.begin(), request.sbatch_options.end());
  words.insert(words.end(), {"--parsable", "--job-name=" + name, fmt::format("--array=1-{}", request.tasks),
                             "--output=" + log_pattern, logs + "/task.sh"});
  const std::optional<std::string> answer = ask_slurm(words);
  if (!answer) throw InputError({"--slurm"}, "sbatch did not accept the job array");
  return split(*answer, ';').front();
}

}  // namespace

void check_inputs_for_slurm(const SweepPlan& plan) {
  const std::optional<RecordedWorkload>& trace = plan.request().trace;
  if (trace && trace->input.path != trace->input.shown_name())
    throw InputError({"--slurm"}, "the tasks cannot read a pipe; give the trace as a file");
  for (const std::string& path : input_files(plan.request_with_every_server())) {
    const bool is_this_process_own = path == "/dev/stdin" || path.starts_with("/dev/fd/");
    if (is_this_process_own || !std::filesystem::is_regular_file(path))
      throw InputError({"--slurm"},
                       fmt::format("the tasks cannot read a pipe; give {} as a file", quote(path)));
  }
}

void run_on_slurm(const SlurmRequest& request, const SweepFolder& folder, std::span<const std::size_t> runs,
                  const std::function<void(const std::string&)>& announce, const RunProgress& progress) {
  // The name finds the array again after this process has been killed.
  const std::string name =
      "hcasim-" + short_digest(std::filesystem::canonical(folder.root()).string() + folder.fingerprint());
  const auto about_array = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--name=" + name, fmt::format("--user={}", ::getuid())});
    return ask_slurm(words);
  };
  const auto queued_array = [&] { return about_array({"squeue", "--all", "--noheader", "--format=%F"}); };

  const std::optional<std::string> earlier = queued_array();
  if (!earlier) throw InputError({"--slurm"}, "squeue cannot reach Slurm");
  const HeldSignals signals;
  announce(earlier->empty()
               ? fmt::format("submitted Slurm job {}, an array of {}", submit_array(request, folder, name),
                             request.tasks)
               : fmt::format("waiting for Slurm job {}, which is already at this sweep", *earlier));

  constexpr milliseconds longest_pause{10'000};
  constexpr int most_silences = 30;
  std::vector<std::size_t> left(runs.begin(), runs.end());
  int silences = 0;
  for (milliseconds pause{200}; !signals.sleep(pause); pause = std::min(pause * 5 / 4, longest_pause)) {
    const std::optional<std::string> queued = queued_array();
    if (queued && queued->empty()) return;
    silences = queued ? 0 : silences + 1;
    if (silences == most_silences)
      throw SimulationError("Slurm has stopped answering; the same command takes the sweep up again");
    std::erase_if(left, [&](std::size_t run) { return folder.has_file_for(run); });
    progress(runs.size() - left.size(), runs.size());
  }
  announce(about_array({"scancel"}) ? "cancelled the job array; the same command resumes the sweep"
                                    : "could not cancel the job array, which is named " + name);
}

}  // namespace hcasim
