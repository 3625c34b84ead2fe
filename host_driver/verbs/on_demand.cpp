#include "host_driver/verbs/on_demand.hpp"

#include "base/params/reader.hpp"

namespace hcasim {
namespace {

/// `range` without the pages at either end for which `skip` holds.
PageRange trimmed(PageRange range, auto skip) {
  while (range.pages() > 0 && skip(range.first)) ++range.first;
  while (range.pages() > 0 && skip(range.end - 1)) --range.end;
  return range;
}

}  // namespace

PagerCosts read_pager_costs(ParamReader& p) {
  return {
      .fault = p.time("odp.fault",
                      "The driver's work on one page fault of the adapter, without page faults of the "
                      "process and MTT writes"),
      .invalidation = p.time("odp.invalidation",
                             "The driver's work when pages are taken back, without MTT writes and SYNC_TPT")};
}

OnDemandPager::OnDemandPager(ProtectionDomain& pd, const PagerCosts& costs)
    : pd_(pd),
      driver_(pd.driver()),
      process_(*pd.process()),
      costs_(costs),
      lock_(driver_.platform(), 1),
      thread_(driver_, "page faults", [this] { serve_faults(); }) {
  driver_.listen(*this);
  process_.observe(*this);
}

OnDemandPager::~OnDemandPager() {
  driver_.forget(*this);
  process_.forget(*this);
}

Result<Key> OnDemandPager::register_region(VirtualAddress address, std::uint64_t length, Access rights) {
  Result<MemoryRegion> region = reg_mr(pd_, address, length, rights | Access::on_demand);
  if (!region) return region.error();
  const Key key = region->key();
  regions_.emplace(key, Region{*std::move(region), PageRange::of(address, length)});
  return key;
}

Errno OnDemandPager::deregister(Key key) {
  const Turn turn(lock_, "the on-demand pager");
  return regions_.contains(key) ? end_region(regions_.extract(key)) : Errno::einval;
}

Errno OnDemandPager::end_region(std::map<Key, Region>::node_type region) {
  const Errno error = region.mapped().region.deregister();
  if (error == Errno::ebusy) {
    regions_.insert(std::move(region));
    return error;
  }
  std::vector<Extent> lost;
  for (const auto& [page, frame] : region.mapped().present) append_extent(lost, {frame, page_size});
  driver_.dma().unmap(lost);
  return error;
}

Errno OnDemandPager::prefetch(Key key, PageRange range) {
  pd_.enter_kernel();
  const Turn turn(lock_, "the on-demand pager");
  const auto found = regions_.find(key);
  return found == regions_.end() ? Errno::einval : bring_in(found->second, range, Time{});
}

void OnDemandPager::on_page_fault(const Eqe& fault) {
  const Fault noted{fault.fault_key, PageRange::of(fault.fault_address, std::max(fault.fault_length, 1U))};
  if (!is_registered(noted.key) || std::find(faults_.begin(), faults_.end(), noted) != faults_.end()) return;
  faults_.push_back(noted);
  thread_.kick();
}

void OnDemandPager::serve_faults() {
  for (; !faults_.empty(); faults_.pop_front()) {
    const Turn turn(lock_, "the on-demand pager");
    const auto found = regions_.find(faults_.front().key);
    if (found != regions_.end() && bring_in(found->second, faults_.front().range, costs_.fault) != Errno::ok)
      end_region(regions_.extract(found));
  }
}

Errno OnDemandPager::bring_in(Region& region, PageRange range, Time overhead) {
  range =
      trimmed(range.overlap(region.range), [&](std::uint64_t page) { return region.present.contains(page); });
  if (range.pages() == 0) return Errno::ok;
  driver_.platform().spend(overhead);
  if (const Errno error = process_.touch(range.address(), range.bytes()); error != Errno::ok) return error;
  std::vector<BusAddress> frames;
  std::vector<Extent> gained;
  for (std::uint64_t page = range.first; page < range.end; ++page) {
    frames.push_back(process_.frame_of(page).value_or(BusAddress{}));
    if (region.present.emplace(page, frames.back()).second) append_extent(gained, {frames.back(), page_size});
  }
  driver_.dma().map(gained);
  const Errno error = driver_.mtt().update(region.region.mtt(), range.first - region.range.first, frames);
  // Direct writes must land before another thread can take the pages out again.
  driver_.platform().settle();
  return error;
}

void OnDemandPager::on_change(MappingChange change, PageRange range) {
  if (change == MappingChange::mapped) return;
  const Turn turn(lock_, "the on-demand pager");
  std::vector<Extent> lost;
  for (auto& [key, region] : regions_) take_out(region, range, lost);
  if (lost.empty()) return;
  driver_.platform().spend(costs_.invalidation);
  driver_.probe().count(Counter::odp_invalidations);
  driver_.mpt().sync();
  driver_.dma().unmap(lost);
}

void OnDemandPager::take_out(Region& region, PageRange range, std::vector<Extent>& lost) {
  range = trimmed(range.overlap(region.range),
                  [&](std::uint64_t page) { return !region.present.contains(page); });
  if (range.pages() == 0) return;
  const auto first = region.present.lower_bound(range.first);
  const auto end = region.present.lower_bound(range.end);
  for (auto page = first; page != end; ++page) append_extent(lost, {page->second, page_size});
  region.present.erase(first, end);
  driver_.mtt().make_absent(region.region.mtt(), range.first - region.range.first, range.pages());
}

}  // namespace hcasim
