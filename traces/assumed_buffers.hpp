#pragma once

#include <array>

#include "base/params/reader.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// Which buffers are assumed for I/Os that do not say.
struct BufferParams {
  std::uint64_t footprint = 0;
  double reuse = 0;
  std::uint32_t hot_buffers = 0;
  std::uint32_t offset = 0;
  double remap_share = 0;
};

BufferParams read_buffer_params(ParamReader& p);

/// Gives an address to every I/O that has none. Half of the footprint is used in turn, so that a buffer comes
/// round again only after all the others. The other half holds a few hot buffers of each size. There is one
/// footprint, which is that of process 0.
class AssumedBuffers {
 public:
  /// Where the footprint starts: no address that Linux hands out by default.
  static constexpr VirtualAddress base{0x2000'0000'0000};

  AssumedBuffers(const BufferParams& params, std::uint64_t seed);
  void assign(Event& io);

 private:
  struct Arena {
    VirtualAddress start;
    std::uint64_t size = 0;
    std::uint64_t used = 0;

    VirtualAddress take(std::uint64_t bytes);
  };
  struct HotSet {
    VirtualAddress start;
    std::uint64_t buffers = 0;
    std::uint64_t uses = 0;
  };

  VirtualAddress hot_buffer(std::uint64_t bytes);

  BufferParams params_;
  Random reuse_random_;
  Random remap_random_;
  Arena cold_;
  Arena hot_;
  std::array<HotSet, 64> hot_sets_;  ///< By the logarithm of their size.
};

}  // namespace hcasim
