#include "host_driver/modes/parts/kernel_buffers.hpp"

#include "base/params/reader.hpp"
#include "host_driver/driver.hpp"
#include "host_driver/modes/parts/fragments.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/staging.hpp"
#include "host_driver/os/copy_lock.hpp"

namespace hcasim {
namespace {

class DmaMappedMode : public Mode {
 public:
  DmaMappedMode(Driver& driver, std::unique_ptr<Mode> mode) : driver_(driver), mode_(std::move(mode)) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return mode_->reach(buffer, max_chunks);
  }
  bool expose(Exposure& exposure) override {
    change_mapping(exposure.buffer, +1);
    if (mode_->expose(exposure)) return true;
    change_mapping(exposure.buffer, -1);
    return false;
  }
  void on_reply(Exposure& exposure) override { mode_->on_reply(exposure); }
  void withdraw(Exposure& exposure, Outcome outcome) override {
    mode_->withdraw(exposure, outcome);
    change_mapping(exposure.buffer, -1);
  }
  void drain() override { mode_->drain(); }

 protected:
  Driver& driver_;

 private:
  void change_mapping(const Buffer& buffer, std::int64_t sign) {
    std::uint64_t pages = 0;
    for (const Extent& piece : buffer.pieces) pages += piece.address.pages_spanned(piece.length);
    Platform& platform = driver_.platform();
    platform.spend(driver_.costs().dma_map * buffer.pieces.size());
    if (sign > 0) {
      driver_.dma().map(buffer.pieces, DmaMapper::Life::one_io);
    } else {
      driver_.dma().unmap(buffer.pieces, DmaMapper::Life::one_io);
    }
    driver_.probe().add_level(Gauge::pinned_bytes, sign * static_cast<std::int64_t>(pages * page_size),
                              platform.now());
  }

  std::unique_ptr<Mode> mode_;
};

/// Exposes a contiguous copy in place of a buffer that has a gap.
class GapBouncingMode : public DmaMappedMode {
 public:
  GapBouncingMode(const ModeSetup& setup, std::unique_ptr<Mode> mode)
      : DmaMappedMode(setup.driver, std::move(mode)), max_pages_(setup.max_pages()) {
    for (std::uint32_t slot = 0; slot < setup.slots; ++slot) {
      slots_.push_back({driver_.frames().allocate_dma(setup.max_transfer)});
      if (!slots_.back().memory)
        throw InputError({"host.memory"}, "too small for the buffers of driver.on_gap = bounce");
    }
  }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    if (!has_gap(buffer)) return DmaMappedMode::reach(buffer, max_chunks);
    const Extent copy{slots_.front().memory.address(),
                      std::min(buffer.length, slots_.front().memory.extent().length)};
    const std::uint64_t bounced = DmaMappedMode::reach({buffer.address, copy.length, {&copy, 1}}, max_chunks);
    // A part that ends before the gap is exposed where it lies, and must fit there.
    return bounced > reach_of_runs(buffer, 1, max_pages_)
               ? bounced
               : std::min(bounced, DmaMappedMode::reach(buffer, max_chunks));
  }

  bool expose(Exposure& exposure) override {
    if (!has_gap(exposure.buffer)) return DmaMappedMode::expose(exposure);
    Slot& slot = slots_[exposure.slot];
    driver_.probe().count(Counter::fallbacks);
    exposure.staging.push_back({slot.memory.address(), exposure.buffer.length});
    if (exposure.buffer.direction == Direction::write) copy(exposure);
    const auto own = std::exchange(exposure.buffer.pieces, exposure.staging);
    slot.bounced = DmaMappedMode::expose(exposure);
    exposure.buffer.pieces = own;
    if (!slot.bounced) exposure.staging.clear();
    return slot.bounced;
  }

  void withdraw(Exposure& exposure, Outcome outcome) override {
    if (!std::exchange(slots_[exposure.slot].bounced, false)) {
      DmaMappedMode::withdraw(exposure, outcome);
      return;
    }
    const auto own = std::exchange(exposure.buffer.pieces, exposure.staging);
    DmaMappedMode::withdraw(exposure, outcome);
    exposure.buffer.pieces = own;
    if (exposure.buffer.direction == Direction::read && outcome == Outcome::replied) copy(exposure);
  }

 private:
  struct Slot {
    DmaMemory memory;
    bool bounced = false;
  };

  bool has_gap(const Buffer& buffer) const { return reach_of_runs(buffer, 1, max_pages_) < buffer.length; }
  void copy(const Exposure& exposure) {
    charge_copy(driver_, exposure.copy_lock, exposure.buffer.length);
    move_staged(driver_, nullptr, exposure);
  }

  std::uint64_t max_pages_;
  std::vector<Slot> slots_;
};

}  // namespace

GapPolicy read_gap_policy(ParamReader& p) {
  return p.choice<GapPolicy>(
      "driver.on_gap",
      "What becomes of a buffer whose pieces do not meet on page boundaries: several regions, a copy, "
      "or its fragments under a key for all memory",
      {"split", "bounce", "all_physical"});
}

std::unique_ptr<Mode> with_dma_mapping(const ModeSetup& setup, std::unique_ptr<Mode> mode) {
  return std::make_unique<DmaMappedMode>(setup.driver, std::move(mode));
}

std::unique_ptr<Mode> with_page_lists(const ModeSetup& setup, std::unique_ptr<Mode> mode) {
  const GapPolicy policy = read_params(setup.config, read_gap_policy);
  if (policy == GapPolicy::bounce) return std::make_unique<GapBouncingMode>(setup, std::move(mode));
  if (policy == GapPolicy::all_physical) mode = with_physical_fragments(setup, std::move(mode));
  return with_dma_mapping(setup, std::move(mode));
}

}  // namespace hcasim
