#pragma once

#include <deque>
#include <map>
#include <vector>

#include "bridges/exec/message.hpp"
#include "bridges/exec/protocol.hpp"
#include "bridges/exec/server/run_trace.hpp"
#include "host_driver/verbs/qp.hpp"

namespace hcasim::exec {

/// A work request that has not completed.
struct Posted {
  std::uint64_t id = 0;
  std::uint64_t serial = 0;  ///< The driver's id for it, as programs repeat theirs.
  Time at;
  std::vector<Chunk> chunks;
  ThreadName poster;
  std::uint64_t first_tag = 0;  ///< In the trace each chunk is an I/O.
};

/// Takes the entries that follow `work` in `list`.
inline Posted read_work(const Work& work, Message& list, std::uint64_t serial, Time now) {
  Posted posted{work.id, serial, now};
  for (std::uint32_t i = 0; i < work.entries && !list.unread().empty(); ++i) {
    const auto entry = list.take<ibv_sge>();
    if (entry.length != 0) posted.chunks.push_back({{entry.lkey}, {entry.addr}, entry.length});
  }
  return posted;
}

/// The receives of a QP or of an SRQ.
class PostedReceives {
 public:
  /// `list` is Work after Work. The answer's number is how many `queue` took.
  Answer post(auto& queue, Message& list) {
    std::deque<Posted> batch;
    std::vector<ReceiveRequest> requests;
    while (!list.unread().empty()) {
      const Posted& posted = batch.emplace_back(read_work(list.take<Work>(), list, ++serials_, {}));
      requests.push_back({posted.serial, posted.chunks});
    }
    const PostResult result = queue.post_receive(requests);
    batch.resize(result.posted);
    for (Posted& posted : batch) by_serial_.emplace(posted.serial, std::move(posted));
    return {.error = static_cast<int>(result.error), .number = static_cast<std::uint32_t>(result.posted)};
  }

  Posted take(std::uint64_t serial) {
    auto entry = by_serial_.extract(serial);
    invariant(!entry.empty(), "a completion names a receive that was not posted");
    return std::move(entry.mapped());
  }
  void clear() { by_serial_.clear(); }

 private:
  std::uint64_t serials_ = 0;
  std::map<std::uint64_t, Posted> by_serial_;
};

}  // namespace hcasim::exec
