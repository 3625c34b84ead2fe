#pragma once

#include <cstdint>
#include <vector>

#include "firmware_cmds/abi/doorbells.hpp"
#include "host_driver/driver.hpp"
#include "host_driver/verbs/work.hpp"

namespace hcasim {

/// Where one of a QP's two rings lies in its region, and how much a WQE may hold.
struct QueueShape {
  std::uint32_t depth = 0;
  std::uint32_t max_chunks = 0;
  std::uint32_t max_inline = 0;
  std::uint32_t max_inline_pages = 0;
  bool sends_datagrams = false;
  std::uint32_t offset = 0;
  std::uint8_t log_slots = 0;
  std::uint8_t log_stride = 0;

  /// `wqe_bytes` is the size of the largest WQE. The ring starts at `from`, or just after.
  void place(std::uint32_t from, std::uint64_t wqe_bytes);
  std::uint32_t slots() const { return 1U << log_slots; }
  std::uint32_t end() const { return offset + (slots() << log_stride); }
  /// WQEs are counted from 0 as they are posted.
  std::uint32_t slot_of(std::uint32_t wqe) const { return wqe & (slots() - 1); }
  std::uint32_t address_of(std::uint32_t wqe) const { return offset + (slot_of(wqe) << log_stride); }
  /// The first WQE, from `oldest` on, that lies at `address`.
  std::uint32_t wqe_at(std::uint32_t address, std::uint32_t oldest) const {
    return oldest + slot_of(((address - offset) >> log_stride) - oldest);
  }
};

/// What the two queues of a QP have alike.
class WorkQueue {
 public:
  WorkQueue(Driver& driver, Qpn qpn, BusAddress ring, const QueueShape& shape)
      : driver_(driver), qpn_(qpn), ring_(ring), shape_(shape) {}

  const QueueShape& shape() const { return shape_; }
  /// Posted, and not yet known to be done.
  std::uint32_t outstanding() const { return head_ - tail_; }

 protected:
  /// Stores the next WQE, and describes it in the one before.
  void store(ConstBytes wqe, const WqeLink& link);
  /// Moves the tail past the WQE that `cqe` names, and returns that WQE's number.
  std::uint32_t retire_through(const Cqe& cqe);

  Driver& driver_;
  Qpn qpn_;
  BusAddress ring_;
  QueueShape shape_;
  std::uint32_t head_ = 0;
  std::uint32_t tail_ = 0;
  std::uint32_t unrung_ = 0;
};

class SendQueue : public WorkQueue {
 public:
  SendQueue(Driver& driver, Qpn qpn, BusAddress ring, const QueueShape& shape);
  /// What comes before the data of the largest WQE.
  static std::uint32_t header_bytes(bool sends_datagrams) {
    return next_segment_size + (sends_datagrams ? DatagramSegment::size : RemoteSegment::size);
  }
  static std::uint64_t largest_wqe(const QueueShape& shape);

  /// Writes the WQE, under this `id` and signal instead of its own. ENOMEM if the queue is full.
  Errno add(const SendRequest& request, std::uint64_t id, bool signalled);
  /// Tells the adapter of what has been added.
  void ring();
  Completion complete(const Cqe& cqe);
  /// After an error CQE has been completed: the one for the next WQE, if the card leaves that to software.
  std::optional<Cqe> implied_flush() const;

 private:
  struct Posted {
    std::uint64_t id = 0;
    WqeOpcode opcode = WqeOpcode::nop;
    GrantMark ends;  ///< The keys that are dead once it has executed.
    bool has_doorbell = false;
  };

  void ring_with_wqe() const;
  GrantMark note_grants(const SendRequest& request);

  std::vector<Posted> posted_;
  SendDoorbell doorbell_;
};

/// What a receive's CQE says. `id` is that of its WQE.
Completion receive_completion(Driver& driver, std::uint64_t id, const Cqe& cqe);

class ReceiveQueue : public WorkQueue {
 public:
  ReceiveQueue(Driver& driver, Qpn qpn, BusAddress ring, const QueueShape& shape);

  Errno add(const ReceiveRequest& request);
  void ring();
  Completion complete(const Cqe& cqe);

 private:
  std::vector<std::uint64_t> ids_;
  ReceiveDoorbell doorbell_;
};

}  // namespace hcasim
