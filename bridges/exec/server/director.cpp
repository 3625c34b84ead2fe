#include "bridges/exec/server/director.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

namespace hcasim::exec {
namespace {

constexpr std::chrono::milliseconds idle_interval{1};
constexpr std::chrono::milliseconds finish_check_interval{10};
/// A pause of the hardware that is at least this long is a timer, such as a retry's.
constexpr Time shortest_timer = Time::from_us(100);
/// Long enough for the usual retry limit to run out first, and for the survivor to finish if it needs no
/// more.
constexpr std::chrono::seconds disconnect_delay{1};

}  // namespace

void Director::run(const std::function<bool()>& finished) {
  for (WallClock::time_point checked; true; step()) {
    if (WallClock::now() - checked < finish_check_interval) continue;
    if (finished()) break;
    checked = WallClock::now();
  }
  listen({});
  while (releasing_ != 0) step();
}

void Director::step() {
  Cluster::pass({});  // All else that is due now comes first.
  const Time event = next_event();
  alert_callers();
  callers_.remove_if([](const Caller& caller) { return caller.is_finished(); });

  const WallClock::time_point now = WallClock::now();
  bool was_expected = false;
  bool held = false;
  for (Caller& caller : callers_) {
    caller.check_wait(now);
    was_expected = was_expected || caller.is_expected();
    held = caller.holds_time() || held;
  }
  disconnect_survivors(now);
  if (Agenda::get().next() <= sim_now()) return;
  if (held) return void(listen(ThreadWatch::interval));

  // A thread that was found asleep may be waiting for the answer to a call.
  if ((was_expected || now - listened_ > ThreadWatch::interval) && listen({})) return;
  for (Caller& caller : callers_) {
    if (caller.follow_into_sleep()) return;
  }
  if (event == Time::never()) return void(listen(idle_interval));
  if (must_wait_for(event))
    return void(listen(std::min<WallClock::duration>(timer_due_ - now, idle_interval)));
  if (event > max_simulated_time) throw SimulationError(run_too_long);
  Cluster::pass(event - sim_now());
}

Time Director::next_event() const {
  Time next = Agenda::get().next();
  for (const std::unique_ptr<Card>& card : machine_.cards) next = std::min(next, card->next_dma_write());
  return next;
}

void Director::alert_callers() {
  for (const auto& [handle, context] : machine_.contexts) {
    const bool notified = context->take_notified();
    if (!context->take_written() && !notified) continue;
    for (Caller& caller : callers_) {
      if (caller.who().process == context->process()) caller.alert(notified);
    }
  }
}

// Timers run no faster than the wall clock, so that a program has as long to post a receive as it really
// would.
bool Director::must_wait_for(Time event) {
  const Time pause = event - sim_now();
  const auto is_working = [](const Caller& caller) { return caller.is_working(); };
  if (pause < shortest_timer || releasing_ != 0 || std::any_of(callers_.begin(), callers_.end(), is_working))
    return false;
  if (std::exchange(timer_, event) != event)
    timer_due_ = WallClock::now() + std::chrono::nanoseconds(pause.ps / 1000);
  return WallClock::now() < timer_due_;
}

bool Director::listen(WallClock::duration patience) {
  std::vector<pollfd> files{{listener_, POLLIN}};
  std::vector<Handle> contexts;
  for (const Caller& caller : callers_) files.push_back({caller.socket_to_watch(), POLLIN});
  for (const auto& [handle, context] : machine_.contexts) {
    contexts.push_back(handle);
    for (const int file : context->signs_of_death()) files.push_back({file, POLLIN});
    files.push_back({context->memory().watch()->file(), POLLIN});
  }
  const timespec timeout{0, std::chrono::nanoseconds(patience).count()};
  const int ready = ::ppoll(files.data(), files.size(), &timeout, nullptr);
  listened_ = WallClock::now();
  if (ready <= 0) return false;

  auto file = files.begin() + 1;
  for (Caller& caller : callers_) {
    if ((file++)->revents != 0) hear(caller);
  }
  for (const Handle context : contexts) {
    if (file[2].revents != 0) hear_unmaps(*machine_.contexts.at(context));
    if (file[0].revents != 0 || file[1].revents != 0) release(context);
    file += 3;
  }
  if (files.front().revents != 0) accept_callers();
  return true;
}

void Director::accept_callers() {
  while (Descriptor socket{::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)})
    callers_.emplace_back(machine_, std::move(socket));
  if (errno == EMFILE || errno == ENFILE)
    throw SimulationError("too many threads use verbs for the limit on open files; raise it with ulimit -n");
}

void Director::hear(Caller& caller) {
  caller.receive();
  for (Caller& other : callers_) {
    if (other.who().thread == caller.who().thread) other.stop_expecting();
  }
}

void Director::hear_unmaps(UserContext& context) {
  while (const std::optional<PageRange> range = context.memory().watch()->take_unmapped()) {
    for (const auto& [handle, other] : machine_.contexts) {
      if (other->process() == context.process()) other->memory().lose(*range);
    }
  }
}

void Director::release(Handle context) {
  const auto doomed =
      std::make_shared<std::shared_ptr<UserContext>>(std::move(machine_.contexts.extract(context).mapped()));
  Card& card = (*doomed)->card();
  for (const std::shared_ptr<QueuePair>& qp : (*doomed)->peers())
    survivors_.push_back({WallClock::now() + disconnect_delay, &qp->card().node, qp});
  ++released_contexts_;
  ++releasing_;
  card.node.start("exit", [this, doomed] {
    doomed->reset();
    --releasing_;
  });
}

void Director::disconnect_survivors(WallClock::time_point now) {
  for (; !survivors_.empty() && survivors_.front().due <= now; survivors_.pop_front()) {
    if (survivors_.front().qp.expired()) continue;
    survivors_.front().node->start("disconnect", [survivor = survivors_.front().qp] {
      // It may have been connected anew in the meantime.
      const std::shared_ptr<QueuePair> qp = survivor.lock();
      if (qp && !(qp->target() && qp->target()->target() == qp)) qp->disconnect();
    });
  }
}

std::vector<std::string> Director::notes() const {
  std::vector<std::string> notes;
  for (const std::unique_ptr<Card>& card : machine_.cards) {
    if (const std::optional<std::string> remark = card->lost_pages.remark(card->account.name))
      notes.push_back(*remark);
  }
  if (machine_.misses_unmaps) {
    notes.emplace_back(
        "This system allows no userfaultfd, so memory that was unmapped while registered went unnoticed, and "
        "DMA "
        "reached whatever was mapped there next.");
  }
  if (released_contexts_ != 0) {
    notes.push_back(
        fmt::format("Devices left open by processes that ended: {}. All that they held was released.",
                    released_contexts_));
  }
  if (!machine_.contexts.empty()) {
    notes.emplace_back(
        "The command ended while other processes still had a device open. Their calls now fail with EIO; end "
        "a shell command with `wait`.");
  }
  return notes;
}

}  // namespace hcasim::exec
