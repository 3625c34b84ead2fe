#pragma once

#include <cstdint>
#include <vector>

#include "firmware_cmds/abi/doorbells.hpp"
#include "host_driver/core/ring.hpp"

namespace hcasim {

/// The completion, asynchronous and command EQs, and the interrupt handler that drains them.
class EventQueues {
 public:
  /// An armed CQ has at most one event waiting, so this many can never overrun the completion EQ.
  static constexpr std::uint32_t max_cqs = 2048;

  explicit EventQueues(Driver& driver);
  EventQueues(const EventQueues&) = delete;
  EventQueues& operator=(const EventQueues&) = delete;
  ~EventQueues();

  Eqn completion_eq() const { return queues_[0].number; }
  Eqn asynchronous_eq() const { return queues_[1].number; }
  Eqn command_eq() const { return queues_[2].number; }

  void on_interrupt();

 private:
  struct Queue {
    Eqn number{};
    EntryRing ring;

    std::uint32_t bit() const { return 1U << raw(number); }
  };

  void add_queue(std::uint32_t entries);
  void map_events(std::uint32_t modifier_bits);
  /// Returns whether there was anything.
  bool drain(Queue& queue);
  void dispatch(const Queue& queue, const Eqe& event);
  void set_consumer_index(const Queue& queue);
  void arm_all();
  void ring_doorbell(EqDoorbell::Action action, Eqn eqn, std::uint32_t argument = 0);
  void write_register(std::uint64_t address, std::uint32_t value);

  Driver& driver_;
  Platform& platform_;
  const Device& device_;
  std::vector<Queue> queues_;
};

}  // namespace hcasim
