#include "bridges/exec/server/caller.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

namespace hcasim::exec {
namespace {

constexpr std::array verb_names{
    "ibv_open_device",
    "ibv_close_device",
    "ibv_query_port",
    "ibv_alloc_pd",
    "ibv_dealloc_pd",
    "ibv_reg_mr",
    "ibv_rereg_mr",
    "ibv_dereg_mr",
    "ibv_alloc_mw",
    "ibv_bind_mw",
    "ibv_dealloc_mw",
    "ibv_create_comp_channel",
    "ibv_destroy_comp_channel",
    "ibv_create_cq",
    "ibv_resize_cq",
    "ibv_destroy_cq",
    "ibv_req_notify_cq",
    "ibv_poll_cq",
    "ibv_create_srq",
    "ibv_modify_srq",
    "ibv_query_srq",
    "ibv_destroy_srq",
    "ibv_post_srq_recv",
    "ibv_create_ah",
    "ibv_destroy_ah",
    "ibv_create_qp",
    "ibv_modify_qp",
    "ibv_query_qp",
    "ibv_destroy_qp",
    "ibv_attach_mcast",
    "ibv_detach_mcast",
    "ibv_post_send",
    "ibv_post_recv",
};
static_assert(verb_names.size() == raw(Verb::post_recv) + 1);

/// A waiting poll returns empty after this, as the program may have a timeout or other things to look at.
constexpr std::chrono::milliseconds longest_poll{1};
/// A thread that makes more calls than this in no simulated time no longer holds it still.
constexpr std::uint32_t most_instant_calls = 1000;

}  // namespace

Caller::Caller(Machine& machine, Descriptor socket) : machine_(machine), socket_(std::move(socket)) {
  ucred peer{};
  socklen_t size = sizeof peer;
  ::getsockopt(socket_.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  invocation_.who.process = peer.pid;
}

void Caller::receive() {
  watch_.on_call();
  hung_up_ = !invocation_.arguments.receive(socket_.get());
  const Call call = invocation_.call = invocation_.arguments.take<Call>();
  hung_up_ = hung_up_ || call.version != protocol_version || call.device >= machine_.cards.size() ||
             raw(call.verb) >= verb_names.size();
  busy_ = !hung_up_;
  if (task_) return wake();
  if (hung_up_) return;

  invocation_.who.thread = call.thread;
  watch_.name(who());
  card_ = machine_.cards[call.device].get();
  const std::string name = fmt::format("thread {}", call.thread);
  track_ = card_->node.probe.track("verbs of " + name);
  task_ = card_->node.start(name, [this] { run(); });
}

void Caller::run() {
  Cpu& cpu = card_->node.cpu;
  thread_ = cpu.current();
  while (!hung_up_) {
    if (!busy_) {
      // A thread that sleeps between calls pays for a context switch, and one that keeps running does not.
      sleeping_ = watch_.fell_asleep();
      if (sleeping_) {
        cpu.sleep(nullptr);
      } else {
        cpu.spin({}, Time::never(), nullptr);
      }
      continue;
    }
    invocation_.results = {};
    invocation_.begin = cpu.now();
    const Answer answer = carry_out();
    cpu.settle();

    const Verb verb = invocation_.call.verb;
    const bool finds_nothing = verb == Verb::poll_cq && answer.number == 0;
    if (!finds_nothing) {
      card_->account.verbs[verb_names[raw(verb)]].add(cpu.now() - invocation_.begin);
      card_->node.probe.span(track_, verb_names[raw(verb)], invocation_.begin, cpu.now());
    }
    Message reply;
    reply.put(answer).put_bytes(invocation_.results.unread());
    hung_up_ = !reply.send(socket_.get());
    busy_ = false;
    instant_calls_ = cpu.now() == invocation_.begin ? instant_calls_ + 1 : 0;
    if (!hung_up_ && instant_calls_ <= most_instant_calls) watch_.on_answer(verb, finds_nothing);
  }
}

Answer Caller::carry_out() {
  const Call& call = invocation_.call;
  invocation_.fresh = call.verb == Verb::poll_cq ? 0 : ++machine_.handles;
  if (call.verb == Verb::open_device) return open_device();

  const auto found = machine_.contexts.find(call.context);
  if (found == machine_.contexts.end() || &found->second->card() != card_) return {EBADF};
  const std::shared_ptr<UserContext> context = found->second;
  // A forked child has other memory than the context reaches.
  if (context->process() != who().process) return {EACCES};
  if (call.verb == Verb::close_device) {
    machine_.contexts.erase(found);
    card_->driver.charge_system_call();
    return {};
  }
  if (call.verb == Verb::poll_cq && context->polls_again(call.object)) await_dma();
  return context->carry_out(invocation_);
}

std::shared_ptr<UnmapWatch> Caller::unmap_watch(std::vector<Descriptor>& files) {
  for (const auto& [handle, context] : machine_.contexts) {
    if (context->process() == who().process) return context->memory().watch();
  }
  auto watch =
      std::make_shared<UnmapWatch>(files.size() > unmappings ? std::move(files[unmappings]) : Descriptor());
  machine_.misses_unmaps |= !watch->works();
  return watch;
}

Answer Caller::open_device() {
  std::vector<Descriptor> files = std::move(invocation_.arguments.received);
  if (files.size() <= own_memory) return {EMFILE};
  card_->driver.charge_system_call();
  const std::shared_ptr<UnmapWatch> watch = unmap_watch(files);
  machine_.contexts.emplace(
      invocation_.fresh,
      std::make_shared<UserContext>(*card_, machine_.trace, who().process, std::move(files), watch));
  invocation_.results.put(card_->description);
  return {.handle = invocation_.fresh};
}

// Any write ends it, as the program may be watching other CQs or its memory as well.
void Caller::await_dma() {
  Cpu& cpu = card_->node.cpu;
  wait_ends_ = WallClock::now() + longest_poll;
  cpu.spin(card_->all_memory(), card_->next_dma_write(), nullptr);
  wait_ends_.reset();
  instant_calls_ = 0;
  card_->account.polling += cpu.now() - invocation_.begin;
  invocation_.begin = cpu.now();
}

void Caller::check_wait(WallClock::time_point now) {
  if (wait_ends_ && *wait_ends_ <= now) wake();
}

bool Caller::follow_into_sleep() {
  if (busy_ || hung_up_ || sleeping_ || !watch_.fell_asleep()) return false;
  // Set now, as the simulated thread may have to wait for a core before it runs. The director lets no time
  // pass while this function returns true, so that wait would never end.
  sleeping_ = true;
  wake();
  return true;
}

void Caller::alert(bool by_event) {
  if (hung_up_) return;
  if (!by_event) return watch_.on_memory_written(busy_);
  if (!busy_) watch_.on_event();
}

}  // namespace hcasim::exec
