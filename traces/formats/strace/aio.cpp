#include "traces/formats/strace/aio.hpp"

#include "traces/formats/strace/arguments.hpp"

namespace hcasim::traces {
namespace {

/// The members of an iocb. strace 4 names them without "aio_", and gives the opcode no name at all.
struct PrintedIocb {
  explicit PrintedIocb(std::string_view members) {
    while (!members.empty()) {
      std::string_view value = take_argument(members);
      std::string_view name = take_until(value, '=');
      if (begins(name, "aio_")) name.remove_prefix(4);
      if (value.empty() && opcode.empty()) opcode = name;
      if (is(name, "lio_opcode")) opcode = value;
      if (is_one_of(name, {"fildes", "filedes"})) descriptor = value;
      if (is_one_of(name, {"buf", "iovec"})) buffer = value;
      if (is(name, "nbytes")) bytes = value;
    }
  }

  std::optional<Direction> direction() const {
    // IOCB_CMD_PREAD is 0, PWRITE 1, PREADV 7 and PWRITEV 8.
    const std::optional<std::uint64_t> number = to_strace_number(opcode);
    if (contains(opcode, "pread") || number == 0U || number == 7U) return Direction::read;
    if (contains(opcode, "pwrite") || number == 1U || number == 8U) return Direction::write;
    return std::nullopt;
  }

  bool is_vectored() const {
    return buffer.starts_with('[') || contains(opcode, "readv") || contains(opcode, "writev");
  }

  /// Nothing if strace has left some of a vector out.
  std::optional<std::uint64_t> size() const {
    if (!is_vectored()) return integer_field(bytes, "aio_nbytes= and a number");
    if (!buffer.starts_with('[')) return std::nullopt;
    std::uint64_t total = 0;
    for (std::string_view pieces = members_of(buffer); !pieces.empty();) {
      const std::string_view piece = take_argument(pieces);
      if (piece.empty()) continue;
      if (!piece.starts_with('{')) return std::nullopt;
      const std::string_view length = nth_argument(members_of(piece), 1);
      total += std::min(integer_field(length.substr(length.find('=') + 1), "iov_len= and a number"),
                        max_io_size + 1);
    }
    return total;
  }

  std::string_view opcode, descriptor, buffer, bytes;
};

}  // namespace

AioBatch read_aio_batch(const SystemCall& submit) {
  AioBatch batch;
  std::string_view requests = members_of(nth_argument(submit.arguments, 2));
  for (std::uint64_t left = submit.result.value_or(0); left > 0; --left) {
    const std::string_view request = take_argument(requests);
    if (!request.starts_with('{') || !request.ends_with('}')) {
      batch.unseen += left;
      break;
    }
    const PrintedIocb iocb(members_of(request));
    const std::optional<Direction> direction = iocb.direction();
    const std::optional<std::uint64_t> size = direction ? iocb.size() : std::nullopt;
    if (direction && size) {
      Event io{.direction = *direction, .async = true, .size = *size};
      if (begins(iocb.buffer, "0x")) io.address = VirtualAddress{integer_field(iocb.buffer, "an address")};
      batch.transfers.push_back({std::move(io), iocb.descriptor});
    } else if (direction || iocb.descriptor.empty()) {
      ++batch.unseen;
    } else {
      ++batch.other_requests;
    }
  }
  return batch;
}

}  // namespace hcasim::traces
