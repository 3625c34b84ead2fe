#include "traces/formats/common/block.hpp"

namespace hcasim::traces {

std::optional<BlockOperation> to_block_operation(std::string_view rwbs) {
  constexpr std::string_view letters = "rwdnfasmbeuzoc";
  const auto known = [&](char c) {
    return std::find(letters.begin(), letters.end(), lowered(c)) != letters.end();
  };
  if (rwbs.empty() || !std::all_of(rwbs.begin(), rwbs.end(), known)) return std::nullopt;
  if (rwbs.size() > 1 && begins(rwbs, "f")) rwbs.remove_prefix(1);
  switch (lowered(rwbs.front())) {
    case 'r':
      return BlockOperation::read;
    case 'w':
      return begins(rwbs, "wz") ? BlockOperation::write_zeroes : BlockOperation::write;
    case 'z':  // Of a zone's commands, only the append carries data.
      return begins(rwbs, "za") ? BlockOperation::write : BlockOperation::other;
    case 'd':
      return BlockOperation::discard;
    default:
      return BlockOperation::other;
  }
}

BlockOperation block_operation_field(std::string_view rwbs) {
  const std::optional<BlockOperation> operation = to_block_operation(rwbs);
  if (!operation) bad_field(rwbs, "an operation with its flags, such as R, WS or FWFS");
  return *operation;
}

void emit_block_request(Sink& sink, Stamp stamp, const Origin& origin, BlockOperation operation,
                        std::uint64_t size) {
  if (operation == BlockOperation::discard) {
    sink.skip("discards");
  } else if (operation == BlockOperation::write_zeroes) {
    sink.skip("writes of zeroes, which carry no data");
  } else if (operation == BlockOperation::other || size == 0) {
    sink.skip("flushes and other commands");
  } else {
    sink.io(stamp, origin, operation == BlockOperation::read ? Direction::read : Direction::write, size);
  }
}

void Requeues::note(BlockStage stage, std::uint64_t request) {
  Slot& slot = slot_of(request);
  if (slot.request != request) return;
  if (stage == BlockStage::complete) slot.state = State::done;
  // A driver that is busy may also hand back a request that it has not been seen to take.
  if (stage == BlockStage::requeue && slot.state == State::issued) slot.state = State::requeued;
}

bool Requeues::is_issued_again(Sink& sink, std::uint64_t request) {
  Slot& slot = slot_of(request);
  const bool again = slot.request == request && slot.state == State::requeued;
  slot = {request, State::issued};
  if (again) sink.skip("requests issued again after a requeue");
  return again;
}

void warn_of_block_stage(Sink& sink, BlockStage stage) {
  if (stage == BlockStage::queue) {
    sink.warn("no D (issue) events, so Q (queue) events are used: requests as they were before merging");
  } else if (stage == BlockStage::complete) {
    sink.warn("no D (issue) or Q (queue) events, so C (complete) events are used: their times are late");
  }
}

}  // namespace hcasim::traces
