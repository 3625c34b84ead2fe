#include "bridges/launch.hpp"

#include <fmt/core.h>
#include <spawn.h>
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

std::vector<std::string> environment_for(const Launch& launch) {
  Environment environment = launch.environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  for (const std::string& library : launch.observers) add_preload(environment, library, true);
  for (const std::string& library : launch.providers) add_preload(environment, library, false);
  // A program built with AddressSanitizer would refuse to start behind a preloaded library.
  add_to_list(environment["ASAN_OPTIONS"], "verify_asan_link_order=0", true);

  std::vector<std::string> entries;
  entries.reserve(environment.size());
  for (const auto& [name, value] : environment) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string find_preload(std::string_view name, std::string_view needs) {
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::filesystem::path library = prefix / "lib" / "hcasim" / fmt::format("libhcasim_{}.so", name);
  if (!std::filesystem::exists(library)) {
    throw InputError({library}, fmt::format("this library was left out of the build or the installation; "
                                            "install {} and build hcasim again",
                                            needs));
  }
  return library;
}

ChildProcess::ChildProcess(const Launch& launch) {
  invariant(!launch.command.empty() && signal_target == 0, "one command runs at a time");
  std::vector<std::string> words = launch.command;
  std::vector<std::string> environment = environment_for(launch);

  // Signals are held back until there is a process to pass them to.
  sigset_t all;
  sigset_t old_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &old_mask);
  struct sigaction action{};
  // If SIGCHLD was inherited as ignored, the kernel would discard the command's status.
  action.sa_handler = SIG_DFL;
  sigaction(SIGCHLD, &action, &old_actions_[SIGCHLD]);
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : forwarded_signals) {
    sigaction(signal, nullptr, &old_actions_[signal]);
    // What we were told to ignore, as by nohup, the command must inherit as ignored.
    if (old_actions_[signal].sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &old_mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  std::fflush(nullptr);
  const int error = posix_spawnp(&pid_, words[0].c_str(), nullptr, &attributes, pointers_to(words).data(),
                                 pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  if (error == 0) {
    signal_target = pid_;
  } else {
    restore_signals();
  }
  pthread_sigmask(SIG_SETMASK, &old_mask, nullptr);
  if (error != 0) throw InputError({words[0]}, fmt::format("cannot run it: {}", std::strerror(error)));
}

ChildProcess::~ChildProcess() {
  if (!ending_) {
    kill(pid_, SIGKILL);
    reap(0);
  }
  restore_signals();
}

std::optional<Ending> ChildProcess::ended() { return reap(WNOHANG); }

Ending ChildProcess::wait() {
  const std::optional<Ending> ending = reap(0);
  if (!ending) throw std::system_error(errno, std::generic_category(), "waitpid");
  return *ending;
}

std::optional<Ending> ChildProcess::reap(int options) {
  int status = 0;
  if (!ending_ && TEMP_FAILURE_RETRY(waitpid(pid_, &status, options)) == pid_) {
    signal_target = 0;
    ending_ =
        WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
  }
  return ending_;
}

void ChildProcess::restore_signals() {
  for (const auto& [signal, action] : old_actions_) sigaction(signal, &action, nullptr);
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
