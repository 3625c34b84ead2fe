#pragma once

#include <memory>
#include <string_view>

#include "traces/reading/format.hpp"

namespace hcasim::traces {

/// Whether a stripped line is blank, a row of empty cells, or a comment.
bool is_filler(std::string_view line);

/// Feeds a file to a parser, and deals with all that is not a record: filler, titles, trailers and damage.
std::unique_ptr<Reader> make_text_reader(Sink& sink, std::unique_ptr<LineParser> parser);

}  // namespace hcasim::traces
