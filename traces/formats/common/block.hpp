#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "traces/reading/sink.hpp"

// What the formats of Linux's block layer share.

namespace hcasim::traces {

enum class BlockOperation : std::uint8_t { read, write, discard, write_zeroes, other };

/// From flags such as "WS", "FWFS" with a flush first, or "ZA" for a zone append. Nothing if they are not
/// such flags.
std::optional<BlockOperation> to_block_operation(std::string_view rwbs);
BlockOperation block_operation_field(std::string_view rwbs);

/// Emits a read or write, and counts anything else as skipped.
void emit_block_request(Sink& sink, Stamp stamp, const Origin& origin, BlockOperation operation,
                        std::uint64_t size);

/// The steps in a request's life. One of the first three stands for the I/O: the earliest in this list that
/// the trace has.
enum class BlockStage : std::uint8_t { issue, queue, complete, none, requeue };

void warn_of_block_stage(Sink& sink, BlockStage stage);

/// Tells apart the requests that are in flight together.
constexpr std::uint64_t block_request_id(std::uint64_t device, std::uint64_t sector) {
  return (sector ^ std::rotl(device, 40)) * 0x9E37'79B9'7F4A'7C15;
}
constexpr std::uint64_t block_request_id(std::string_view device, std::uint64_t sector) {
  std::uint64_t number = 0;
  for (const char c : device) number = number * 13 + static_cast<unsigned char>(c);
  return block_request_id(number, sector);
}

/// A request that a driver hands back is issued again, and is still one I/O. Events must come in time order.
class Requeues {
 public:
  /// For the `issue` of a read or write. It counts a repeated one as skipped.
  bool is_issued_again(Sink& sink, std::uint64_t request);
  /// For its `requeue` or its `complete`.
  void note(BlockStage stage, std::uint64_t request);

 private:
  enum class State : std::uint8_t { done, issued, requeued };
  struct Slot {
    std::uint64_t request = 0;
    State state = State::done;
  };

  /// A trace need not have completions, so newer requests take the places of older ones.
  static constexpr unsigned slot_bits = 16;
  Slot& slot_of(std::uint64_t request) {
    if (slots_.empty()) slots_.resize(std::size_t{1} << slot_bits);
    return slots_[request >> (64 - slot_bits)];
  }

  std::vector<Slot> slots_;
};

}  // namespace hcasim::traces
