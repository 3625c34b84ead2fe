// The ranks of an MPI trace, which send to each other and wait for each other.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "testbench/protocol/mpi/rank_program.hpp"
#include "testbench/protocol/replay.hpp"
#include "testbench/runner/scenario.hpp"
#include "testbench/runner/what_if.hpp"

namespace hcasim {
namespace {

/// Each takes a QP at both ends, and some tens of KiB of the simulator's memory.
constexpr std::size_t max_rank_pairs = 40'000;

class TalkingRanks final : public Scenario, private EventSink {
 public:
  explicit TalkingRanks(const RunSetup& setup) : setup_(setup), trace_(*setup.job.trace), run_(setup.run) {
    const RanksSummary& summary = trace_.summary.ranks;
    for (const RanksSummary::Process& process : summary.processes) {
      if (process.rank) members_.push_back({*process.rank});
    }
    std::sort(members_.begin(), members_.end(),
              [](const Member& a, const Member& b) { return a.rank < b.rank; });
    for (const RanksSummary::Process& process : summary.processes) {
      member_of_process_.push_back(process.rank ? &member(*process.rank) : nullptr);
      run_.replay.events_of_ranks.push_back(process.events);
    }
    refuse_too_many();
    for (const auto& [low, high] : summary.pairs) {
      member(low).peers.push_back(high);
      if (low != high) member(high).peers.push_back(low);
    }
    for (std::uint32_t i = 0; i < members_.size(); ++i) {
      Member& each = members_[i];
      each.node = i / run_.cluster.ranks_per_node;
      if (each.peers.empty())
        each.peers.push_back(each.rank);  // A mode may need a send queue to set itself up.
      std::sort(each.peers.begin(), each.peers.end());
    }
  }

  std::vector<NodePlan> plan() const override {
    std::vector<NodePlan> nodes;
    for (const Member& each : members_) {
      if (each.node < nodes.size()) continue;
      const bool alone = run_.cluster.ranks_per_node == 1;
      nodes.push_back({alone ? fmt::format("rank{}", each.rank) : fmt::format("node{}", each.node), "rank",
                       &setup_.config});
    }
    return nodes;
  }

  void set_up(Cluster& cluster, std::deque<RunningNode>& nodes) override {
    nodes_ = &nodes;
    for (Member& each : members_) open_side(each);
    for (const Member& each : members_) connect(each);
    const std::uint32_t slots = Messenger::mode_slots(run_);
    for (RunningNode& node : nodes) {
      node.set_up([&] {
        for (Side& side : node.sides) {
          side.start_mode(setup_.mode, ModeRole::remote, slots);
          side.start_local_mode_too(setup_.mode, slots);
        }
      });
    }
    for (Member& each : members_) {
      each.program =
          std::make_unique<RankProgram>(*each.side, each.rank, each.peers, run_, setup_.instruments,
                                        [this](const Event& event, Time at) { end_event(event, at); });
    }
    cluster.on_standstill = [this] { resolve_standstill(); };
  }

  // Ranks that wait for each other cannot be stopped after a warm-up, so measuring starts while they run.
  void play(const std::function<void(MeasuredIos)>& start_measuring) override {
    start_measuring_ = [&] {
      for (Member& each : members_) each.program->start_measuring(sim_now());
      start_measuring({.count = trace_.summary.ios() - run_.replay.warmup});
    };
    if (run_.replay.warmup == 0) start_measuring_();
    events_ = open_trace(trace_.input);
    replay_.emplace(run_.replay, static_cast<EventSink&>(*this)).start(*events_);
    replay_->wait();
    if (ios_ended_ < run_.replay.warmup)
      throw InputError({"workload.warmup"}, "the ranks came to a stop before the warm-up was over");
  }

  void describe(RunResult& result) override {
    std::string overrun;
    for (const Member& each : members_) {
      result.ranks.push_back(each.program->result());
      result.ranks.back().node = node_of(each).result.name;
      const Messenger& messenger = each.program->messenger();
      if (overrun.empty()) overrun = messenger.first_overrun();
      if (result.failure_cause.empty()) result.failure_cause = messenger.failure_cause();
      if (result.what_if_reason.empty() && messenger.requester().sent_large_inline())
        result.what_if_reason = objection_to_large_inline(run_.protocol);
    }
    if (!overrun.empty())
      result.notes.push_back(overrun + ", which MPI would refuse; such messages are delivered whole");
    if (run_.replay.warmup != 0) {
      result.notes.push_back(fmt::format(
          "the run time is not the whole program's: it starts after a warm-up of {} sends and receives",
          run_.replay.warmup));
    }
    if (const std::uint64_t left = trace_.summary.ios() - ios_ended_; left != 0) {
      result.notes.push_back(fmt::format(
          "{} sends and receives are left out: no rank waits for them, and their other ends never came",
          left));
    }
  }

  std::uint64_t events_ended() const override { return replay_ ? replay_->events_ended() : 0; }

 private:
  struct Member {
    Rank rank = 0;
    std::uint32_t node = 0;
    std::vector<Rank> peers;
    Side* side = nullptr;
    std::unique_ptr<RankProgram> program;
  };

  Member& member(Rank rank) {
    return *std::partition_point(members_.begin(), members_.end(),
                                 [&](const Member& each) { return each.rank < rank; });
  }
  RunningNode& node_of(const Member& each) { return (*nodes_)[each.node]; }

  void refuse_too_many() const {
    const Location trace{trace_.input.shown_name()};
    if (ceil_div(members_.size(), run_.cluster.ranks_per_node) > max_nodes) {
      throw InputError(
          trace, fmt::format("its {} ranks need more than the limit of {} nodes; raise --ranks-per-node",
                             members_.size(), max_nodes));
    }
    if (const std::size_t pairs = trace_.summary.ranks.pairs.size(); pairs > max_rank_pairs)
      throw InputError(trace, fmt::format("{} pairs of its ranks exchange messages, and the limit is {}",
                                          pairs, max_rank_pairs));
  }

  void open_side(Member& each) {
    RunningNode& node = node_of(each);
    const auto peers = static_cast<std::uint32_t>(each.peers.size());
    node.node.call([&] {
      each.side = &node.sides.emplace_back(
          *node.driver, node.config, run_.protocol,
          Messenger::shape_for(run_, setup_.mode, setup_.inline_capacity(), peers), node.sides.size());
      if (setup_.assumes_buffers() || trace_.summary.ranks.all_collectives() != 0)
        each.side->memory.populate(0, AssumedBuffers::base, run_.buffers.footprint);
    });
  }

  void connect(const Member& each) {
    node_of(each).node.call([&] {
      for (std::uint32_t connection = 0; connection < each.peers.size(); ++connection) {
        const Member& peer = member(each.peers[connection]);
        const auto back =
            std::lower_bound(peer.peers.begin(), peer.peers.end(), each.rank) - peer.peers.begin();
        each.side->connections.connect(
            connection,
            peer.side->connections.address_of(static_cast<std::uint32_t>(back), node_of(peer).node.lid));
      }
    });
  }

  void issue(Event& event, Time due) override {
    member_of_process_[event.process]->program->issue(event, due);
  }
  bool acts_on(EventKind kind) const override { return members_.front().program->acts_on(kind); }
  void on_wait(std::uint32_t process, bool begins, Time at) override {
    const Member& each = *member_of_process_[process];
    each.program->time_split().mark_call(begins, at);
    node_of(each).mark_wait(begins);
  }

  void end_event(const Event& event, Time at) {
    if (event.kind == EventKind::io && ++ios_ended_ == run_.replay.warmup) start_measuring_();
    replay_->ended_elsewhere(event, at);
  }

  /// Nothing is under way, though not every event has ended.
  void resolve_standstill() {
    constexpr std::size_t most_named = 16;
    if (!replay_ || replay_->read_further()) return;
    std::vector<std::string> waits;
    for (const Member& each : members_) {
      if (!each.program->time_split().is_in_a_call()) continue;
      waits.push_back(each.program->describe_wait());
      if (waits.back().empty())
        return;  // It waits for something else than a peer, which the cluster will report.
    }
    if (waits.empty()) return replay_->abandon();
    if (waits.size() > most_named) {
      waits[most_named] = fmt::format("and {} more ranks", waits.size() - most_named);
      waits.resize(most_named + 1);
    }
    throw InputError({trace_.input.shown_name()},
                     "deadlock, the ranks would wait for ever: " + join(waits, "; "));
  }

  const RunSetup& setup_;
  const RecordedWorkload& trace_;
  RunParams run_;
  std::vector<Member> members_;  ///< In the order of their ranks.
  std::vector<Member*> member_of_process_;
  std::deque<RunningNode>* nodes_ = nullptr;
  std::unique_ptr<EventSource> events_;
  std::optional<Replay> replay_;
  std::function<void()> start_measuring_;
  std::uint64_t ios_ended_ = 0;
};

}  // namespace

std::string why_ranks_cannot_talk(const RunSetup& setup) {
  const RunParams& run = setup.run;
  const RanksSummary& ranks = setup.job.trace->summary.ranks;
  if (!ranks.can_talk()) return ranks.why_not_talking;
  if (run.replay.pace != Pace::dependent) return "Ranks wait for each other only at the dependent pace.";
  if (!run.protocol.user_space) return "Ranks talk to each other only under a preset for user space.";
  if (run.cluster.clients > 1) return "With several clients, each replays the trace by itself.";
  if (run.background.depth != 0) return "A background stream needs a server.";
  return {};
}

std::unique_ptr<Scenario> talking_ranks(const RunSetup& setup) {
  return std::make_unique<TalkingRanks>(setup);
}

}  // namespace hcasim
