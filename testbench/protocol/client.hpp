#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "base/flat_map.hpp"
#include "model/sim_thread.hpp"
#include "testbench/protocol/pacer.hpp"
#include "testbench/protocol/server.hpp"

namespace hcasim {

/// The end that runs the mode under study. A thread for each slot exposes a buffer, sends a request that
/// names its chunks, sleeps until the reply, and withdraws the buffer.
class Client final : private EventSink {
 public:
  Client(Side& side, Side& server_side, const RunParams& params, Verifier* verifier);

  /// For the director: returns when every event has ended.
  void run(EventSource& events);
  const Server& server() const { return server_; }
  /// When the next event starts, if none is under way; otherwise the present.
  Time idle_until() const {
    return pacer_ && pacer_->in_flight() == 0 && !pacer_->done() ? next_due_ : sim_now();
  }
  std::uint64_t events_ended() const { return events_ended_; }
  /// The limit that the last failed request met.
  const std::string& failure_cause() const { return failure_cause_; }
  /// Whether an I/O above the inline limit has travelled in messages.
  bool sent_large_inline() const { return sent_large_inline_; }

  /// Told, if set, whether the program now waits for a call or an I/O, or has something else to do.
  std::function<void(bool)> on_program_waits;

 private:
  /// The part of an I/O that no request has taken yet.
  struct Remainder {
    Io* io = nullptr;
    std::uint64_t offset = 0;
  };

  void issue(Event& event, Time due) override;
  bool acts_on(EventKind kind) const override { return application_.acts_on(kind); }
  void advance(Time now);

  bool work_on_next(std::uint32_t slot);
  void open(Io& io);
  void take_part(Request& request, Remainder part);
  bool expose(Request& request);
  void exchange(Request& request);
  void on_reply(std::uint32_t buffer, const Completion& message);
  void withdraw(Request& request);
  void finish(Request& request, Time taken);
  void close(Io& io);

  Side& side_;
  Platform& platform_;
  Platform& server_platform_;
  Probe& probe_;
  const ProtocolParams& protocol_;
  const ReplayParams& replay_;
  Verifier* verifier_;
  std::vector<Request> requests_;
  Server server_;
  Workers threads_;
  ApplicationThread application_;

  std::unique_ptr<Pacer> pacer_;
  Timer timer_{[this] { advance(sim_now()); }};
  Time next_due_;
  Time latest_end_;
  Condition finished_;
  std::exception_ptr failure_;

  std::deque<Io> ios_;
  std::vector<Io*> free_ios_;
  std::uint64_t issued_ = 0;
  std::uint64_t events_ended_ = 0;
  std::string failure_cause_;
  bool sent_large_inline_ = false;
  std::deque<Remainder> waiting_;
  bool about_to_look_ =
      false;  ///< The running thread takes the next I/O itself, so none need be woken for it.
  FlatMap<std::uint32_t> slots_by_key_;
  std::vector<Extent> scratch_;
  std::vector<TrackId> tracks_;
};

}  // namespace hcasim
