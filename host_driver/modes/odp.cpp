#include "base/params/reader.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/table_room.hpp"
#include "host_driver/modes/parts/user_buffers.hpp"
#include "host_driver/verbs/on_demand.hpp"

namespace hcasim {
namespace {

std::uint64_t read_odp_region_size(ParamReader& p) {
  return p.size("odp.region_size",
                "The address space is registered on first use, in aligned regions of this size",
                {page_size, gib, true});
}

/// A region's MTT entries lie in a row, so no single region could cover a whole address space.
class OnDemandMode : public Mode {
 public:
  explicit OnDemandMode(const ModeSetup& setup)
      : process_(*setup.process),
        rights_(rights_for(setup.role)),
        region_size_(std::clamp(setup.driver.mtt().largest_range() * page_size, page_size,
                                read_params(setup.config, read_odp_region_size))),
        pager_(setup.pd, read_params(setup.config, read_pager_costs)),
        lock_(setup.driver.platform(), 1),
        room_(setup.driver) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const override {
    return std::min(buffer.length, region_size_ - buffer.address.value % region_size_);
  }

  bool expose(Exposure& exposure) override {
    if (!process_.is_mapped(exposure.buffer.address, exposure.buffer.length)) return false;
    return room_.enter([&] { return hold_region(exposure); });
  }

  void withdraw(Exposure& exposure, Outcome /*outcome*/) override {
    --regions_[exposure.buffer.address.value / region_size_].users;
    room_.leave();
  }

  Errno prefetch(const Buffer& buffer) override {
    if (!process_.is_mapped(buffer.address, buffer.length)) return Errno::efault;
    for (Buffer rest = buffer; rest.length > 0;) {
      Exposure part{.buffer = {rest.address, reach(rest, 1)}};
      if (!expose(part)) return Errno::enomem;
      const Errno error =
          pager_.prefetch(part.chunks.front().key, PageRange::of(part.buffer.address, part.buffer.length));
      withdraw(part, Outcome::aborted);
      if (error != Errno::ok) return error;
      rest.address += part.buffer.length;
      rest.length -= part.buffer.length;
    }
    return Errno::ok;
  }

 private:
  struct Region {
    Key key;
    std::uint32_t users = 0;
    std::uint64_t last_use = 0;
  };

  Errno hold_region(Exposure& exposure) {
    const Turn turn(lock_, "the registration of an on-demand region");
    const std::uint64_t number = exposure.buffer.address.value / region_size_;
    while (!regions_.contains(number) || !pager_.is_registered(regions_[number].key)) {
      Result<Key> key = pager_.register_region({number * region_size_}, region_size_, rights_);
      if (key) {
        regions_[number].key = *key;
      } else if (key.error() != Errno::enomem || !evict_one()) {
        return key.error();
      }
    }
    Region& region = regions_[number];
    ++region.users;
    region.last_use = ++uses_;
    exposure.chunks.push_back(chunk_of(region.key, exposure.buffer));
    return Errno::ok;
  }

  bool evict_one() {
    const auto rank = [](const auto& entry) { return std::pair(entry.second.users, entry.second.last_use); };
    const auto oldest = std::min_element(regions_.begin(), regions_.end(),
                                         [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    if (oldest == regions_.end() || oldest->second.users > 0) return false;
    pager_.deregister(regions_.extract(oldest).mapped().key);
    return true;
  }

  AddressSpace& process_;
  Access rights_;
  std::uint64_t region_size_;
  OnDemandPager pager_;
  Semaphore lock_;
  TableRoom room_;
  std::map<std::uint64_t, Region> regions_;
  std::uint64_t uses_ = 0;
};

}  // namespace

ModeInfo odp_mode() {
  return {.name = "odp",
          .summary =
              "On-demand paging: nothing is pinned; the adapter faults and retries, and loses pages that are "
              "unmapped",
          .not_in_kernel = needs_a_process,
          .what_if = {"adapter.odp=true"},
          .read_params =
              [](ParamReader& p) {
                read_odp_region_size(p);
                read_pager_costs(p);
              },
          .create = [](const ModeSetup& setup) -> std::unique_ptr<Mode> {
            return std::make_unique<OnDemandMode>(setup);
          }};
}

}  // namespace hcasim
