#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/flat_map.hpp"
#include "base/probe.hpp"
#include "testbench/audit/linger.hpp"
#include "testbench/audit/mapped_pages.hpp"
#include "testbench/audit/meant_pages.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// Finds what one node leaves exposed, from four things alone: what the application means to share, what the
/// driver grants, when the driver declares a grant revoked, and what the adapter touched. It translates
/// nothing. Under an IOMMU it also hears what is mapped, and a key reaches no more than that. Its memory
/// follows the number of live keys, not the length of the run.
class Audit final : public AuditListener {
 public:
  explicit Audit(Probe& probe) : probe_(probe) { probe.set_audit(*this); }

  void on_share(IoId io, Key key, std::span<const Extent> pages) override;
  void on_return(IoId io, Time at) override;
  void on_grant(const Grant& grant) override;
  void on_revoke(GrantId id, Key last, Time at) override;
  void on_touch(const Touch& touch) override;
  void on_share_of_standing_key(IoId io, Key key, std::uint64_t bytes) override;
  void on_map(const DmaMapping& mapping) override { mapped_.map(mapping); }
  void on_unmap(const DmaMapping& mapping, bool deferred) override { mapped_.unmap(mapping, deferred); }
  void on_iotlb_wipe(Time at) override;

  /// For an application whose pages may change while it shares them. `update` is called with the key of each
  /// access before that is judged, and may call `mean_instead`.
  void before_each_touch(std::function<void(Key)> update) { before_touch_ = std::move(update); }
  /// Whether the I/O has shared something and not returned.
  bool is_open(IoId io) { return open_ios_.find(static_cast<std::uint64_t>(io)) != nullptr; }
  /// Replaces the pages that an open I/O means to be reached through that key.
  void mean_instead(IoId io, Key key, std::span<const Extent> pages);

  /// What is still exposed counts as lingering until `end`.
  Safety findings(Time end) const;

 private:
  /// A region, FMR or window.
  struct Holder {
    std::vector<Key> live;      ///< Oldest first.
    std::uint64_t granted = 0;  ///< How many keys it has ever had; this numbers the newest.
    std::uint64_t bytes = 0;    ///< Of the newest key.
    Access rights = Access::local_read;
    bool ever_shared = false;
    std::uint32_t sharers = 0;  ///< Chunks of I/Os that have not returned.

    std::int64_t exposed() const {
      return !live.empty() && has_any(rights, remote_rights) ? static_cast<std::int64_t>(bytes) : 0;
    }
  };
  struct Use {
    KeyNumber key;
    std::uint64_t reach = 0;
    std::uint64_t shared = 0;
    Access rights = Access::local_read;
  };
  /// The place of an open I/O, which is free for another once it has returned.
  using Slot = std::uint32_t;

  Holder& holder(GrantId id) { return holders_[static_cast<std::size_t>(id)]; }
  std::optional<GrantId> owner_of(Key key);
  std::optional<GrantId> owner_of_superseded(Key key) const;
  Slot open(IoId io);
  void add_use(Slot slot, GrantId id, std::uint64_t shared);
  std::uint64_t within_iommu(std::uint64_t bytes) const;
  void add_exposed(std::int64_t change, Time at);
  MappedPages::Fate fate_of(Slot slot);
  void judge_exposure(std::vector<Use>& uses, MappedPages::Fate fate, Time at);

  Probe& probe_;
  std::function<void(Key)> before_touch_;
  std::vector<Holder> holders_;
  FlatMap<GrantId> newest_keys_;

  FlatMap<Slot> open_ios_;
  std::vector<std::vector<Use>> uses_;  ///< By slot.
  std::vector<Slot> free_slots_;
  MeantPages meant_;
  std::vector<KeyNumber> lingering_;
  MappedPages mapped_;
  std::int64_t exposed_ = 0;  ///< What all live keys name.
  Linger linger_;
  Linger linger_until_wipe_;  ///< Of I/Os whose pages go at the next wipe of the IOTLB, if their keys last.
  Safety safety_;
};

}  // namespace hcasim
