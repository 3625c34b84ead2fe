#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/fifo.hpp"
#include "base/memory_types.hpp"
#include "base/short_copy.hpp"
#include "base/units.hpp"

namespace hcasim {

/// Somewhere else to keep a page's bytes, such as a real program's memory.
class PageBacking {
 public:
  virtual ~PageBacking() = default;
  /// `place` is what `set_backing` was given, plus the offset in the page.
  virtual void read(std::uint64_t place, Bytes into) = 0;
  virtual void write(std::uint64_t place, ConstBytes data) = 0;
};

/// Memory that takes room only where it has been written, and whose writes may carry a time.
/// Every access first applies the writes that are due at `now`. Callers check `contains`.
class SparseMemory {
 public:
  explicit SparseMemory(std::uint64_t size);

  std::uint64_t size() const { return size_; }
  bool contains(std::uint64_t address, std::uint64_t length) const {
    return address + length >= address && address + length <= size_;
  }

  [[gnu::always_inline]] void read(Time now, std::uint64_t address, Bytes into) {
    const std::byte* bytes = direct(address, into.size());
    if (bytes == nullptr || next_due_ <= now) [[unlikely]]
      return catch_up_and_read(now, address, into);
    short_copy(into.data(), {bytes, into.size()});
  }
  [[gnu::always_inline]] void write(Time now, std::uint64_t address, ConstBytes data) {
    std::byte* bytes = direct(address, data.size());
    if (bytes == nullptr || next_due_ <= now) [[unlikely]]
      return catch_up_and_write(now, address, data);
    short_copy(bytes, data);
  }
  [[gnu::always_inline]] void write_at(Time now, Time due, std::uint64_t address, ConstBytes data) {
    // Nearly every such write is short, and lands after all that are on their way.
    if (data.size() > timed_bytes || due < last_due_ || next_due_ <= now) [[unlikely]]
      return sort_in(now, due, address, data);
    append(due, address, data);
  }
  /// When the next write to a range will land; never, if none is on its way.
  Time next_write_to(Time now, std::uint64_t address, std::uint64_t length);

  /// Whole pages read as zero again.
  void clear(Time now, std::uint64_t address, std::uint64_t length);
  /// From now on the bytes from address 0 are these, such as a guest's RAM, and there are no others.
  void keep_in(Bytes storage);
  /// A null `backing` gives the page its own bytes back.
  void set_backing(std::uint64_t address, PageBacking* backing, std::uint64_t place);

 private:
  static constexpr std::size_t leaf_pages = 512;
  static constexpr std::size_t timed_bytes = 64;
  using Page = std::array<std::byte, page_size>;
  using Leaf = std::array<std::unique_ptr<Page>, leaf_pages>;

  struct TimedWrite {
    Time due;
    std::uint64_t address = 0;
    std::size_t length = 0;
    std::array<std::byte, timed_bytes> data{};
  };
  struct Backed {
    PageBacking* backing;
    std::uint64_t place;
  };

  void apply_due(Time now) {
    if (next_due_ <= now) apply_pending(now);
  }
  void apply_pending(Time now);
  void catch_up_and_read(Time now, std::uint64_t address, Bytes into);
  void catch_up_and_write(Time now, std::uint64_t address, ConstBytes data);
  [[gnu::always_inline]] void append(Time due, std::uint64_t address, ConstBytes data) {
    next_due_ = std::min(next_due_, due);
    last_due_ = std::max(last_due_, due);
    TimedWrite& write = pending_.push();
    write.due = due;
    write.address = address;
    write.length = data.size();
    short_copy(write.data.data(), data);
  }
  void sort_in(Time now, Time due, std::uint64_t address, ConstBytes data);
  Page* find_page(std::uint64_t address) const {
    const Leaf* leaf = leaves_[address / page_size / leaf_pages].get();
    return leaf != nullptr ? (*leaf)[address / page_size % leaf_pages].get() : nullptr;
  }
  /// Where the bytes are, if they lie in one page that this memory holds itself.
  std::byte* direct(std::uint64_t address, std::size_t length) const {
    const std::uint64_t offset = address % page_size;
    Page* page = offset + length <= page_size ? find_page(address) : nullptr;
    return page != nullptr ? page->data() + offset : nullptr;
  }
  void copy_in(std::uint64_t address, ConstBytes data) {
    std::byte* bytes = direct(address, data.size());
    if (bytes == nullptr) return scatter(address, data);
    short_copy(bytes, data);
  }
  void gather(std::uint64_t address, Bytes into) const;
  void scatter(std::uint64_t address, ConstBytes data);
  void drop_page(std::uint64_t address);

  std::uint64_t size_;
  std::byte* storage_ = nullptr;
  std::vector<std::unique_ptr<Leaf>> leaves_;
  std::unordered_map<std::uint64_t, Backed> backed_;
  Fifo<TimedWrite> pending_;  ///< In order of time.
  Time next_due_ = Time::never();
  Time last_due_;
};

}  // namespace hcasim
