#include "bridges/exec/server/lost_pages.hpp"

#include <fmt/format.h>

namespace hcasim::exec {

void LostPages::on_payload(const Touch& touch) {
  for (const Extent& range : touch.ranges) {
    const auto page = pages_.lower_bound(range.address.page_start());
    if (page == pages_.end() || page->first >= range.end()) continue;
    if (reads_ + writes_ == 0) {
      first_page_ = page->second;
      first_key_ = touch.key;
    }
    ++(touch.write ? writes_ : reads_);
    return;
  }
}

std::optional<std::string> LostPages::remark(std::string_view device) const {
  if (reads_ + writes_ == 0) return std::nullopt;
  return fmt::format(
      "STALE REGISTRATION on {}: DMA reached memory that was unmapped while it was registered (writes: {}, "
      "reads: {}). "
      "The first was under key {:#x}, to the page that process {} had at {:#x}. As on a real card, it "
      "reached the old "
      "pages, and not what is mapped there now.",
      device, writes_, reads_, first_key_.value, first_page_.process, first_page_.was_at.value);
}

}  // namespace hcasim::exec
