#pragma once

#include <map>
#include <memory>
#include <vector>

#include "bridges/exec/server/program_memory.hpp"
#include "bridges/exec/server/queue_pair.hpp"
#include "host_driver/verbs/region.hpp"
#include "host_driver/verbs/window.hpp"

namespace hcasim::exec {

/// One call as a verb sees it.
struct Invocation {
  ThreadName who;
  Call call;
  Message arguments;
  Message results;
  Time begin;
  Handle fresh = 0;  ///< For what it makes.
};

/// An open device, and all that a program has made on it. Its verbs and its destructor run on a thread of the
/// card's node. Verbs sleep, so each holds on to what it uses, and the last holder destroys it.
class UserContext {
 public:
  /// `files` are in the order of `Passed`.
  UserContext(Card& card, RunTrace& trace, std::int32_t process, std::vector<Descriptor> files,
              std::shared_ptr<UnmapWatch> watch);

  Card& card() const { return card_; }
  ProgramMemory& memory() { return memory_; }
  std::int32_t process() const { return process_; }
  /// These become readable when the program has gone.
  std::array<int, 2> signs_of_death() const { return {lifeline_.get(), process_file_.get()}; }
  /// Whether the program has been given something to act on since the last call.
  bool take_written() { return memory_.take_written(); }
  bool take_notified();

  Answer carry_out(Invocation& invocation);
  /// Whether polling this CQ means waiting: it was empty at this very time.
  bool polls_again(Handle cq) const;
  /// The QPs at the other end of its connections.
  std::vector<std::shared_ptr<QueuePair>> peers() const;

 private:
  template <typename Object>
  using Table = std::map<Handle, std::shared_ptr<Object>>;

  template <typename Object>
  static std::shared_ptr<Object> find(const Table<Object>& table, Handle handle) {
    const auto found = table.find(handle);
    return found != table.end() ? found->second : nullptr;
  }

  /// What `verb` answers for the call's object, which is in `table`.
  template <typename Object>
  static Answer with(const Table<Object>& table, const Invocation& invocation, auto verb) {
    const std::shared_ptr<Object> object = find(table, invocation.call.object);
    return object ? verb(*object) : Answer{EINVAL};
  }
  static Answer answer_of(Errno error) {
    return {error == Errno::enosys ? EOPNOTSUPP : static_cast<int>(error)};
  }

  // memory_verbs.cpp
  Answer alloc_pd(const Invocation& invocation);
  Answer reg_mr(const Invocation& invocation, Handle pd, const RegionArguments& wanted,
                MemoryRegion* replaced = nullptr);
  Answer rereg_mr(Invocation& invocation);
  Answer dereg_mr(const Invocation& invocation, Handle region);
  Answer alloc_mw(const Invocation& invocation, Domain& domain);
  Answer bind_mw(Invocation& invocation, QueuePair& qp);

  // queue_verbs.cpp
  Answer create_comp_channel(Invocation& invocation);
  Answer create_cq(Invocation& invocation);
  Answer on_cq(Invocation& invocation, CompletionQueue& queue);
  Answer poll_cq(Invocation& invocation, CompletionQueue& queue);
  Answer create_srq(Invocation& invocation);
  static Answer on_srq(Invocation& invocation, SharedQueue& queue);
  Answer create_ah(Invocation& invocation, Domain& domain) const;
  Answer destroy_ah(Handle address);
  Answer create_qp(Invocation& invocation);
  Answer on_qp(Invocation& invocation, QueuePair& qp);

  void record(const Invocation& invocation, Event event) const;

  Card& card_;
  RunTrace& trace_;
  std::int32_t process_;
  Descriptor lifeline_;
  Descriptor process_file_;
  ProgramMemory memory_;
  std::shared_ptr<EventPipe> events_;
  // Each may depend on those before it.
  Table<Domain> pds_;
  Table<EventPipe> channels_;
  Table<CompletionQueue> cqs_;
  Table<MemoryRegion> regions_;
  Table<Window> windows_;
  Table<SharedQueue> srqs_;
  Table<QueuePair> qps_;
};

}  // namespace hcasim::exec
