#pragma once

#include "firmware_cmds/abi/wqe.hpp"
#include "firmware_cmds/tables.hpp"

// What the WQEs that change a key do to the tables. Each returns false, and changes nothing, if a check
// fails.

namespace hcasim {

bool bind_window(Tables& tables, ChipTraits chip, Pd pd, const BindSegment& bind);

/// How many entries of its page list a fast-register uses; more than `max_pages` if it is malformed.
std::uint64_t page_list_length(const FastRegisterSegment& request);
bool fast_register(Tables& tables, ChipTraits chip, Pd pd, const FastRegisterSegment& request,
                   ConstBytes page_list);
bool invalidate_key(Tables& tables, ChipTraits chip, Pd pd, Key key);

}  // namespace hcasim
