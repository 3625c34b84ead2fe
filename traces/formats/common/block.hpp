#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "traces/reading/sink.hpp"

// What the formats of Linux's block layer share.

namespace hcasim::traces {

enum class BlockOperation : std::uint8_t { read, write, discard, other };

/// From flags such as "WS", or "FWFS" with a flush first. Nothing if they are not such flags.
std::optional<BlockOperation> to_block_operation(std::string_view rwbs);
BlockOperation block_operation_field(std::string_view rwbs);

/// Emits a read or write, and counts anything else as skipped.
void emit_block_request(Sink& sink, Stamp stamp, const Origin& origin, BlockOperation operation,
                        std::uint64_t size);

/// The step in a request's life that stands for the I/O, from the best choice to the worst.
enum class BlockStage : std::uint8_t { issue, queue, complete, none };

void warn_of_block_stage(Sink& sink, BlockStage stage);

}  // namespace hcasim::traces
