#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "host_driver/connection/progress.hpp"
#include "host_driver/verbs/qp.hpp"

namespace hcasim {

/// Numbers the send WQEs of an endpoint from 1. `none` counts as executed.
enum class Ticket : std::uint64_t { none = 0 };

/// Runs where handlers do when a WQE completes, well or not.
struct SendCallback {
  void (*call)(void* context, const Completion& completion) = nullptr;
  void* context = nullptr;
};

/// One end of a connection, as a kernel or MPI client keeps it: a QP whose send queue never overflows, and
/// whose WQEs can be waited for. It asks for a completion about once per half queue. Handlers may post with
/// `post_or_queue` and `post_receive`, but not sleep.
class Endpoint {
 public:
  /// A send depth beyond the adapter's is cut to that. Throws InputError if the QP cannot be had.
  Endpoint(Progress& progress, ProtectionDomain& pd, QpCapacity capacity);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  ~Endpoint();

  Qpn number() const { return qp_->number(); }
  Qp& qp() { return *qp_; }
  /// Takes the QP to RTS. Receives may be posted before. Called again, it flushes and resets the QP first.
  void connect(const QpAttributes& attributes);
  /// To the other end of a plain cable.
  void connect(Qpn remote) { connect(default_qp_attributes(driver_.params(), remote)); }
  /// Whether the QP is known to be in the error state.
  bool failed() const { return qp_->state() == QpState::error; }

  /// Gets every receive completion, flushed ones too.
  void on_receive(std::function<void(const Completion&)> handler) { receive_handler_ = std::move(handler); }
  void post_receive(std::uint64_t id, const Chunk& buffer);

  /// Settles, and posts the requests in a row, waiting while the queue is full. Their ids are not used. The
  /// ticket and the callback are the last one's; a callback makes that one signalled.
  Ticket post(std::span<const SendRequest> requests, SendCallback callback = {});
  Ticket post(const SendRequest& request, SendCallback callback = {}) {
    return post({&request, 1}, callback);
  }
  /// The same without yielding: what does not fit is copied, and posted as room appears.
  Ticket post_or_queue(std::span<const SendRequest> requests, SendCallback callback = {});

  /// Sleeps until that WQE has completed, and returns whether it executed. If nothing signalled follows it,
  /// this posts a NOP that is.
  bool wait(Ticket ticket);
  /// Waits for all that has been posted.
  void drain() { wait(Ticket{accepted_}); }
  /// Whether the WQE is known to have failed or been flushed.
  bool lost(Ticket ticket) const;

  /// For Progress.
  void handle(const Completion& completion);

 private:
  /// A request that waits for room, with its own copy of what it points to.
  struct Queued {
    SendRequest request;
    std::vector<Chunk> gather;
    std::vector<std::byte> inline_data;
    SendCallback callback;
    bool signalled = false;
  };
  struct Sleeper {
    ThreadId thread{};
    const std::uint64_t* counter = nullptr;
    std::uint64_t until = 0;
  };
  struct LostRun {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  bool has_room() const { return posted_ - completed_ < depth_; }
  void add(const SendRequest& request, bool signalled, SendCallback callback);
  void post_backlog();
  void sleep_until(const std::uint64_t& counter, std::uint64_t until, const char* waiting_for);

  Progress& progress_;
  Driver& driver_;
  std::unique_ptr<Qp> qp_;
  std::uint32_t depth_ = 0;
  // The last ticket that has been given out, written to the queue, completed, and marked as signalled.
  std::uint64_t accepted_ = 0;
  std::uint64_t posted_ = 0;
  std::uint64_t completed_ = 0;
  std::uint64_t signalled_ = 0;
  std::vector<SendCallback> callbacks_;
  std::deque<Queued> backlog_;
  std::vector<Sleeper> sleepers_;
  std::vector<LostRun> lost_;
  std::function<void(const Completion&)> receive_handler_;
};

}  // namespace hcasim
