#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "host_driver/os/frames.hpp"

namespace hcasim {

/// Which frame is behind each page of a process. Only leaves that hold a page take room.
class PageTable {
 public:
  std::optional<BusAddress> find(std::uint64_t page) const {
    const auto leaf = leaves_.find(page / leaf_pages);
    if (leaf == leaves_.end() || leaf->second.frames[page % leaf_pages] == absent) return std::nullopt;
    return frame_in(leaf->second.frames[page % leaf_pages]);
  }

  /// Whether the huge page around `page` has no page present.
  bool leaf_is_empty(std::uint64_t page) const { return !leaves_.contains(page / leaf_pages); }

  /// The page must be absent.
  void insert(std::uint64_t page, BusAddress frame) {
    Leaf& leaf = leaves_[page / leaf_pages];
    leaf.frames[page % leaf_pages] = entry_for(frame);
    ++leaf.present;
    ++version_;
  }

  /// The page must be present.
  void replace(std::uint64_t page, BusAddress frame) {
    leaves_.at(page / leaf_pages).frames[page % leaf_pages] = entry_for(frame);
    ++version_;
  }

  /// Calls `visit(page, frame)` for each present page, in order.
  void for_each(auto visit) const {
    for (const auto& [number, leaf] : leaves_) {
      for (std::uint64_t i = 0; i < leaf_pages; ++i) {
        if (leaf.frames[i] != absent) visit(number * leaf_pages + i, frame_in(leaf.frames[i]));
      }
    }
  }

  /// Grows with every change.
  std::uint64_t version() const { return version_; }

  /// Calls `remove(page, frame)` for each present page of [first, end), and takes it out if that is true.
  void remove_if(std::uint64_t first, std::uint64_t end, auto remove) {
    for (auto leaf = leaves_.lower_bound(first / leaf_pages);
         leaf != leaves_.end() && leaf->first * leaf_pages < end;) {
      const std::uint64_t base = leaf->first * leaf_pages;
      for (std::uint64_t page = std::max(first, base); page < std::min(end, base + leaf_pages); ++page) {
        std::uint32_t& entry = leaf->second.frames[page - base];
        if (entry == absent || !remove(page, frame_in(entry))) continue;
        entry = absent;
        --leaf->second.present;
        ++version_;
      }
      leaf = leaf->second.present == 0 ? leaves_.erase(leaf) : std::next(leaf);
    }
  }

 private:
  static constexpr std::uint64_t leaf_pages = pages_per_huge_page;
  static constexpr std::uint32_t absent = 0;

  struct Leaf {
    std::array<std::uint32_t, leaf_pages> frames{};  ///< Frame numbers, plus one.
    std::uint32_t present = 0;
  };

  static std::uint32_t entry_for(BusAddress frame) {
    return static_cast<std::uint32_t>(frame.page_number() + 1);
  }
  static BusAddress frame_in(std::uint32_t entry) { return {(entry - 1) * page_size}; }

  std::map<std::uint64_t, Leaf> leaves_;
  std::uint64_t version_ = 0;
};

}  // namespace hcasim
