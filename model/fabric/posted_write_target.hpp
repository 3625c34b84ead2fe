#pragma once

#include <systemc>

#include "base/memory_types.hpp"
#include "base/units.hpp"

namespace hcasim {

/// Takes a posted write as a plain call. It needs no answer, so the generic payload would be all overhead,
/// and an I/O makes some thirty of them.
class PostedWriteTarget : public virtual sc_core::sc_interface {
 public:
  /// As a blocking write whose delay ends at `arrival`. One that would get an error is dropped.
  virtual void post_write(std::uint64_t address, ConstBytes data, Time arrival) = 0;
  /// As a write for each 64-bit word, all of which arrive together.
  virtual void post_words(std::uint64_t address, ConstBytes words, Time arrival) = 0;
};

}  // namespace hcasim
