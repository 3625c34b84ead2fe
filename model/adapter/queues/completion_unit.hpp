#pragma once

#include <vector>

#include "firmware_cmds/queue_number.hpp"
#include "model/adapter/queues/context_cache.hpp"
#include "model/adapter/queues/event_unit.hpp"

namespace hcasim {

/// The CQs.
class CompletionUnit {
 public:
  CompletionUnit(const AdapterParams& params, PostedWrites& posted, TableStore& tables,
                 ContextCache& contexts, HostAccess& host, EventUnit& events, Probe& probe)
      : params_(params),
        posted_(posted),
        tables_(tables),
        contexts_(contexts),
        host_(host),
        events_(events),
        probe_(probe) {}

  bool is_open(Cqn cqn) const { return index_of(cqn) < queues_.size() && queues_[index_of(cqn)].open; }
  void open(Cqn cqn, const CqContext& context);
  void close(Cqn cqn) { queues_[index_of(cqn)] = {}; }
  /// False if the entries that are waiting would not fit. Moves `time` past the last write to the old ring.
  bool resize(Cqn cqn, const CqContext& ring, Time& time);
  void close_all() { queues_.clear(); }

  void post(Cqn cqn, const Cqe& entry, bool solicited, Time ready);

  /// An armed CQ raises one event, at once if it holds an entry that software has not consumed.
  void arm(Cqn cqn, bool solicited_only);
  bool has_unconsumed(Cqn cqn) const {
    return is_open(cqn) && queues_[index_of(cqn)].producer != queues_[index_of(cqn)].consumer;
  }
  void consume(Cqn cqn, std::uint32_t count);
  void set_consumer(Cqn cqn, std::uint32_t index);

 private:
  enum class Armed : std::uint8_t { no, for_solicited, for_any };
  struct Queue {
    CqContext context;
    TrackId track{};
    bool open = false;
    bool broken = false;
    Armed armed = Armed::no;
    std::uint32_t producer = 0;
    std::uint32_t consumer = 0;
    std::uint32_t last_solicited = 0;  ///< `producer` just after that entry.
    std::uint32_t announced = 0;       ///< `producer` at the last event.
    Time last_written;
  };

  std::uint32_t index_of(Cqn cqn) const { return queue_index(raw(cqn), tables_.layout.log_cqs); }
  /// Whether fewer than 2^`log_size` entries are waiting.
  bool has_room(Queue& queue, unsigned log_size, Time& time);
  void notify_if_due(Queue& queue);

  const AdapterParams& params_;
  PostedWrites& posted_;
  TableStore& tables_;
  ContextCache& contexts_;
  HostAccess& host_;
  EventUnit& events_;
  Probe& probe_;
  std::vector<Queue> queues_;
};

}  // namespace hcasim
