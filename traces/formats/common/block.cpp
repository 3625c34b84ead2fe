#include "traces/formats/common/block.hpp"

namespace hcasim::traces {

std::optional<BlockOperation> to_block_operation(std::string_view rwbs) {
  constexpr std::string_view letters = "rwdnfasmbeuz";
  const auto known = [&](char c) {
    return std::find(letters.begin(), letters.end(), lowered(c)) != letters.end();
  };
  if (rwbs.empty() || !std::all_of(rwbs.begin(), rwbs.end(), known)) return std::nullopt;
  switch (lowered(rwbs[rwbs.size() > 1 && begins(rwbs, "f") ? 1 : 0])) {
    case 'r':
      return BlockOperation::read;
    case 'w':
      return BlockOperation::write;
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
  } else if (operation == BlockOperation::other || size == 0) {
    sink.skip("flushes and other commands");
  } else {
    sink.io(stamp, origin, operation == BlockOperation::read ? Direction::read : Direction::write, size);
  }
}

void warn_of_block_stage(Sink& sink, BlockStage stage) {
  if (stage == BlockStage::queue) {
    sink.warn("no D (issue) events, so Q (queue) events are used: requests as they were before merging");
  } else if (stage == BlockStage::complete) {
    sink.warn("no D (issue) or Q (queue) events, so C (complete) events are used: their times are late");
  }
}

}  // namespace hcasim::traces
