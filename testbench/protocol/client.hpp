#pragma once

#include <functional>

#include "testbench/protocol/application.hpp"
#include "testbench/protocol/replay.hpp"
#include "testbench/protocol/requester.hpp"

namespace hcasim {

/// A program that makes its I/Os, with the mode under study, to a server that is always ready.
class Client final : private EventSink {
 public:
  /// What the run as a whole wants to hear of.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void on_io_start(std::uint32_t client, const Requester::Io& io) = 0;
    virtual void on_io_end(std::uint32_t client, const Requester::Io& io) = 0;
    /// A call other than an I/O is about to be made.
    virtual void on_call(std::uint32_t client, const Event& call) = 0;
    virtual void on_wait(std::uint32_t client, bool begins) = 0;
  };

  static ConnectionShape shape_for(const ProtocolParams& protocol, const ModeInfo& mode,
                                   std::uint32_t inline_capacity);

  Client(Side& side, std::uint32_t number, const RunParams& params, std::uint64_t seed,
         Instruments instruments, Observer& observer);

  Replay& replay() { return replay_; }
  const Replay& replay() const { return replay_; }
  const Requester& requester() const { return requester_; }

 private:
  void issue(Event& event, Time due) override;
  bool acts_on(EventKind kind) const override { return application_.acts_on(kind); }
  void on_wait(std::uint32_t /*process*/, bool begins, Time /*at*/) override {
    observer_.on_wait(number_, begins);
  }
  void end_io(const Requester::Io& io);

  Side& side_;
  std::uint32_t number_;
  Observer& observer_;
  AssumedBuffers buffers_;
  Replay replay_;
  Requester requester_;
  ApplicationThread application_;
};

}  // namespace hcasim
