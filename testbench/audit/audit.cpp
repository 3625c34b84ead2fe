#include "testbench/audit/audit.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace hcasim {

void Audit::on_grant(const Grant& grant) {
  if (static_cast<std::size_t>(grant.id) >= holders_.size())
    holders_.resize(static_cast<std::size_t>(grant.id) + 1);
  Holder& granted = holder(grant.id);
  const std::int64_t before = granted.exposed();
  if (!granted.live.empty()) newest_keys_.erase(granted.live.back().value);
  newest_keys_[grant.key.value] = grant.id;
  granted.live.push_back(grant.key);
  ++granted.granted;
  granted.bytes = grant.bytes;
  granted.rights = grant.rights;
  add_exposed(granted.exposed() - before, grant.at);
}

void Audit::on_revoke(GrantId id, Key last, Time at) {
  if (static_cast<std::size_t>(id) >= holders_.size()) return;
  Holder& revoked = holder(id);
  const auto newest_dead = std::find(revoked.live.rbegin(), revoked.live.rend(), last);
  if (newest_dead == revoked.live.rend()) return;

  const std::int64_t before = revoked.exposed();
  revoked.live.erase(revoked.live.begin(), newest_dead.base());
  if (revoked.live.empty()) {
    newest_keys_.erase(last.value);
    revoked.ever_shared = false;
  }
  const KeyNumber newest{id, revoked.granted - revoked.live.size()};
  linger_.revoked(newest, at);
  if (mapped_.limits_dma()) linger_until_wipe_.revoked(newest, at);
  add_exposed(revoked.exposed() - before, at);
}

void Audit::on_iotlb_wipe(Time at) {
  mapped_.wipe();
  linger_until_wipe_.end_all(at);
}

std::uint64_t Audit::within_iommu(std::uint64_t bytes) const {
  return mapped_.limits_dma() ? std::min(bytes, mapped_.reachable_bytes()) : bytes;
}

void Audit::add_exposed(std::int64_t change, Time at) {
  exposed_ += change;
  probe_.set_level(Gauge::exposed_bytes,
                   static_cast<std::int64_t>(within_iommu(static_cast<std::uint64_t>(exposed_))), at);
}

inline std::optional<GrantId> Audit::owner_of(Key key) {
  const GrantId* id = newest_keys_.find(key.value);
  return id != nullptr ? *id : owner_of_superseded(key);
}

// Only a late access uses such a key, so this search may be slow.
[[gnu::cold]] std::optional<GrantId> Audit::owner_of_superseded(Key key) const {
  const auto found = std::find_if(holders_.begin(), holders_.end(), [&](const Holder& known) {
    return std::find(known.live.begin(), known.live.end(), key) != known.live.end();
  });
  if (found == holders_.end()) return std::nullopt;
  return static_cast<GrantId>(found - holders_.begin());
}

Audit::Slot Audit::open(IoId io) {
  if (const Slot* slot = open_ios_.find(static_cast<std::uint64_t>(io))) return *slot;
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<Slot>(uses_.size()));
    uses_.emplace_back();
  }
  const Slot slot = free_slots_.back();
  free_slots_.pop_back();
  return open_ios_[static_cast<std::uint64_t>(io)] = slot;
}

void Audit::on_share(IoId io, Key key, std::span<const Extent> pages) {
  const std::optional<GrantId> owner = owner_of(key);
  if (!owner) return;  // Should the key work all the same, the access will count as a violation.
  holder(*owner).ever_shared = true;
  std::uint64_t shared = 0;
  for (const Extent& range : pages) shared += range.length;
  const Slot slot = open(io);
  add_use(slot, *owner, shared);
  meant_.add(slot, *owner, pages);
}

void Audit::on_share_of_standing_key(IoId io, Key key, std::uint64_t bytes) {
  if (const std::optional<GrantId> owner = owner_of(key)) add_use(open(io), *owner, bytes);
}

void Audit::add_use(Slot slot, GrantId id, std::uint64_t shared) {
  Holder& sharing = holder(id);
  ++sharing.sharers;
  uses_[slot].push_back({{id, sharing.granted}, within_iommu(sharing.bytes), shared, sharing.rights});
}

void Audit::mean_instead(IoId io, Key key, std::span<const Extent> pages) {
  const std::optional<GrantId> owner = owner_of(key);
  if (!owner || !is_open(io)) return;
  const Slot slot = open(io);
  meant_.remove(slot, *owner);
  meant_.add(slot, *owner, pages);
}

void Audit::on_touch(const Touch& touch) {
  if (before_touch_) before_touch_(touch.key);
  const std::optional<GrantId> owner = owner_of(touch.key);
  if (!owner) {
    ++safety_.violations;
    return;
  }
  // Keys that carry no I/O, such as those of message buffers, have no meaning to compare with.
  const Holder& touched = holder(*owner);
  if (!touched.ever_shared || (!touch.remote && touched.sharers == 0)) return;
  const bool meant = touch.key == touched.live.back() && meant_.covers(*owner, touch.ranges);
  if (!meant) ++safety_.wrong_page_accesses;
}

void Audit::on_return(IoId io, Time at) {
  const Slot* found = open_ios_.find(static_cast<std::uint64_t>(io));
  if (found == nullptr) {
    linger_.returned({}, at);
    return;
  }
  const Slot slot = *found;
  free_slots_.push_back(slot);
  open_ios_.erase(static_cast<std::uint64_t>(io));
  for (const Use& use : uses_[slot]) --holder(use.key.id).sharers;
  judge_exposure(uses_[slot], fate_of(slot), at);
  meant_.remove_all(slot);
  uses_[slot].clear();
}

MappedPages::Fate Audit::fate_of(Slot slot) {
  if (!mapped_.limits_dma()) return MappedPages::Fate::kept;
  std::optional<MappedPages::Fate> worst;
  meant_.for_each_page(slot, [&](std::uint64_t page) {
    worst = std::max(worst.value_or(MappedPages::Fate::gone), mapped_.fate_of(page));
  });
  return worst.value_or(MappedPages::Fate::kept);
}

void Audit::judge_exposure(std::vector<Use>& uses, MappedPages::Fate fate, Time at) {
  const auto by_key = [](const Use& a, const Use& b) { return a.key < b.key; };
  if (!std::is_sorted(uses.begin(), uses.end(), by_key)) std::sort(uses.begin(), uses.end(), by_key);
  lingering_.clear();
  std::uint64_t excess = 0;
  for (auto use = uses.begin(); use != uses.end();) {
    Use whole = *use;
    for (++use; use != uses.end() && use->key == whole.key; ++use) whole.shared += use->shared;
    if (!has_any(whole.rights, remote_rights)) continue;

    const Holder& used = holder(whole.key.id);
    const bool lingers =
        fate != MappedPages::Fate::gone && whole.key.number > used.granted - used.live.size();
    const std::uint64_t outside = whole.reach - std::min(whole.reach, whole.shared);
    if (lingers) lingering_.push_back(whole.key);
    excess += outside;
    safety_.writable |= (lingers || outside != 0) && has_any(whole.rights, Access::remote_write);
  }
  safety_.excess_bytes_max = std::max(safety_.excess_bytes_max, excess);
  Linger& linger = fate == MappedPages::Fate::until_wipe ? linger_until_wipe_ : linger_;
  linger.returned(lingering_, at);
}

Safety Audit::findings(Time end) const {
  Safety safety = safety_;
  const Linger::Totals kept = linger_.totals(end);
  const Linger::Totals wiped = linger_until_wipe_.totals(end);
  const double share_wiped =
      wiped.ios == 0 ? 0 : static_cast<double>(wiped.ios) / static_cast<double>(kept.ios + wiped.ios);
  safety.linger_us_mean = kept.mean_us + (wiped.mean_us - kept.mean_us) * share_wiped;
  safety.linger_us_max = std::max(kept.max_us, wiped.max_us);
  safety.keys_outlast_run = safety.linger_us_max > std::max(kept.revoked_max_us, wiped.revoked_max_us);
  return safety;
}

}  // namespace hcasim
