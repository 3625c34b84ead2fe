#include "traces/input/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

LineReader::LineReader(const TraceFile& file) : name_(file.name), bytes_(file) {
  const std::string_view head = read_block();
  if (head.size() >= 2) {
    if (head.starts_with("\xFF\xFE") || (head[0] != 0 && head[1] == 0)) encoding_ = Encoding::utf16_little;
    if (head.starts_with("\xFE\xFF") || (head[0] == 0 && head[1] != 0)) encoding_ = Encoding::utf16_big;
  }
  append(head);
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
  append(block);
  return !block.empty();
}

void LineReader::append(std::string_view block) {
  if (encoding_ == Encoding::bytes) {
    text_ += block;
    return;
  }
  std::u16string units = std::move(held_units_);
  held_units_.clear();
  const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
  for (std::size_t i = 0; i + 1 < block.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(block[i + high]) << 8 |
                                   static_cast<unsigned char>(block[i + 1 - high]));
  }
  if (!units.empty() && (units.back() & 0xFC00) == 0xD800) {
    held_units_ = units.back();
    units.pop_back();
  }
  text_ += boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace hcasim::traces
