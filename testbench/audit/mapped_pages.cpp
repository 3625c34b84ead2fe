#include "testbench/audit/mapped_pages.hpp"

#include <utility>

#include "base/page_numbers.hpp"

namespace hcasim {

void MappedPages::map(const DmaMapping& mapping) {
  for (const Extent& piece : mapping.memory) {
    for (const std::uint64_t number : pages_of(piece)) ++pages_[number].mappings(mapping.life);
  }
}

void MappedPages::unmap(const DmaMapping& mapping, bool deferred) {
  for (const Extent& piece : mapping.memory) {
    for (const std::uint64_t number : pages_of(piece)) {
      pages_.erase_if(number, [&](Page& page) {
        --page.mappings(mapping.life);
        if (deferred && !std::exchange(page.awaits_wipe, true)) awaiting_wipe_.push_back(number);
        return page.is_out_of_reach();
      });
    }
  }
}

void MappedPages::wipe() {
  for (const std::uint64_t number : awaiting_wipe_) {
    pages_.erase_if(number, [](Page& page) {
      page.awaits_wipe = false;
      return page.is_out_of_reach();
    });
  }
  awaiting_wipe_.clear();
}

MappedPages::Fate MappedPages::fate_of(std::uint64_t page) {
  const Page* found = pages_.find(page);
  if (found == nullptr) return Fate::gone;
  if (found->lasting != 0) return Fate::kept;
  return found->awaits_wipe ? Fate::until_wipe : Fate::gone;
}

}  // namespace hcasim
