#include "testbench/audit/audit.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace hcasim {
namespace {

constexpr unsigned id_bits = 24;

GrantId holder_of(std::uint64_t page) { return static_cast<GrantId>(page % (std::uint64_t{1} << id_bits)); }

/// Calls `visit` with a number for each page of the ranges as reached through one holder, while it returns
/// true.
bool for_each_page(std::span<const Extent> ranges, GrantId id, auto visit) {
  for (const Extent& range : ranges) {
    const std::uint64_t first = range.address.page_number();
    const std::uint64_t end = first + range.address.pages_spanned(range.length);
    for (std::uint64_t page = first; page < end; ++page) {
      if (!visit(page << id_bits | static_cast<std::uint64_t>(id))) return false;
    }
  }
  return true;
}

}  // namespace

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

Audit::OpenIo& Audit::open(IoId io) {
  if (const std::uint32_t* slot = open_ios_.find(static_cast<std::uint64_t>(io))) return slots_[*slot];
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  open_ios_[static_cast<std::uint64_t>(io)] = slot;
  return slots_[slot];
}

void Audit::on_share(IoId io, Key key, std::span<const Extent> pages) {
  const std::optional<GrantId> owner = owner_of(key);
  if (!owner) return;  // Should the key work all the same, the access will count as a violation.
  holder(*owner).ever_shared = true;
  std::uint64_t shared = 0;
  for (const Extent& range : pages) shared += range.length;
  OpenIo& opened = open(io);
  add_use(opened, *owner, shared);
  mean(opened, *owner, pages);
}

void Audit::on_share_of_standing_key(IoId io, Key key, std::uint64_t bytes) {
  if (const std::optional<GrantId> owner = owner_of(key)) add_use(open(io), *owner, bytes);
}

void Audit::add_use(OpenIo& opened, GrantId id, std::uint64_t shared) {
  Holder& sharing = holder(id);
  ++sharing.sharers;
  opened.uses.push_back({{id, sharing.granted}, within_iommu(sharing.bytes), shared, sharing.rights});
}

void Audit::mean(OpenIo& opened, GrantId id, std::span<const Extent> pages) {
  for_each_page(pages, id, [&](std::uint64_t page) {
    ++meant_pages_[page];
    opened.pages.push_back(page);
    return true;
  });
}

void Audit::unmean(std::uint64_t page) {
  meant_pages_.erase_if(page, [](std::uint32_t& chunks) { return --chunks == 0; });
}

void Audit::mean_instead(IoId io, Key key, std::span<const Extent> pages) {
  const std::optional<GrantId> owner = owner_of(key);
  if (!owner || !is_open(io)) return;
  OpenIo& opened = open(io);
  std::erase_if(opened.pages, [&](std::uint64_t page) {
    if (holder_of(page) != *owner) return false;
    unmean(page);
    return true;
  });
  mean(opened, *owner, pages);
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
  const bool meant = touch.key == touched.live.back() &&
                     for_each_page(touch.ranges, *owner,
                                   [&](std::uint64_t page) { return meant_pages_.find(page) != nullptr; });
  if (!meant) ++safety_.wrong_page_accesses;
}

void Audit::on_return(IoId io, Time at) {
  const std::uint32_t* found = open_ios_.find(static_cast<std::uint64_t>(io));
  if (found == nullptr) {
    linger_.returned({}, at);
    return;
  }
  OpenIo& opened = slots_[*found];
  free_slots_.push_back(*found);
  open_ios_.erase(static_cast<std::uint64_t>(io));
  for (const std::uint64_t page : opened.pages) unmean(page);
  for (const Use& use : opened.uses) --holder(use.key.id).sharers;
  judge_exposure(opened.uses, fate_of(opened), at);
  opened.pages.clear();
  opened.uses.clear();
}

MappedPages::Fate Audit::fate_of(const OpenIo& opened) {
  if (!mapped_.limits_dma() || opened.pages.empty()) return MappedPages::Fate::kept;
  MappedPages::Fate worst = MappedPages::Fate::gone;
  for (const std::uint64_t page : opened.pages) worst = std::max(worst, mapped_.fate_of(page >> id_bits));
  return worst;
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
  return safety;
}

}  // namespace hcasim
