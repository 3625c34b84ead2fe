#include "host_driver/os/pin.hpp"

#include <algorithm>

namespace hcasim {

Pin::Pin(Driver& driver, std::shared_ptr<std::uint64_t> locked_bytes, std::vector<BusAddress> frames)
    : driver_(&driver), locked_bytes_(std::move(locked_bytes)), frames_(std::move(frames)) {
  *locked_bytes_ += frames_.size() * page_size;
  change(true);
}

Pin::~Pin() {
  if (frames_.empty()) return;
  *locked_bytes_ -= frames_.size() * page_size;
  change(false);
}

void Pin::exchange(std::uint64_t first, Pin& other) {
  std::swap_ranges(other.frames_.begin(), other.frames_.end(),
                   frames_.begin() + static_cast<std::ptrdiff_t>(first));
}

void Pin::change_dma_mapping(bool pinning) const {
  std::vector<Extent> memory;
  for (const BusAddress frame : frames_) append_extent(memory, {frame, page_size});
  if (pinning) {
    driver_->dma().map(memory);
  } else {
    driver_->dma().unmap(memory);
  }
}

void Pin::change(bool pinning) {
  if (driver_->dma().has_iommu()) change_dma_mapping(pinning);
  FrameAllocator& memory = driver_->frames();
  std::uint64_t operations = 0;
  std::int64_t bytes = 0;
  for (const BusAddress frame : frames_) {
    if (operations == 0 || frame.value % huge_page_size == 0 || !memory.is_huge(frame)) ++operations;
    if (pinning ? memory.pin(frame) : memory.unpin(frame)) bytes += page_size;
  }
  if (!driver_->running()) return;
  const OsParams& os = driver_->params().os;
  driver_->platform().spend((pinning ? os.pin_page : os.unpin_page) * operations);
  if (os.fork == ForkPolicy::dont_fork) {
    driver_->charge_system_call();
    driver_->platform().spend(os.map_call);
  }
  if (pinning) driver_->probe().count(Counter::pinned_pages, operations);
  driver_->add_level(Gauge::pinned_bytes, pinning ? bytes : -bytes);
}

}  // namespace hcasim
