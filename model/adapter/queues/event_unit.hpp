#pragma once

#include <array>
#include <optional>

#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/contexts.hpp"
#include "model/adapter/commands/posted_writes.hpp"
#include "model/adapter/translation/host_access.hpp"
#include "model/fabric/interrupt_target.hpp"

namespace hcasim {

struct InterruptPins {
  sc_core::sc_out<bool>& line;
  InterruptPort& edges;
};

/// The EQs, and the interrupt line that an armed one raises.
class EventUnit {
 public:
  static constexpr std::uint32_t max_eqs = 32;

  EventUnit(const AdapterParams& params, HostAccess& host, PostedWrites& posted, InterruptPins pins);

  bool is_open(Eqn eqn) const { return raw(eqn) < max_eqs && queues_[raw(eqn)].open; }
  void open(Eqn eqn, const EqContext& context);
  void close(Eqn eqn) { queues_[raw(eqn)] = {}; }
  void close_all();
  void route(std::uint64_t mask, Eqn eqn, bool unmap);

  /// To the EQ that MAP_EQ chose for the event's type, if any.
  void post(const Eqe& event, Time ready);
  void post_to(Eqn eqn, const Eqe& event, Time ready);
  /// A retry does not repeat an event that software has yet to take, or a slow handler could never catch up.
  void post_page_fault(const TptAccess& access, Time ready);

  void arm(Eqn eqn, bool always = false);
  void consume(Eqn eqn, std::uint32_t count);
  void set_consumer(Eqn eqn, std::uint32_t index);
  std::uint32_t cause() const { return cause_; }
  void clear_cause(std::uint32_t bits) { cause_ &= ~bits; }
  void lower_line();
  /// A write that lowers the line is due then.
  void expect_clear(Time due);
  /// Of the EQs whose bits are set.
  bool any_unconsumed(std::uint32_t eqs) const;

 private:
  struct Queue {
    EqContext context;
    bool open = false;
    bool always_armed = false;
    std::uint32_t producer = 0;
    std::uint32_t consumer = 0;
    Time last_written;
    Time fires = Time::never();
  };

  static bool has_unconsumed(const Queue& queue) {
    return ((queue.producer - queue.consumer) & ((1U << queue.context.log_size) - 1)) != 0;
  }
  void fire(Queue& queue);
  bool drives_signal() const { return pins_.edges.get_interface() == nullptr; }
  void raise_due();
  void drive_interrupt();
  void drive_signal();
  void drive_edges();

  const EngineParams& params_;
  HostAccess& host_;
  PostedWrites& posted_;
  InterruptPins pins_;
  std::array<Queue, max_eqs> queues_;
  std::array<std::optional<Eqn>, 64> routes_;
  std::uint32_t firing_ = 0;  ///< The EQs whose `fires` is set.
  std::vector<std::pair<Key, VirtualAddress>> untaken_faults_;
  std::uint32_t cause_ = 0;
  bool raised_ = false;
  Time last_clear_;
  bool driving_ = false;
  Timer timer_{[this] { drive_interrupt(); }};
};

}  // namespace hcasim
