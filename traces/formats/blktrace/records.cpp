#include "traces/formats/blktrace/records.hpp"

#include <boost/endian/conversion.hpp>
#include <cstring>
#include <optional>
#include <utility>

namespace hcasim::traces {
namespace {

constexpr std::uint64_t write_category = std::uint64_t{1} << 17;
constexpr std::uint64_t pass_through_category = std::uint64_t{1} << 25;
constexpr std::uint64_t notify_category = std::uint64_t{1} << 26;
constexpr std::uint64_t discard_category = std::uint64_t{1} << 29;
constexpr std::uint64_t write_zeroes_category = std::uint64_t{1} << 38;

/// Where a version of the record keeps its fields. Both have the time at 8, the sector at 16 and the bytes
/// at 24.
struct BlktraceVersion {
  std::uint32_t magic;
  std::size_t size;
  std::size_t action_at;
  bool has_wide_action;
  std::size_t pid_at;
  std::size_t device_at;
  std::size_t payload_size_at;
};

constexpr BlktraceVersion version_7{.magic = 0x65617407,
                                    .size = 48,
                                    .action_at = 28,
                                    .has_wide_action = false,
                                    .pid_at = 32,
                                    .device_at = 36,
                                    .payload_size_at = 46};
constexpr BlktraceVersion version_8{.magic = 0x65617408,
                                    .size = 64,
                                    .action_at = 32,
                                    .has_wide_action = true,
                                    .pid_at = 28,
                                    .device_at = 40,
                                    .payload_size_at = 50};

/// The bytes of a record, with the version and byte order that its magic number shows.
struct BlktraceHeader {
  std::span<const char> bytes;
  const BlktraceVersion* version;
  bool swapped;

  template <typename Number>
  Number at(std::size_t offset) const {
    Number number = 0;
    std::memcpy(&number, &bytes[offset], sizeof number);
    return swapped ? boost::endian::endian_reverse(number) : number;
  }
};

std::optional<BlktraceHeader> to_blktrace_header(std::span<const char> bytes) {
  for (const bool swapped : {false, true}) {
    for (const BlktraceVersion* version : {&version_7, &version_8}) {
      const BlktraceHeader header{bytes, version, swapped};
      if (header.at<std::uint32_t>(0) == version->magic) return header;
    }
  }
  return std::nullopt;
}

}  // namespace

bool BlktraceRecord::names_process() const { return (action & notify_category) != 0 && (action & 0xFF) == 0; }

BlockStage BlktraceRecord::stage() const {
  if ((action & notify_category) != 0) return BlockStage::none;
  switch (action & 0xFF) {
    case 1:
      return BlockStage::queue;
    case 6:
      return BlockStage::requeue;
    case 7:
      return BlockStage::issue;
    case 8:
      return BlockStage::complete;
    default:
      return BlockStage::none;
  }
}

BlockOperation BlktraceRecord::operation() const {
  if ((action & discard_category) != 0) return BlockOperation::discard;
  if ((action & write_zeroes_category) != 0) return BlockOperation::write_zeroes;
  constexpr std::uint64_t zone_management = std::uint64_t{0x1F}
                                            << 33;  // Reset, reset all, finish, open, close.
  if ((action & (pass_through_category | zone_management)) != 0 || bytes == 0) return BlockOperation::other;
  return (action & write_category) != 0 ? BlockOperation::write : BlockOperation::read;
}

bool starts_blktrace_record(std::string_view bytes) {
  return bytes.size() >= sizeof(std::uint32_t) && to_blktrace_header(bytes);
}

BlktraceFile::Found BlktraceFile::next() {
  const std::span<char> shortest = std::span(header_).first(version_7.size);
  std::optional<BlktraceHeader> header;
  while (!header) {
    const std::uint64_t before = position_;
    if (in_damage_) std::memmove(shortest.data(), shortest.data() + 1, shortest.size() - 1);
    if (!read(in_damage_ ? shortest.last(1) : shortest)) return position_ == before ? Found::end : Found::cut;
    start_ = position_ - shortest.size();
    header = to_blktrace_header(header_);
    if (!header && !std::exchange(in_damage_, true)) return Found::damage;
  }
  in_damage_ = false;
  const BlktraceVersion& version = *header->version;
  if (!read(std::span(header_).first(version.size).subspan(shortest.size()))) return Found::cut;
  record_ = {.nanoseconds = header->at<std::uint64_t>(8),
             .sector = header->at<std::uint64_t>(16),
             .action = version.has_wide_action ? header->at<std::uint64_t>(version.action_at)
                                               : header->at<std::uint32_t>(version.action_at),
             .bytes = header->at<std::uint32_t>(24),
             .pid = header->at<std::uint32_t>(version.pid_at),
             .device = header->at<std::uint32_t>(version.device_at)};
  payload_.resize(header->at<std::uint16_t>(version.payload_size_at));
  return read(payload_) ? Found::record : Found::cut;
}

bool BlktraceFile::read(std::span<char> out) {
  const std::size_t count = out.empty() ? 0 : bytes_.read(out);
  position_ += count;
  return count == out.size();
}

}  // namespace hcasim::traces
