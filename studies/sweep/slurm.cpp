#include "studies/sweep/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>
#include <csignal>
#include <filesystem>

#include "base/escape.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "studies/sweep/slurm_commands.hpp"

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

/// Names the cluster while an array may be queued on another than the local one.
constexpr std::string_view cluster_file = "slurm/cluster";

std::string remembered_cluster(const SweepFolder& folder) {
  std::error_code absent;
  const std::string path = folder.path(cluster_file);
  return std::filesystem::exists(path, absent) ? std::string(trim(read_text_file(path))) : "";
}

void forget_cluster(const SweepFolder& folder) {
  std::error_code absent;
  std::filesystem::remove(folder.path(cluster_file), absent);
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

/// Sets the array's cluster, and returns what to tell the user.
std::string submit_array(SlurmRequest request, const SweepFolder& folder, SlurmArray& array) {
  const std::size_t wanted_tasks = request.tasks;
  request.tasks = std::min(wanted_tasks, most_array_tasks(request.sbatch_options).value_or(wanted_tasks));
  folder.publish("slurm/task.sh", task_script(request));
  const std::string logs = std::filesystem::canonical(folder.path("slurm"));
  // sbatch reads the log's whole path as a pattern, in which a backslash has no escape.
  if (logs.find('\\') != std::string::npos)
    throw InputError({folder.root()}, "Slurm cannot write logs under a path with a backslash");
  const std::string log_pattern = boost::replace_all_copy(logs, "%", "%%") + "/task-%a.log";
  std::vector<std::string> words{fmt::format("--cpus-per-task={}", request.cores_per_task)};
  words.insert(words.end(), request.sbatch_options.begin(), request.sbatch_options.end());
  words.insert(words.end(), {"--job-name=" + array.name, fmt::format("--array=1-{}", request.tasks),
                             "--output=" + log_pattern, logs + "/task.sh"});
  const std::optional<SlurmSubmission> job = submit_to_slurm(words);
  if (!job) throw InputError({"--slurm"}, "sbatch did not accept the job array");
  array.cluster = job->cluster;
  folder.publish(cluster_file, array.cluster + "\n");
  return fmt::format("submitted Slurm job {}{}, an array of {}{}", job->id,
                     job->cluster.empty() ? "" : " on " + job->cluster, request.tasks,
                     request.tasks < wanted_tasks ? ", which is the most that Slurm allows" : "");
}

void erase_saved_runs(std::vector<std::size_t>& runs, const SweepFolder& folder) {
  folder.look_again();
  std::erase_if(runs, [&](std::size_t run) { return folder.has_file_for(run); });
}

/// A shared file system may show the last files a little after their tasks have ended.
void await_late_files(std::vector<std::size_t> runs, const SweepFolder& folder, const HeldSignals& signals) {
  constexpr milliseconds pause{250};
  constexpr milliseconds patience{10'000};
  erase_saved_runs(runs, folder);
  for (milliseconds waited{0}; !runs.empty() && waited < patience && !signals.sleep(pause); waited += pause)
    erase_saved_runs(runs, folder);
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
  SlurmArray array{
      "hcasim-" + short_digest(std::filesystem::canonical(folder.root()).string() + folder.fingerprint()),
      remembered_cluster(folder)};
  const std::optional<std::string> earlier = array.queued_id();
  if (!earlier) {
    throw InputError({"--slurm"}, array.cluster.empty()
                                      ? "squeue cannot reach Slurm"
                                      : fmt::format("squeue cannot reach the cluster {}, which {} names",
                                                    quote(array.cluster), folder.path(cluster_file)));
  }
  const HeldSignals signals;
  announce(earlier->empty()
               ? submit_array(request, folder, array)
               : fmt::format("waiting for Slurm job {}, which is already at this sweep", *earlier));

  constexpr milliseconds longest_pause{10'000};
  constexpr int most_silences = 30;
  std::vector<std::size_t> left(runs.begin(), runs.end());
  int silences = 0;
  for (milliseconds pause{200}; !signals.sleep(pause); pause = std::min(pause * 5 / 4, longest_pause)) {
    const std::optional<std::string> queued = array.queued_id();
    if (queued && queued->empty()) {
      forget_cluster(folder);
      return await_late_files(left, folder, signals);
    }
    silences = queued ? 0 : silences + 1;
    if (silences == most_silences)
      throw SimulationError("Slurm has stopped answering; the same command takes the sweep up again");
    erase_saved_runs(left, folder);
    progress(runs.size() - left.size(), runs.size());
  }
  announce(array.cancel() ? "cancelled the job array; the same command resumes the sweep"
                          : "could not cancel the job array, which is named " + array.name);
}

}  // namespace hcasim
