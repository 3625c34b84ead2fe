#include "bridges/launch.hpp"

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"

namespace hcasim {
namespace {

using Environment = std::map<std::string, std::string>;

constexpr std::array forwarded_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

std::atomic<pid_t> signal_target = 0;

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  const int saved_errno = errno;
  const pid_t target = signal_target;
  if (target != 0) {
    // The terminal sends its keys to the whole process group, and a second Ctrl-C means more than the first.
    const bool from_keyboard = info->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (!from_keyboard && info->si_pid != target) kill(target, signal);
  }
  errno = saved_errno;
}

void add_to_list(std::string& list, const std::string& item, bool in_front) {
  if (list.empty()) {
    list = item;
  } else {
    list = in_front ? item + ":" + list : list + ":" + item;
  }
}

void add_preload(Environment& environment, const std::filesystem::path& library, bool in_front) {
  if (library.string().find_first_of(":;") != std::string::npos) {
    throw InputError({library}, "the dynamic loader cannot preload from a path with a colon or semicolon");
  }
  // A blank separates the entries of LD_PRELOAD, but not those of LD_LIBRARY_PATH.
  const bool has_blank = library.string().find(' ') != std::string::npos;
  if (has_blank) add_to_list(environment["LD_LIBRARY_PATH"], library.parent_path(), false);
  add_to_list(environment["LD_PRELOAD"], has_blank ? library.filename() : library, in_front);
}

Environment environment_for(const Launch& launch) {
  Environment environment = launch.environment;
  environment.merge(own_environment());
  for (const std::string& library : launch.observers) add_preload(environment, library, true);
  for (const std::string& library : launch.providers) add_preload(environment, library, false);
  // A program built with AddressSanitizer would refuse to start behind a preloaded library.
  add_to_list(environment["ASAN_OPTIONS"], "verify_asan_link_order=0", true);

  return environment;
}

}  // namespace

std::string find_companion(std::string_view name, std::string_view needs) {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::filesystem::path file = prefix / "lib" / "hcasim" / name;
  if (!std::filesystem::exists(file)) {
    throw InputError({file}, fmt::format("this file was left out of the build or the installation; "
                                         "install {} and build hcasim again",
                                         needs));
  }
  return file;
}

/// A signal that comes when the command has just started waits until it can be passed on.
class ChildProcess::HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : forwarded_signals) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &old_mask_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &old_mask_, nullptr); }

 private:
  sigset_t old_mask_{};
};

ChildProcess::ChildProcess(const Launch& launch) : ChildProcess(launch, HeldSignals()) {}

ChildProcess::ChildProcess(const Launch& launch, const HeldSignals& /*held*/)
    : keeper_(
          {.command = launch.command, .environment = environment_for(launch), .folders = launch.folders}) {
  invariant(signal_target == 0, "one command runs at a time");
  signal_target = keeper_.command();
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : forwarded_signals) {
    sigaction(signal, nullptr, &old_actions_[signal]);
    // What we were told to ignore, as by nohup, the command has inherited as ignored.
    if (old_actions_[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

ChildProcess::~ChildProcess() {
  signal_target = 0;
  for (const auto& [signal, action] : old_actions_) sigaction(signal, &action, nullptr);
}

std::optional<Ending> ChildProcess::ended() {
  const std::optional<Ending> ending = keeper_.ended();
  if (ending) signal_target = 0;
  return ending;
}

Ending ChildProcess::wait() {
  const Ending ending = keeper_.wait();
  signal_target = 0;
  return ending;
}

void end_like(Ending ending) {
  std::fflush(nullptr);
  if (ending.signal == 0) _exit(ending.status);
  // Our own core dump would overwrite the command's.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(ending.signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(ending.signal);
  _exit(128 + ending.signal);
}

}  // namespace hcasim
