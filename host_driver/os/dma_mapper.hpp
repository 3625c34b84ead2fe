#pragma once

#include <memory>
#include <optional>
#include <span>

#include "host_driver/params.hpp"
#include "host_driver/platform.hpp"

namespace hcasim {

/// The kernel's DMA mapping calls. Without an IOMMU they do nothing and take no time. None of them yields.
class DmaMapper {
 public:
  using Life = DmaMapping::Life;

  DmaMapper(Platform& platform, const IommuCosts& costs);
  DmaMapper(const DmaMapper&) = delete;
  DmaMapper& operator=(const DmaMapper&) = delete;
  ~DmaMapper() { close(); }

  bool has_iommu() const { return mode_ != IommuMode::off && !*closed_; }
  /// One call, for the pieces of one buffer.
  void map(std::span<const Extent> memory, Life life = Life::lasting);
  void unmap(std::span<const Extent> memory, Life life = Life::lasting);
  /// Later calls do nothing, so they may come from any thread.
  void close() { *closed_ = true; }

 private:
  Time cost_of_further_pages(std::span<const Extent> memory) const;
  void await_invalidation();
  void defer_invalidation();
  void wipe();
  /// One step of the thread that wipes the IOTLB when a batch has waited too long.
  void mind_timeout();

  Platform& platform_;
  const IommuCosts costs_;
  const IommuMode mode_;
  /// Shared with that thread, which outlives this object.
  std::shared_ptr<bool> closed_ = std::make_shared<bool>(false);
  std::optional<ThreadId> timeout_thread_;
  std::uint32_t deferred_ = 0;
  Time deadline_;
  Time invalidation_ends_;    ///< Of the last one that any core has asked for.
  Time invalidations_began_;  ///< Of the first of those that follow each other without a gap until then.
};

}  // namespace hcasim
