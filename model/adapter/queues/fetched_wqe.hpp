#pragma once

#include <array>
#include <vector>

#include "base/units.hpp"
#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/mailboxes.hpp"
#include "firmware_cmds/abi/wqe.hpp"

namespace hcasim {

/// A send WQE that the adapter has fetched, and how far it has got.
struct FetchedWqe {
  WqeLink self;  ///< From the doorbell or the WQE before.
  WqeLink next;
  WqeControl control;
  RemoteSegment remote;
  std::vector<DataSegment> segments;
  std::vector<std::byte> inline_data;                      ///< Or the page list of a fast-register.
  std::array<std::byte, BindSegment::size> key_segment{};  ///< Of a bind, fast-register or invalidate.
  std::uint32_t length = 0;

  bool follows_doorbell = false;
  std::uint32_t sequence = 0;
  Time requested;
  Time fetched;
  Time done;  ///< Never, until that is known. An ACK that is on its way sets it to a time still to come.
  Syndrome syndrome = Syndrome::none;

  bool is_read() const { return self.opcode == WqeOpcode::rdma_read; }
  bool changes_a_key() const { return self.opcode >= WqeOpcode::bind; }
  bool uses_link() const { return self.opcode != WqeOpcode::nop && !changes_a_key(); }

  /// Fills in the descriptor's fields, given `self`. Returns what is wrong with it, if anything.
  Syndrome parse(ConstBytes bytes, const DeviceLimits& limits);
};

}  // namespace hcasim
