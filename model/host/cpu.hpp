#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/fifo.hpp"
#include "base/probe.hpp"
#include "model/fabric/dma_extension.hpp"
#include "model/fabric/interrupt_target.hpp"
#include "model/host/host_params.hpp"
#include "model/host/memory_bus.hpp"
#include "model/sim_thread.hpp"

namespace hcasim {

/// A host's cores and its scheduler. Software is plain blocking code on SimThreads. Each thread has a clock
/// that runs ahead of the simulation until it settles, and keeps its core until it sleeps. Interrupts steal
/// their time from a core without queueing.
class Cpu : public sc_core::sc_module, public InterruptTarget {
 public:
  using Thread = std::uint32_t;

  tlm_utils::simple_initiator_socket<Cpu> mmio{"mmio"};

  Cpu(const sc_core::sc_module_name& name, const HostParams& params, MemoryBus& memory_bus, Probe& probe);

  /// May be called before the simulation starts, or from any process.
  Thread spawn(std::string name, std::function<void()> body);
  void on_interrupt(std::function<void()> handler) { handler_ = std::move(handler); }
  void on_interrupt_edge() override;
  void wake(Thread thread);
  /// Ends the spin of the threads that watch `written`.
  void notice_write(Extent written, Time at);

  // For the running thread.
  Thread current() const { return current_->id; }
  Time now() const { return current_ != nullptr ? current_->clock : sim_now(); }
  void spend(Time duration) {
    current_->clock += duration;
    working_ += duration;
  }
  /// Takes the time of a copy that lasts `alone` if nothing else uses memory. Yields.
  void copy(std::uint64_t bytes, Time alone);
  void settle();
  void sleep(const char* waiting_for);
  /// As `sleep`, for one of the tasks that a polling thread works on in turn.
  void park(const char* waiting_for);
  void sleep_for(Time duration);
  /// Polls until `watched` is written, `wake` is called or `until` has come.
  void spin(Extent watched, Time until, const char* waiting_for);
  /// Spends the time of a posted write, and returns when it leaves for the bus.
  Time issue_posted_write() {
    spend(params_.mmio_write);
    return current_->clock;
  }
  /// The same for several in a row: when the first leaves. The others follow at `posted_write_interval`.
  Time issue_posted_writes(std::size_t count) {
    const Time first = issue_posted_write();
    spend(params_.mmio_write * (count - 1));
    return first;
  }
  Time posted_write_interval() const { return params_.mmio_write; }
  void mmio_read(std::uint64_t address, Bytes into);

  /// Of all cores together, polling included.
  Time busy() const { return working_ + polling(); }
  Time polling() const;
  /// Without polling, and without the work that cores have taken on beyond the present.
  Time working() const;
  /// "NAME waits for WHAT" for each thread that is blocked and is not an idle daemon.
  std::vector<std::string> waiting() const;
  /// The threads that have run at or after `time`.
  std::vector<std::string> active_since(Time time) const;
  /// The first exception that ended a thread; it pauses the simulation.
  std::exception_ptr failure() const { return failure_; }

 private:
  enum class State : std::uint8_t { running, ready, sleeping, spinning, idle };
  struct Context;
  struct Core {
    Context* owner = nullptr;
    std::uint32_t spinners = 0;  ///< They poll here since `free_at`, unless a thread has taken the core.
    Time free_at;
    Time since;
    Time stolen;  ///< By interrupts, and not yet added to the owner's clock.
    TrackId track{};
  };
  struct Context {
    Thread id = 0;
    std::string name;
    State state = State::idle;
    Time clock;
    Time last_resumed;
    Core* core = nullptr;
    const char* waiting_for = nullptr;
    Extent watched;
    std::optional<SimThread> coroutine;
    bool parked = false;
    bool keeps_context = false;     ///< It pays for no context switch when it next runs.
    tlm::tlm_generic_payload read;  ///< Each thread has its own, because the target waits.
  };

  Context& add_context(std::string name);
  void start_process(Context& context, std::function<void()> body);

  void serve_interrupts();
  void charge_interrupt(Time from, Time duration);
  void make_ready(Context& thread, Time at);
  void assign(Core& core, Context& thread);
  void end_spin(Context& thread, Time at);
  void count_polling(Core& core, Time until);
  void release_core(Context& thread);
  void block(Context& thread);

  HostParams params_;
  MemoryBus& memory_bus_;
  Probe& probe_;
  std::vector<Core> cores_;
  std::vector<std::unique_ptr<Context>> threads_;
  std::vector<Context*> spinners_;
  Fifo<Context*> run_queue_;
  Context* current_ = nullptr;
  Context* interrupts_ = nullptr;
  std::function<void()> handler_;
  Time interrupt_raised_ = Time::never();
  Time interrupt_began_;
  TrackId interrupt_track_;
  Time working_;
  Time polling_;
  std::exception_ptr failure_;
};

}  // namespace hcasim
