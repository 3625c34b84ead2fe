#include "traces/formats/common/size_unit_check.hpp"

#include <utility>

namespace hcasim::traces {

SizeUnitCheck SizeUnitCheck::of_sectors(Sink& sink) {
  return {
      sink, true,
      "the sizes are read as sectors of 512 bytes, but they look like bytes; give --sector-size 1B if they "
      "are, or else --sector-size 512B"};
}

SizeUnitCheck SizeUnitCheck::of_bytes(Sink& sink, std::string advice) {
  return {sink, false,
          "the sizes are read as bytes, but they look like sectors of 512 bytes; " + std::move(advice)};
}

SizeUnitCheck::SizeUnitCheck(Sink& sink, bool in_sectors, std::string warning)
    : sink_(&sink),
      in_sectors_(in_sectors),
      warning_(std::move(warning)),
      judged_(in_sectors && sink.recording().input.sector_size) {}

void SizeUnitCheck::sample(std::uint64_t size) {
  constexpr std::uint32_t enough = 100;
  constexpr std::uint64_t sectors_in_page = page_size / sector_size;
  // Few block requests are a multiple of 256 KiB or above 2 MiB, and most are whole pages.
  const bool like_bytes = size % sector_size == 0 || size > 2 * mib / sector_size;
  const bool like_sectors = size % sectors_in_page == 0 && size < sector_size;
  if (in_sectors_ ? like_bytes : like_sectors) ++suspects_;
  if (++sampled_ == enough) finish();
}

void SizeUnitCheck::finish() {
  if (!std::exchange(judged_, true) && suspects_ * 2 > sampled_) sink_->warn(warning_);
}

}  // namespace hcasim::traces
