#pragma once

#include <cstdint>

#include "host_driver/driver.hpp"
#include "host_driver/modes/table.hpp"

namespace hcasim {

/// For modes that allocate for each request: when the tables or the lock limit refuse, a request waits for
/// others to finish, and fails only if it is refused while it is alone.
class TableRoom {
 public:
  explicit TableRoom(Driver& driver)
      : probe_(driver.probe()), retrying_(driver.platform(), 1), left_(driver.platform()) {}

  /// `attempt` returns an Errno, and holds nothing if it fails. After true, call `leave`.
  bool enter(auto attempt) {
    if (retrying_.available() > 0) {
      if (const Errno error = try_once(attempt); error != Errno::enomem) return error == Errno::ok;
    }
    probe_.count(Counter::resource_waits);
    // Newcomers queue behind this turn, so the others can only become fewer.
    const Turn turn(retrying_, "room in the adapter's tables");
    for (;;) {
      const std::uint32_t others = inside_;
      const Errno error = try_once(attempt);
      if (error != Errno::enomem || others == 0) return error == Errno::ok;
      left_.wait_until("room in the adapter's tables", [&] { return inside_ < others; });
    }
  }

  void leave() {
    --inside_;
    left_.wake_all();
  }

 private:
  Errno try_once(auto& attempt) {
    ++inside_;
    const Errno error = attempt();
    if (error != Errno::ok) leave();
    return error;
  }

  Probe& probe_;
  Semaphore retrying_;
  WaitQueue left_;
  std::uint32_t inside_ = 0;
};

/// One for each slot, and enough more for a request in many chunks.
inline std::uint64_t keys_for_all_slots(const ModeSetup& setup) {
  return setup.slots + std::min<std::uint64_t>(setup.max_chunks, setup.max_pages());
}

/// The pages that a key of a kernel mode is sized for: those of the largest request, if the MTT has room.
inline std::uint32_t pages_per_key(Driver& driver, std::uint64_t wanted, std::uint64_t most) {
  return static_cast<std::uint32_t>(
      std::max<std::uint64_t>(1, std::min({wanted, most, driver.mtt().largest_range()})));
}

}  // namespace hcasim
