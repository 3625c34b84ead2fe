#pragma once

#include <array>
#include <tlm>

#include "base/units.hpp"

namespace hcasim {

/// Makes one transaction stand for several posted writes of 64 bits to consecutive addresses, each with the
/// timing that it would have by itself. The annotated delay is that of the first.
struct WriteTrain : tlm::tlm_extension<WriteTrain> {
  static constexpr std::size_t word_size = 8;
  static constexpr std::size_t max_words = 8;

  Time spacing;                          ///< Between the words, as the CPU issues them.
  std::array<Time, max_words> arrivals;  ///< The bus fills these in.

  /// Null if the write is a plain one.
  static WriteTrain* of(const tlm::tlm_generic_payload& payload) {
    return payload.get_data_length() > word_size ? payload.get_extension<WriteTrain>() : nullptr;
  }

  tlm::tlm_extension_base* clone() const override { return new WriteTrain(*this); }
  void copy_from(const tlm::tlm_extension_base& other) override {
    *this = static_cast<const WriteTrain&>(other);
  }
};

}  // namespace hcasim
