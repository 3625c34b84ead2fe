#pragma once

#include "firmware_cmds/abi/wqe.hpp"
#include "firmware_cmds/tables.hpp"

// What the WQEs that change a key do to the tables. Each returns false, and changes nothing, if a check
// fails.

namespace hcasim {

/// Hardware-owned and not free: a key that can be used.
inline bool is_valid(const Mpt& entry) {
  return entry.status != MptStatus::software && entry.status != MptStatus::free;
}

bool bind_window(Tables& tables, ChipTraits chip, Pd pd, const BindSegment& bind);
/// Lowers the window count of the region that `window` is bound to, if any.
void release_parent(Tables& tables, const Mpt& window);

/// How many entries of its page list a fast-register uses; more than `max_pages` if it is malformed.
std::uint64_t page_list_length(const FastRegisterSegment& request);
bool fast_register(Tables& tables, ChipTraits chip, Pd pd, const FastRegisterSegment& request,
                   ConstBytes page_list);
bool invalidate_key(Tables& tables, ChipTraits chip, Pd pd, Key key);

}  // namespace hcasim
