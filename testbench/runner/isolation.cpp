#include "testbench/runner/isolation.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <list>
#include <map>
#include <vector>

namespace hcasim {
namespace {

[[noreturn]] void system_failure(std::string_view what) {
  throw SimulationError(fmt::format("cannot {}: {}", what, std::strerror(errno)));
}

ChildOutcome outcome_of(const std::function<std::string()>& body) {
  try {
    return {ChildOutcome::Kind::value, body()};
  } catch (const InputError& error) {
    return {ChildOutcome::Kind::input_error, error.what()};
  } catch (const std::bad_alloc&) {
    return {ChildOutcome::Kind::simulation_error, "the simulation ran out of memory"};
  } catch (const std::exception& error) {
    return {ChildOutcome::Kind::simulation_error, error.what()};
  }
}

/// A running child and the pipe on which it sends its outcome: the kind in one byte, then the text.
class Child {
 public:
  Child(std::size_t number, const std::function<std::string()>& body) : number_(number) {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) system_failure("start a simulation");
    std::fflush(nullptr);
    const pid_t parent = ::getpid();
    pid_ = ::fork();
    if (pid_ == 0) serve(parent, ends[1], body);
    ::close(ends[1]);
    pipe_ = ends[0];
    if (pid_ < 0) {
      ::close(pipe_);
      system_failure("start a simulation");
    }
  }
  ~Child() {
    ::close(pipe_);
    if (pid_ <= 0) return;
    ::kill(pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  std::size_t number() const { return number_; }
  int pipe() const { return pipe_; }

  /// False once the child has closed its end.
  bool read_more() {
    std::array<char, 65536> block;
    const ssize_t count = ::read(pipe_, block.data(), block.size());
    if (count > 0) received_.append(block.data(), static_cast<std::size_t>(count));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  ChildOutcome reap() {
    int status = 0;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    if (status == 0 && !received_.empty())
      return {static_cast<ChildOutcome::Kind>(received_[0]), received_.substr(1)};
    return {ChildOutcome::Kind::simulation_error,
            WIFSIGNALED(status)
                ? fmt::format("the simulation was ended by a signal: {}", ::strsignal(WTERMSIG(status)))
                : fmt::format("the simulation exited with status {}", WEXITSTATUS(status))};
  }

 private:
  [[noreturn]] static void serve(pid_t parent, int pipe, const std::function<std::string()>& body) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (::getppid() != parent) ::_exit(1);
    // Handlers that the parent installed, a test framework's for instance, would report on its behalf.
    for (const int signal : {SIGINT, SIGTERM, SIGSEGV, SIGABRT, SIGFPE, SIGILL}) std::signal(signal, SIG_DFL);
    const ChildOutcome outcome = outcome_of(body);
    std::fflush(nullptr);
    const std::string message = static_cast<char>(outcome.kind) + outcome.text;
    for (std::string_view rest = message; !rest.empty();) {
      const ssize_t written = ::write(pipe, rest.data(), rest.size());
      if (written < 0 && errno != EINTR) ::_exit(1);
      if (written > 0) rest.remove_prefix(static_cast<std::size_t>(written));
    }
    ::_exit(0);
  }

  std::size_t number_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string received_;
};

}  // namespace

const std::string& ChildOutcome::value() const {
  if (kind == Kind::input_error) throw InputError({}, text);
  if (kind == Kind::simulation_error) throw SimulationError(text);
  return text;
}

void run_in_children_unordered(std::size_t count, unsigned jobs, const ChildBody& body,
                               const ChildDone& done) {
  std::list<Child> running;
  for (std::size_t next = 0; next < count || !running.empty();) {
    for (; next < count && running.size() < std::max(jobs, 1U); ++next)
      running.emplace_back(next, [&] { return body(next); });

    std::vector<pollfd> pipes;
    for (const Child& child : running) pipes.push_back({child.pipe(), POLLIN, 0});
    if (::poll(pipes.data(), pipes.size(), -1) < 0 && errno != EINTR) system_failure("wait for a simulation");

    auto child = running.begin();
    for (const pollfd& pipe : pipes) {
      if (pipe.revents == 0 || child->read_more()) {
        ++child;
        continue;
      }
      done(child->number(), child->reap());
      child = running.erase(child);
    }
  }
}

void run_in_children(std::size_t count, unsigned jobs, const ChildBody& body, const ChildDone& done,
                     const RunProgress& progress) {
  std::map<std::size_t, ChildOutcome> early;
  std::size_t next = 0;
  run_in_children_unordered(count, jobs, body, [&](std::size_t number, const ChildOutcome& outcome) {
    early[number] = outcome;
    for (; early.contains(next); ++next) done(next, early.extract(next).mapped());
    if (progress) progress(next + early.size(), count);
  });
}

std::string run_in_child(const std::function<std::string()>& body) {
  std::string value;
  run_in_children(
      1, 1, [&](std::size_t /*number*/) { return body(); },
      [&](std::size_t /*number*/, const ChildOutcome& outcome) { value = outcome.value(); });
  return value;
}

void allow_many_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

unsigned available_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

}  // namespace hcasim
