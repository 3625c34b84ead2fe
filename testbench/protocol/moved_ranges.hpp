#pragma once

#include <memory>

#include "base/memory_types.hpp"

namespace hcasim {

struct VirtualRange {
  VirtualAddress start;
  std::uint64_t length = 0;

  bool shares_a_page(const VirtualRange& other) const {
    return start.page_start() < other.start + other.length && other.start.page_start() < start + length;
  }
  bool operator==(const VirtualRange&) const = default;
};

/// The pages that are not where the workload thinks, because the kernel would not hand their addresses out
/// again.
class MovedRanges {
 public:
  MovedRanges();
  ~MovedRanges();

  /// Where the first bytes of `named` are, and how many of them lie in a row.
  VirtualRange first_part(VirtualRange named) const;
  /// Calls `visit` with where each such part is, while it returns true.
  bool for_each_part(VirtualRange named, auto visit) const {
    while (named.length > 0) {
      const VirtualRange part = first_part(named);
      if (!visit(part)) return false;
      named = {named.start + part.length, named.length - part.length};
    }
    return true;
  }

  /// The pages of `named` now start at `place`.
  void move(VirtualRange named, VirtualAddress place);

 private:
  struct Offsets;
  std::unique_ptr<Offsets> offsets_;
};

}  // namespace hcasim
