#pragma once

#include <vector>

#include "base/flat_map.hpp"
#include "base/probe_listener.hpp"

namespace hcasim {

/// The audit's own account of what an IOMMU lets through, from what the driver says that it maps and unmaps.
class MappedPages {
 public:
  /// How long a page stays within reach after the I/O that used it. Later ones are worse.
  enum class Fate : std::uint8_t { gone, until_wipe, kept };

  void map(const DmaMapping& mapping);
  void unmap(const DmaMapping& mapping, bool deferred);
  void wipe();

  /// Whether there is an IOMMU. Under one, the driver maps memory before it does anything else.
  bool limits_dma() const { return pages_.size() != 0; }
  std::uint64_t reachable_bytes() const { return pages_.size() * page_size; }
  /// Another I/O's mapping of the same page does not count: it has an I/O address of its own.
  Fate fate_of(std::uint64_t page);

 private:
  struct Page {
    std::uint32_t lasting = 0;
    std::uint32_t for_ios = 0;
    bool awaits_wipe = false;

    std::uint32_t& mappings(DmaMapping::Life life) {
      return life == DmaMapping::Life::lasting ? lasting : for_ios;
    }
    bool is_out_of_reach() const { return lasting == 0 && for_ios == 0 && !awaits_wipe; }
  };

  FlatMap<Page> pages_;
  std::vector<std::uint64_t> awaiting_wipe_;
};

}  // namespace hcasim
