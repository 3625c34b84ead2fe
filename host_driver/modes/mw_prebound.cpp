#include "base/params/reader.hpp"
#include "host_driver/connection/endpoint.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/setup_limit.hpp"
#include "host_driver/modes/parts/staging.hpp"
#include "host_driver/modes/parts/user_buffers.hpp"
#include "host_driver/modes/parts/windows.hpp"
#include "host_driver/os/copy_lock.hpp"
#include "host_driver/verbs/region.hpp"
#include "host_driver/verbs/window.hpp"

namespace hcasim {
namespace {

double read_resident_share(ParamReader& p) {
  return p.fraction("mw_prebound.resident_share",
                    "Share of requests whose data already lives in the pool, and so is not copied");
}

class PreboundWindowsMode : public Mode {
 public:
  explicit PreboundWindowsMode(const ModeSetup& setup)
      : driver_(setup.driver),
        process_(setup.process),
        resident_share_(read_params(setup.config, read_resident_share)),
        buffer_size_(setup.max_transfer),
        free_count_(driver_.platform(), 0),
        limit_(driver_.probe()),
        slots_(setup.slots) {
    if (process_ != nullptr) {
      buffer_size_ = std::min(buffer_size_, registrable_pages(setup) * page_size);
    } else if (Result<MemoryRegion> region = get_dma_mr(setup.pd, beneath_rights)) {
      all_memory_ = *std::move(region);
    }
    std::vector<SendRequest> binds;
    while (buffers_.size() < setup.slots) {
      Result<Window> window = Window::allocate(setup.pd);
      if (!window) break;
      PoolBuffer buffer{.window = *std::move(window)};
      if (!(process_ != nullptr ? map_in_process(setup.pd, buffer) : allocate_in_kernel(buffer))) break;
      const Key region = (process_ != nullptr ? buffer.region : all_memory_).key();
      binds.push_back(buffer.window.bind(region, buffer.iova, buffer_size_, rights_for(ModeRole::remote)));
      buffers_.push_back(std::move(buffer));
    }
    if (binds.empty()) {
      limit_.remember();
      return;
    }
    binds.back().signalled = true;
    Endpoint& endpoint = *setup.endpoints.front();
    invariant(endpoint.wait(endpoint.post(binds)), "the pool's windows could not be bound");
    for (PoolBuffer& buffer : buffers_) free_.push_back(&buffer);
    free_count_.release(free_.size());
  }

  PreboundWindowsMode(const PreboundWindowsMode&) = delete;
  PreboundWindowsMode& operator=(const PreboundWindowsMode&) = delete;
  ~PreboundWindowsMode() override {
    for (const PoolBuffer& buffer : buffers_)
      driver_.add_level(Gauge::pinned_bytes, -static_cast<std::int64_t>(buffer.memory.extent().length));
  }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const override {
    return std::min(buffer.length, buffer_size_);
  }

  bool expose(Exposure& exposure) override {
    if (buffers_.empty()) {
      limit_.blame();
      return false;
    }
    if (free_count_.acquire(1, "a free buffer of the pool")) driver_.probe().count(Counter::resource_waits);
    Slot& slot = slots_[exposure.slot];
    slot.buffer = free_.back();
    free_.pop_back();
    // Resident requests are spread evenly, so no random numbers are needed.
    resident_credit_ += resident_share_;
    slot.resident = resident_credit_ >= 1;
    if (slot.resident) resident_credit_ -= 1;

    std::uint64_t left = exposure.buffer.length;
    for (auto extent = slot.buffer->extents.begin(); left > 0; ++extent) {
      left -= exposure.staging.emplace_back(Extent{extent->address, std::min(left, extent->length)}).length;
    }
    if (exposure.buffer.direction == Direction::write && !copy(exposure)) {
      withdraw(exposure, Outcome::aborted);
      exposure.staging.clear();
      return false;
    }
    exposure.chunks.push_back(
        {slot.buffer->window.key(), slot.buffer->iova, static_cast<std::uint32_t>(exposure.buffer.length)});
    return true;
  }

  void withdraw(Exposure& exposure, Outcome outcome) override {
    if (exposure.buffer.direction == Direction::read && outcome == Outcome::replied) {
      copy(exposure);
      // The buffer is not free until the copy's time has passed.
      driver_.platform().settle();
    }
    free_.push_back(slots_[exposure.slot].buffer);
    free_count_.release(1);
  }

  Mode* for_local_use() override { return nullptr; }

 private:
  static constexpr Access beneath_rights = Access::local_write | Access::bind;

  struct PoolBuffer {
    DmaMemory memory;     ///< In the kernel.
    MemoryRegion region;  ///< In user space.
    Window window;
    VirtualAddress iova;
    std::vector<Extent> extents;
  };
  struct Slot {
    PoolBuffer* buffer = nullptr;
    bool resident = false;
  };

  bool allocate_in_kernel(PoolBuffer& buffer) {
    if (all_memory_) buffer.memory = driver_.frames().allocate_dma(buffer_size_);
    if (!buffer.memory) return false;
    buffer.iova = {buffer.memory.address().value};
    buffer.extents = {buffer.memory.extent()};
    driver_.add_level(Gauge::pinned_bytes, static_cast<std::int64_t>(buffer.memory.extent().length));
    return true;
  }

  bool map_in_process(ProtectionDomain& pd, PoolBuffer& buffer) {
    Result<VirtualAddress> address = process_->map(buffer_size_);
    if (!address) return false;
    Result<MemoryRegion> region = reg_mr(pd, *address, buffer_size_, beneath_rights);
    if (!region) return false;
    buffer.region = *std::move(region);
    buffer.iova = *address;
    return process_->frames_of(*address, buffer_size_, buffer.extents);
  }

  bool copy(const Exposure& exposure) {
    if (!slots_[exposure.slot].resident) charge_copy(driver_, exposure.copy_lock, exposure.buffer.length);
    return move_staged(driver_, process_, exposure);
  }

  Driver& driver_;
  AddressSpace* process_;
  double resident_share_;
  double resident_credit_ = 0;
  std::uint64_t buffer_size_;
  MemoryRegion all_memory_;
  std::vector<PoolBuffer> buffers_;
  std::vector<PoolBuffer*> free_;
  Semaphore free_count_;
  SetupLimit limit_;
  std::vector<Slot> slots_;
};

std::unique_ptr<Mode> make_prebound_windows(const ModeSetup& setup) {
  if (setup.role != ModeRole::remote) return make_region_beneath(setup);
  return std::make_unique<PreboundWindowsMode>(setup);
}

}  // namespace

ModeInfo mw_prebound_mode() {
  return {.name = "mw_prebound",
          .summary =
              "Windows bound once over a pool of buffers, their keys recycled; data is copied to or from the "
              "pool",
          .read_params = [](ParamReader& p) { read_resident_share(p); },
          .create = make_prebound_windows,
          .uses_windows = true};
}

}  // namespace hcasim
