#pragma once

#include <string_view>

#include "traces/formats/common/row.hpp"

namespace hcasim::traces {

/// Tools print names with blanks in them, and nothing for what they do not know, so the words of a line are
/// not yet its columns. This regroups a row into one cell for each letter of `shape`, or returns false:
///
///   n  a number                    w  a word that is no number    .  any one cell
///   c  a time of day               ?  such a word, or nothing     *  any text, or nothing
///   t  a number or a time of day   l  one letter                  d  0, 1 or 2
bool fit_to_shape(Row& row, std::string_view shape);

}  // namespace hcasim::traces
