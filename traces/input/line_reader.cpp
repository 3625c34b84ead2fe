#include "traces/input/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

LineReader::LineReader(const TraceFile& file) : name_(file.name), bytes_(file) {
  const std::string_view head = read_block();
  // A longer sample would slow a trace of many small files.
  decoder_ = TextDecoder(encoding_of(head.substr(0, 2 * kib)));
  decoder_.append(head, text_);
  if (std::count(text_.begin(), text_.end(), '\n') <= 1 && std::count(text_.begin(), text_.end(), '\r') > 1) {
    line_end_ = '\r';
  }
}

bool LineReader::next(std::string_view& line) {
  std::size_t end = std::string_view(text_).find(line_end_, start_);
  while (end == std::string_view::npos) {
    const std::size_t searched = text_.size() - start_;
    if (searched > max_trace_line || !refill()) break;
    end = text_.find(line_end_, searched);
  }
  if (start_ == text_.size()) return false;
  ++number_;
  unterminated_ = end == std::string_view::npos;
  line = std::string_view(text_).substr(start_, end - start_);
  if (line.size() > max_trace_line) {
    throw InputError({name_, number_},
                     fmt::format("the line is longer than the limit of {}", human_size(max_trace_line)));
  }
  start_ = unterminated_ ? text_.size() : end + 1;
  // Files joined with cat have a BOM on any line.
  if (line.starts_with('\xEF') && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  return true;
}

bool LineReader::refill() {
  text_.erase(0, start_);
  start_ = 0;
  const std::string_view block = read_block();
  decoder_.append(block, text_);
  return !block.empty();
}

}  // namespace hcasim::traces
