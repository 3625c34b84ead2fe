#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/probe.hpp"
#include "model/cache/tag_cache.hpp"

namespace hcasim {

/// The host's own check of DMA: a page table that software fills, and an IOTLB in front of it.
///
/// A page is mapped at its physical address. A real kernel gives each mapping a new I/O address, so a page
/// that is mapped anew never hits an entry from its last mapping.
class Iommu {
 public:
  struct Outcome {
    bool allowed = true;
    Time first_page;
    Time last_page;
  };

  Iommu(const CacheParams& iotlb, Probe& probe);

  /// A page counts its mappings. Once it has none it is still reached, for as long as the IOTLB holds it.
  void map(Extent memory);
  void unmap(Extent memory);
  void invalidate(Extent memory);
  void wipe() { tags_.wipe(); }

  /// Translates page by page. The walks for one DMA overlap. Each bus packet, of `packet` bytes, is a lookup.
  Outcome translate(std::span<const Extent> ranges, std::uint32_t packet, Traffic traffic, Time ready);

 private:
  struct Entry {
    std::uint32_t mappings = 0;
    std::uint32_t generation = 0;  ///< Goes up each time that the page is mapped anew.
    std::uint32_t owner = 0;       ///< Numbers, from 1, the pages that DMA has reached.
  };
  static constexpr std::uint64_t leaf_pages = 512;
  using Leaf = std::array<Entry, leaf_pages>;

  Entry& entry_of(std::uint64_t page);
  /// Returns when the page's translation is known; nothing if it has none.
  std::optional<Time> look_up(std::uint64_t page, Traffic traffic, Time ready);

  Time walk_;
  Probe& probe_;
  TrackId track_;
  TagCache tags_;
  FlatMap<std::size_t> leaf_numbers_;
  std::vector<std::unique_ptr<Leaf>> leaves_;
  std::uint32_t owners_ = 0;
};

}  // namespace hcasim
