#include "host_driver/modes/parts/physical_regions.hpp"

#include "base/params/reader.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/table_room.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {
namespace {

class PhysicalRegionsMode : public Mode {
 public:
  PhysicalRegionsMode(const ModeSetup& setup, MttPath path)
      : pd_(setup.pd),
        role_(setup.role),
        path_(path),
        max_pages_(pages_per_key(setup.driver, setup.max_pages(), setup.max_pages())),
        room_(setup.driver),
        slots_(setup.slots) {
    // No request may need more than the empty tables have.
    const std::uint64_t ranges =
        setup.driver.mtt().largest_range() / (mtt_segment_entries << mtt_order(max_pages_));
    std::uint64_t entries = setup.driver.mpt().available();
    const bool needs_all_memory_key = read_params(setup.config, read_gap_policy) == GapPolicy::all_physical;
    if (needs_all_memory_key && entries > 1) --entries;
    max_regions_ = std::min(ranges, entries);
  }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return reach_of_runs(buffer, std::min<std::uint64_t>(max_chunks, max_regions_), max_pages_);
  }

  bool expose(Exposure& exposure) override {
    return room_.enter([&] { return register_runs(exposure); });
  }

  void withdraw(Exposure& exposure, Outcome /*outcome*/) override {
    slots_[exposure.slot].regions.clear();
    room_.leave();
  }

 private:
  struct Slot {
    std::vector<Extent> parts;
    std::vector<MemoryRegion> regions;
  };

  Errno register_runs(Exposure& exposure) {
    Slot& slot = slots_[exposure.slot];
    for (PieceCursor cursor(exposure.buffer); !cursor.done();) {
      slot.parts.clear();
      const Extent run = cursor.take_run(max_pages_, [&](Extent part) { slot.parts.push_back(part); });
      Result<MemoryRegion> region = reg_phys_mr(pd_, slot.parts, {run.address.value},
                                                rights_for(role_, exposure.buffer.direction), path_);
      if (!region) {
        slot.regions.clear();
        exposure.chunks.clear();
        return region.error();
      }
      exposure.chunks.push_back(chunk_of(region->key(), run));
      slot.regions.push_back(*std::move(region));
    }
    return Errno::ok;
  }

  ProtectionDomain& pd_;
  ModeRole role_;
  MttPath path_;
  std::uint32_t max_pages_;
  std::uint64_t max_regions_ = 0;
  TableRoom room_;
  std::vector<Slot> slots_;
};

}  // namespace

std::unique_ptr<Mode> make_physical_regions(const ModeSetup& setup, MttPath path) {
  return with_page_lists(setup, std::make_unique<PhysicalRegionsMode>(setup, path));
}

}  // namespace hcasim
