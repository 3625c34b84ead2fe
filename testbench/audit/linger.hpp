#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/probe_listener.hpp"

namespace hcasim {

/// The nth key that a region, FMR or window has had.
struct KeyNumber {
  GrantId id{};
  std::uint64_t number = 0;

  auto operator<=>(const KeyNumber&) const = default;
};

/// Adds up how long I/Os' keys stay alive after the I/Os have returned, in bounded memory. The maximum is
/// exact. So is the mean, until 65,536 keys wait on behalf of I/Os that have several; further ones follow
/// their last key.
class Linger {
 public:
  struct Totals {
    double mean_us = 0;
    double max_us = 0;
    std::uint64_t ios = 0;
    double revoked_max_us = 0;  ///< Leaves out the keys that are still alive.
  };

  /// `keys` are those of the I/O that are still alive.
  void returned(std::span<const KeyNumber> keys, Time at);
  /// `newest` and all earlier keys of its holder are dead.
  void revoked(KeyNumber newest, Time at);
  /// No I/O waits for anything any more.
  void end_all(Time at);
  Totals totals(Time end) const;

 private:
  /// I/Os that wait for one key, or for several of one holder.
  struct Batch {
    std::uint64_t number = 0;
    std::uint64_t ios = 0;
    Time earliest;
    double later_us = 0;  ///< The sum of how much later than `earliest` each returned.
  };
  /// An I/O that waits for several keys.
  struct Group {
    Time returned;
    std::size_t keys_left = 0;
  };
  struct Membership {
    std::uint64_t number = 0;
    std::uint32_t group = 0;
  };
  struct Waiting {
    std::vector<Batch> batches;
    std::vector<Membership> groups;
  };

  Waiting& waiting_for(GrantId id);
  void add_to_batch(KeyNumber key, Time at, std::uint64_t ios);
  void count(const Batch& batch, Time end);

  std::vector<Waiting> waiting_;
  std::vector<Group> groups_;
  std::vector<std::uint32_t> free_groups_;
  std::size_t memberships_ = 0;
  std::uint64_t ios_ = 0;
  double sum_us_ = 0;
  double max_us_ = 0;
};

}  // namespace hcasim
