#pragma once

#include <map>

#include "model/kernel.hpp"
#include "testbench/protocol/application.hpp"
#include "testbench/protocol/mpi/messenger.hpp"
#include "testbench/protocol/mpi/time_split.hpp"
#include "traces/mpi/collectives.hpp"

namespace hcasim {

/// Carries out one rank's calls. A collective becomes steps of sends and receives.
class RankProgram {
 public:
  using EndHandler = std::function<void(const Event&, Time)>;

  RankProgram(Side& side, Rank rank, std::span<const Rank> peers, const RunParams& params,
              Instruments instruments, EndHandler on_end);

  void issue(Event& event, Time due);
  bool acts_on(EventKind kind) const { return needs_talking_ranks(kind) || application_.acts_on(kind); }

  const Messenger& messenger() const { return messenger_; }
  TimeSplit& time_split() { return time_split_; }
  /// Starts its counts and its time split afresh.
  void start_measuring(Time at);
  RankResult result() const;
  /// "rank 0 waits to receive from rank 1"; empty if none of its calls waits for a peer.
  std::string describe_wait() const;

 private:
  /// A call that has not ended.
  struct Call {
    Event event;
    Time issued;
    std::vector<CollectiveStep> steps;
    std::size_t next_step = 0;
    std::size_t open_postings = 0;
  };

  void start_step(std::uint64_t number, Call& call, Time at);
  Event buffer_of(const Event& call, const CollectiveTransfer& transfer);
  void end_posting(std::uint64_t number, const IoRecord& record);
  void end_call(std::uint64_t number, Time at);
  void end_other_call(const Event& event);
  std::uint64_t registered() const;

  Side& side_;
  Rank rank_;
  EndHandler on_end_;
  TrackId track_;
  AssumedBuffers buffers_;
  Messenger messenger_;
  ApplicationThread application_;
  std::map<std::uint64_t, Call> calls_;
  std::uint64_t calls_made_ = 0;
  std::vector<std::uint64_t> ended_at_once_;
  Timer timer_;

  TimeSplit time_split_;
  Time other_call_began_;
  std::uint64_t registered_before_ = 0;
  std::uint64_t ios_ = 0;
  std::uint64_t collectives_ = 0;
};

}  // namespace hcasim
