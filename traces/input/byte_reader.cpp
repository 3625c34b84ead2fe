#include "traces/input/byte_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

ByteReader::ByteReader(const TraceFile& file)
    : name_(file.name), file_(std::fopen(file.path.c_str(), "rbe")), block_(16 * kib) {
  if (!file_) throw InputError({name_}, fmt::format("cannot open: {}", std::strerror(errno)));
  refill();
  compression_ = find_compression({unread_.data(), unread_.size()});
}

std::size_t ByteReader::read(std::span<char> out) {
  std::span<char> rest = out;
  while (!rest.empty() && (compression_ != nullptr ? decompress(rest) : copy(rest))) {
  }
  return out.size() - rest.size();
}

std::string ByteReader::read_string(std::size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(read(bytes));
  return bytes;
}

bool ByteReader::refill() {
  if (!unread_.empty()) return true;
  unread_ = {block_.data(), std::fread(block_.data(), 1, block_.size(), file_.get())};
  if (std::ferror(file_.get()) != 0) {
    throw InputError({name_}, fmt::format("cannot read: {}", std::strerror(errno)));
  }
  return !unread_.empty();
}

bool ByteReader::copy(std::span<char>& out) {
  if (!refill()) return false;
  const std::size_t count = std::min(out.size(), unread_.size());
  std::memcpy(out.data(), unread_.data(), count);
  out = out.subspan(count);
  unread_ = unread_.subspan(count);
  return true;
}

bool ByteReader::decompress(std::span<char>& out) {
  if (!decoder_) {
    // Tapes and xz pad with zeros after a member.
    while (refill() && unread_.front() == '\0') unread_ = unread_.subspan(1);
    if (unread_.empty()) return false;
    decoder_ = compression_->make_decoder();
  }
  const bool more_input = refill();
  const std::size_t room = out.size();
  const Decoder::State state = decoder_->decode(unread_, out);
  if (state == Decoder::State::damaged) {
    throw InputError({name_}, fmt::format("the {} archive is damaged", compression_->name));
  }
  if (state == Decoder::State::too_large) {
    throw InputError(
        {name_}, fmt::format("the {0} archive needs more memory than the limit of {1}; unpack it with {0}",
                             compression_->name, human_size(max_decoder_memory)));
  }
  if (state == Decoder::State::finished) {
    decoder_.reset();
  } else if (!more_input && out.size() == room) {
    throw InputError({name_}, fmt::format("the {} archive is cut off", compression_->name));
  }
  return true;
}

}  // namespace hcasim::traces
