#pragma once

#include <array>
#include <vector>

#include "base/units.hpp"
#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/abi/wqe.hpp"
#include "firmware_cmds/profile.hpp"

namespace hcasim {

/// A send WQE that the adapter has fetched, and how far it has got.
struct FetchedWqe {
  /// Where in the message a part of `inline_data` belongs.
  struct InlineRun {
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
  };

  WqeLink self;  ///< From the doorbell or the WQE before.
  WqeLink next;
  WqeControl control;
  RemoteSegment remote;
  AtomicSegment operands;
  DatagramSegment datagram;
  std::vector<DataSegment> segments;
  std::vector<InlineRun> inline_runs;
  std::vector<std::byte> inline_data;                      ///< Or the page list of a fast-register.
  std::array<std::byte, BindSegment::size> key_segment{};  ///< Of a bind, fast-register or invalidate.
  std::uint32_t length = 0;

  bool follows_doorbell = false;
  std::uint32_t sequence = 0;
  Time rung;
  Time requested;
  Time fetched;
  Time done;  ///< Never, until that is known. An ACK that is on its way sets it to a time still to come.
  Syndrome syndrome = Syndrome::none;

  /// An atomic is a read too: data answers it, and it counts against the same limits.
  bool is_read() const { return self.opcode >= WqeOpcode::rdma_read && !changes_a_key(); }
  bool changes_a_key() const { return self.opcode >= WqeOpcode::bind; }
  bool uses_link() const { return self.opcode != WqeOpcode::nop && !changes_a_key(); }

  /// Fills in the descriptor's fields, given `self`. Returns what is wrong with it, if anything.
  Syndrome parse(ConstBytes bytes, const CardProfile& card, Transport transport);

  /// How many of the message's bytes before `offset` come from `segments`.
  std::uint32_t gathered_before(std::uint32_t offset) const;
  /// Makes `data`, which holds what was gathered for them, the `count` bytes of the message from `offset` on.
  void insert_inline(std::uint32_t offset, std::uint32_t count, std::vector<std::byte>& data) const;
};

}  // namespace hcasim
