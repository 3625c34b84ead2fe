#include "host_driver/os/mappings.hpp"

namespace hcasim {

void Mappings::append(PageRange range) {
  const auto next = ends_.lower_bound(range.first);
  if (next != ends_.begin() && std::prev(next)->second == range.first) {
    std::prev(next)->second = range.end;
  } else {
    ends_.emplace_hint(next, range.first, range.end);
  }
}

std::uint64_t Mappings::take(PageRange range) {
  const std::uint64_t pages = mapped_pages(range);
  remove(range);
  return pages;
}

void Mappings::remove(PageRange range) {
  while (const auto mapping = first_in(range)) {
    ends_.erase(mapping->first);
    if (mapping->first < range.first) add({mapping->first, range.first});
    if (mapping->end > range.end) add({range.end, mapping->end});
  }
}

std::optional<PageRange> Mappings::first_in(PageRange range) const {
  if (range.pages() == 0) return std::nullopt;
  auto found = ends_.upper_bound(range.first);
  if (found != ends_.begin() && std::prev(found)->second > range.first) --found;
  if (found == ends_.end() || found->first >= range.end) return std::nullopt;
  return PageRange{found->first, found->second};
}

std::optional<PageRange> Mappings::first_hole(PageRange range) const {
  while (range.pages() > 0) {
    const auto mapping = first_in(range);
    if (!mapping) return range;
    if (mapping->first > range.first) return PageRange{range.first, mapping->first};
    range.first = mapping->end;
  }
  return std::nullopt;
}

std::vector<PageRange> Mappings::all_in(PageRange range) const {
  std::vector<PageRange> found;
  while (const auto mapping = first_in(range)) {
    found.push_back(*mapping);
    range.first = mapping->end;
  }
  return found;
}

std::uint64_t Mappings::mapped_pages(PageRange range) const {
  std::uint64_t pages = 0;
  for (const PageRange mapping : all_in(range)) pages += mapping.overlap(range).pages();
  return pages;
}

}  // namespace hcasim
