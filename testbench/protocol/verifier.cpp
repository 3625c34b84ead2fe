#include "testbench/protocol/verifier.hpp"

#include <algorithm>
#include <cstring>

#include "base/random.hpp"

namespace hcasim {
namespace {

/// Calls `visit(address, position, length)` for pieces of bounded size.
void in_pieces(std::span<const Extent> extents, std::uint64_t position, auto visit) {
  for (const Extent& extent : extents) {
    for (std::uint64_t done = 0; done < extent.length; done += 64 * kib) {
      visit(extent.address + done, position + done, std::min(64 * kib, extent.length - done));
    }
    position += extent.length;
  }
}

std::uint64_t address_span(const Io& io) { return io.event.size + 3 * page_size * io.event.layout.size(); }

}  // namespace

void Verifier::opened(Io& io) {
  for (Io* other : open_) {
    const std::uint64_t ahead = (other->start - io.start) & (alias_ - 1);
    const std::uint64_t behind = (io.start - other->start) & (alias_ - 1);
    if (ahead < address_span(io) || behind < address_span(*other)) io.overlapped = other->overlapped = true;
  }
  open_.push_back(&io);
}

void Verifier::closed(Io& io) {
  std::erase(open_, &io);
  if (io.overlapped) ++result_.skipped_ios;
}

void Verifier::make_pattern(const Request& request, std::uint64_t position, std::size_t length) {
  const std::uint64_t seed = mix_bits(static_cast<std::uint64_t>(request.io->record.io));
  const std::size_t lead = position % 8;
  pattern_.resize(length + 16);
  for (std::size_t at = 0; at < lead + length; at += 8) {
    const std::uint64_t word = mix_bits(seed + position - lead + at);
    std::memcpy(&pattern_[at], &word, sizeof word);
  }
  pattern_.erase(pattern_.begin(), pattern_.begin() + static_cast<std::ptrdiff_t>(lead));
  pattern_.resize(length);
}

void Verifier::fill(Platform& platform, std::span<const Extent> extents, const Request& request,
                    std::uint64_t skip) {
  in_pieces(extents, request.offset + skip,
            [&](BusAddress address, std::uint64_t position, std::size_t length) {
              make_pattern(request, position, length);
              platform.store(address, pattern_);
            });
}

void Verifier::check(Platform& platform, std::span<const Extent> extents, const Request& request,
                     std::uint64_t skip) {
  if (request.io->overlapped) return;
  in_pieces(extents, request.offset + skip,
            [&](BusAddress address, std::uint64_t position, std::size_t length) {
              make_pattern(request, position, length);
              found_.resize(length);
              platform.load(address, found_);
              result_.checked_bytes += length;
              if (std::memcmp(found_.data(), pattern_.data(), length) == 0) return;
              for (std::size_t i = 0; i < length; ++i)
                result_.wrong_bytes += found_[i] != pattern_[i] ? 1 : 0;
            });
}

void Verifier::forget(Platform& platform, std::span<const Extent> extents, const Request& request) {
  if (request.io->overlapped) return;
  for (const Extent& extent : extents) {
    const BusAddress first = (extent.address + (page_size - 1)).page_start();
    if (first < extent.end().page_start()) platform.clear_pages({first, extent.end().page_start() - first});
  }
}

}  // namespace hcasim
