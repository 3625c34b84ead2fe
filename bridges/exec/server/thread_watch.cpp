#include "bridges/exec/server/thread_watch.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "bridges/descriptor.hpp"

namespace hcasim::exec {
namespace {

/// A thread that runs this long without a call is not about to make one.
constexpr std::chrono::milliseconds cpu_allowance{2};
/// The most that time stands still for a thread that gets no CPU.
constexpr std::chrono::milliseconds wall_allowance{250};

std::string start_of_file(const std::string& path) {
  std::array<char, 128> text{};
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = file ? ::read(file.get(), text.data(), text.size()) : 0;
  return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace

void ThreadWatch::name(ThreadName who) {
  folder_ = fmt::format("/proc/{}/task/{}/", who.process, who.thread);
}

void ThreadWatch::on_call() {
  if (writes_unanswered_ != 0 && !asleep_) spins_after_ = last_verb_;
  writes_unanswered_ = 0;
  expected_ = asleep_ = false;
}

void ThreadWatch::on_answer(Verb verb, bool finds_nothing) {
  if (verb == Verb::post_send) written_since_post_ = false;
  last_verb_ = finds_nothing ? std::nullopt : std::optional(verb);
  expect(last_verb_ && last_verb_ == spins_after_ && !written_since_post_);
}

void ThreadWatch::on_memory_written(bool during_call) {
  // A long message comes in many writes, and a thread that is only a target answers none.
  constexpr std::uint32_t writes_worth_waiting_for = 2;
  written_since_post_ = true;
  if (during_call || expected_ || asleep_) return;
  expect(++writes_unanswered_ > writes_worth_waiting_for);
}

void ThreadWatch::expect(bool briefly) {
  expected_ = true;
  briefly_ = briefly;
  since_ = WallClock::now();
  first_cpu_time_.reset();
}

bool ThreadWatch::is_running() const {
  // The state follows the thread's name, which may hold anything.
  const std::string stat = start_of_file(folder_ + "stat");
  const std::size_t name_end = stat.rfind(") ");
  return name_end != std::string::npos && (stat[name_end + 2] == 'R' || stat[name_end + 2] == 'D');
}

std::optional<std::chrono::nanoseconds> ThreadWatch::cpu_time() const {
  const std::chrono::nanoseconds time(
      std::strtoll(start_of_file(folder_ + "schedstat").c_str(), nullptr, 10));
  return time.count() != 0 ? std::optional(time) : std::nullopt;
}

bool ThreadWatch::holds_time() {
  const WallClock::duration waited = WallClock::now() - since_;
  if (!expected_ || waited < interval) return expected_;
  asleep_ = !is_running();
  if (asleep_ || briefly_ || waited > wall_allowance) return expected_ = false;
  const std::chrono::nanoseconds used = cpu_time().value_or(waited);
  if (!first_cpu_time_) first_cpu_time_ = used;
  return expected_ = used - *first_cpu_time_ < cpu_allowance;
}

}  // namespace hcasim::exec
