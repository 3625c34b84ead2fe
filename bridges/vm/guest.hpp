#pragma once

#include "bridges/vm/emulator.hpp"
#include "testbench/cluster/node.hpp"

namespace hcasim::vm {

/// A guest as the CPU of a node: its accesses go to the node's bus, and the adapter's interrupt line to it.
/// Its clock may be ahead of the simulation's, but never past anything that the adapter has yet to do.
class Guest {
 public:
  Guest(Node& node, const HostParams& host, const BootFiles& files, const CardProfile& card,
        const GuestSpec& spec);

  const Emulator& emulator() const { return emulator_; }

  /// Brings its memory and interrupt up to the present, and starts the access that it stopped for if that is
  /// due. Returns whether it has written to its exchange folder at this moment.
  bool catch_up();

  /// The earliest time at which it executes an instruction or makes an access.
  Time next_action() const;
  /// When DMA that is on its way will next land.
  Time next_dma_write() const {
    return node_.memory.bytes.next_write_to(sim_now(), 0, Emulator::memory_size);
  }
  /// Until it has touched its adapter, no other node can affect it.
  bool is_isolated() const { return !touched_adapter_; }
  /// Whether the first thing that it will do is to use the folder that all guests share.
  bool wants_current_folder() const { return request_.stop == guest_wants_current_folder; }

  /// Lets it run, if it has anything to do before `limit`. Returns whether it does.
  bool resume_until(Time limit);
  void await_stop();

 private:
  enum class State : std::uint8_t { may_run, has_request, reading };

  void transact(tlm::tlm_command command);
  void serve_reads();

  Node& node_;
  const HostParams host_;
  Emulator emulator_;
  SimThread reader_;
  tlm::tlm_generic_payload payload_;

  State state_ = State::may_run;
  GuestRequest request_{};
  Time clock_;
  Time idle_until_;
  Time interrupt_seen_at_ = Time::never();  ///< Never, while the line is low.
  bool told_of_interrupt_ = false;
  bool touched_adapter_ = false;
};

}  // namespace hcasim::vm
