#include "bridges/vm/guest.hpp"

#include <cstring>

namespace hcasim::vm {
namespace {

std::int64_t whole_nanoseconds(Time time) { return (time.ps + 999) / 1000; }

}  // namespace

Guest::Guest(Node& node, const HostParams& host, const BootFiles& files, const CardProfile& card,
             const GuestSpec& spec)
    : node_(node), host_(host), emulator_(files, card, spec), reader_([this] { serve_reads(); }, 256 * kib) {
  node.memory.bytes.keep_in(emulator_.memory());
}

void Guest::await_stop() {
  request_ = emulator_.await_stop();
  clock_ = Time::from_ns(request_.time);
  idle_until_ = Time::from_ns(std::min(request_.idle_until, whole_nanoseconds(max_simulated_time)));
  state_ = request_.stop == guest_reached_limit ? State::may_run : State::has_request;
}

bool Guest::catch_up() {
  next_dma_write();
  if (!node_.interrupt_line.read()) {
    interrupt_seen_at_ = Time::never();
  } else if (interrupt_seen_at_ == Time::never()) {
    interrupt_seen_at_ = sim_now() + host_.interrupt_latency;
  }

  if (state_ != State::has_request || clock_ > sim_now()) return false;
  state_ = State::may_run;
  if (request_.stop == guest_wrote_to_us) return true;
  if (wants_current_folder()) return false;
  touched_adapter_ = true;
  if (request_.stop == guest_writes) {
    clock_ += host_.mmio_write;
    transact(tlm::TLM_WRITE_COMMAND);
  } else {
    state_ = State::reading;
    reader_.resume_at(sim_now());
  }
  return false;
}

/// A read moves the clock to when its answer has come.
void Guest::transact(tlm::tlm_command command) {
  const Bytes data = std::as_writable_bytes(std::span(request_.data)).first(request_.size);
  if (command == tlm::TLM_READ_COMMAND) std::ranges::fill(data, std::byte{0xFF});
  prepare(payload_, command, Adapter::address_of(static_cast<Bar>(request_.bar), request_.offset),
          data.data(), data.size());
  sc_core::sc_time delay = delay_until(clock_);
  node_.cpu.mmio->b_transport(payload_, delay);
  if (command == tlm::TLM_READ_COMMAND) clock_ = time_after(delay);
}

// The adapter makes a reader wait, which takes a thread.
void Guest::serve_reads() {
  while (true) {
    transact(tlm::TLM_READ_COMMAND);
    state_ = State::may_run;
    SimThread::suspend();
  }
}

Time Guest::next_action() const {
  if (state_ == State::reading) return Time::never();
  const Time woken = told_of_interrupt_ ? idle_until_ : std::min(idle_until_, interrupt_seen_at_);
  return std::max(clock_, woken);
}

bool Guest::resume_until(Time limit) {
  if (state_ != State::may_run) return false;
  const Time start = next_action();
  limit = std::min(limit, next_dma_write());
  if (interrupt_seen_at_ > start) limit = std::min(limit, interrupt_seen_at_);
  if (limit <= start) return false;

  clock_ = idle_until_ = start;
  told_of_interrupt_ = interrupt_seen_at_ <= start;
  GuestReply reply{.resume = whole_nanoseconds(start),
                   .limit = whole_nanoseconds(limit),
                   .interrupt = told_of_interrupt_ ? 1U : 0U};
  std::memcpy(reply.data, request_.data, sizeof reply.data);
  emulator_.resume(reply);
  return true;
}

}  // namespace hcasim::vm
