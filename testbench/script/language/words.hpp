#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace hcasim::script {

/// The words of one line, taken from left to right. `=` and the comparisons are words of their own, a number
/// keeps its unit, and a list with commas is one word.
class Words {
 public:
  /// `text` has no comment.
  Words(std::string_view text, Location where);

  const Location& where() const { return where_; }
  bool done() const { return next_ == words_.size(); }
  /// In lower case; empty past the end.
  std::string peek(std::size_t ahead = 0) const;
  /// Takes the next word if it is that one.
  bool accept(std::string_view word);
  /// As it was written. At the end of the line, throws an InputError that asks for `expected`.
  const std::string& take(std::string_view expected);
  /// Throws if a word is left.
  void finish() const;

  [[noreturn]] void fail(std::string cause) const { throw InputError(where_, std::move(cause)); }

 private:
  Location where_;
  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

/// A line without its comment, and with single spaces for all its blanks.
std::string statement_of(std::string_view line);

/// A count, which may be in hexadecimal and take all 64 bits.
std::uint64_t parse_number(std::string_view word, const Location& where);
/// A size; a bare number counts bytes.
std::uint64_t parse_bytes(std::string_view word, const Location& where);
/// The place of `word` among `known`, whatever its letter case. Throws an InputError that offers the nearest
/// `kind`.
std::size_t choose(std::string_view kind, std::string_view word, std::span<const std::string> known,
                   const Location& where);

}  // namespace hcasim::script
