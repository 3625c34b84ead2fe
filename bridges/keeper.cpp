#include "bridges/keeper.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "base/error.hpp"

namespace hcasim {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Returns the command's process, or minus an errno.
pid_t start_command(const Spawn& spawn) {
  std::vector<std::string> words = spawn.command;
  std::vector<std::string> environment;
  environment.reserve(spawn.environment.size());
  for (const auto& [name, value] : spawn.environment)
    environment.push_back(fmt::format("{}={}", name, value));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Each goes by way of a high number, as it may now have the number that another is to get.
  for (const auto& [number, file] : spawn.files)
    posix_spawn_file_actions_adddup2(&actions,
                                     ::fcntl(file, F_DUPFD_CLOEXEC, spawn.files.rbegin()->first + 1), number);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t command = 0;
  const int error = posix_spawnp(&command, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(environment).data());
  return error == 0 ? command : -error;
}

/// A process whose parent has died becomes our child, so this reaches every generation in turn.
void kill_descendants() {
  const std::string own_child = fmt::format("PPid:\t{}", ::getpid());
  do {
    std::error_code ignored;
    for (const std::filesystem::directory_entry& entry :
         std::filesystem::directory_iterator("/proc", ignored)) {
      const std::filesystem::path& process = entry.path();
      const auto number = static_cast<pid_t>(std::strtol(process.filename().c_str(), nullptr, 10));
      std::ifstream status(process / "status");
      for (std::string line; number > 0 && std::getline(status, line);) {
        if (line == own_child) ::kill(number, SIGKILL);
      }
    }
  } while (::wait(nullptr) > 0);
}

/// The keeper's whole life. It tells `line` the command's process and later its wait status, and ends quietly
/// when it gets a byte from there.
[[noreturn]] void keep(const Spawn& spawn, int line) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // If SIGCHLD was inherited as ignored, the kernel would discard the command's status.
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t command = start_command(spawn);
  // The command stays in the terminal's group. What kills that group, or all called hcasim, must spare us.
  ::setpgid(0, 0);
  ::prctl(PR_SET_NAME, "keeper");
  line = ::dup2(line, 0);
  ::closefrom(1);
  ::send(line, &command, sizeof command, MSG_NOSIGNAL);

  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  std::array<pollfd, 2> files{{{line, POLLIN}, {::signalfd(-1, &child_ended, SFD_NONBLOCK), POLLIN}}};
  while (::poll(files.data(), files.size(), -1) < 0 || files[0].revents == 0) {
    signalfd_siginfo signal{};
    while (::read(files[1].fd, &signal, sizeof signal) > 0) {
    }
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == command) ::send(line, &status, sizeof status, MSG_NOSIGNAL);
    }
  }
  if (char dismissal = 0; ::read(line, &dismissal, 1) != 1) {
    kill_descendants();
    std::error_code ignored;
    for (const std::string& folder : spawn.folders) std::filesystem::remove_all(folder, ignored);
  }
  ::_exit(0);
}

}  // namespace

std::map<std::string, std::string> own_environment() {
  std::map<std::string, std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

Keeper::Keeper(const Spawn& spawn) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  line_ = Descriptor(ends[0]);
  Descriptor keepers_end(ends[1]);

  sigset_t all;
  sigset_t old_mask;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &old_mask);
  std::fflush(nullptr);
  keeper_ = ::fork();
  if (keeper_ == 0) keep(spawn, keepers_end.get());
  command_ = -errno;
  pthread_sigmask(SIG_SETMASK, &old_mask, nullptr);
  keepers_end = {};

  if (keeper_ > 0) TEMP_FAILURE_RETRY(::recv(line_.get(), &command_, sizeof command_, 0));
  if (command_ > 0) return;
  dismiss();
  throw InputError({spawn.command[0]}, fmt::format("cannot run it: {}", std::strerror(-command_)));
}

Keeper::~Keeper() {
  if (ending_) {
    dismiss();
  } else {
    ::shutdown(line_.get(), SHUT_WR);
    TEMP_FAILURE_RETRY(::waitpid(keeper_, nullptr, 0));
  }
}

void Keeper::dismiss() {
  ::send(line_.get(), "", 1, MSG_NOSIGNAL);
  if (keeper_ > 0) TEMP_FAILURE_RETRY(::waitpid(keeper_, nullptr, 0));
}

std::optional<Ending> Keeper::ended() {
  hear_ending(MSG_DONTWAIT);
  return ending_;
}

Ending Keeper::wait() {
  hear_ending(0);
  if (!ending_) throw std::system_error(errno, std::generic_category(), "waiting for the command");
  return *ending_;
}

void Keeper::hear_ending(int flags) {
  if (ending_) return;
  int status = 0;
  const ssize_t size = TEMP_FAILURE_RETRY(::recv(line_.get(), &status, sizeof status, flags));
  if (size == 0) throw SimulationError("the process that watched over the command was killed");
  if (size > 0)
    ending_ =
        WIFSIGNALED(status) ? Ending{.signal = WTERMSIG(status)} : Ending{.status = WEXITSTATUS(status)};
}

}  // namespace hcasim
