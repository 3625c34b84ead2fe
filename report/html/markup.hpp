#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hcasim::html {

struct Attribute {
  std::string_view name;
  std::string value;  ///< The attribute is left out if this is empty.
};

/// A piece of a page. A string that becomes one is escaped, so only `element` can make a tag.
class Markup {
 public:
  Markup() = default;
  Markup(const std::string& text);  // NOLINT(google-explicit-constructor): text is the default
  Markup(const char* text) : Markup(std::string(text)) {}  // NOLINT(google-explicit-constructor)

  Markup& operator+=(const Markup& more) {
    source_ += more.source_;
    return *this;
  }
  friend Markup operator+(Markup first, const Markup& second) { return std::move(first += second); }
  friend Markup element(std::string_view tag, const Markup& content,
                        std::initializer_list<Attribute> attributes);

  const std::string& source() const { return source_; }
  bool empty() const { return source_.empty(); }

 private:
  std::string source_;
};

Markup element(std::string_view tag, const Markup& content, std::initializer_list<Attribute> attributes = {});
/// A `div` of that class.
Markup box(const std::string& style, const Markup& content);
Markup bullets(std::span<const std::string> items);
/// Empty if `content` is.
Markup section(const std::string& heading, const Markup& content);
Markup folded(const Markup& summary, const Markup& content, bool open = false);

class Table {
 public:
  /// `alignment` has a letter for each column: l or r, or w for prose that may wrap.
  Table(std::string alignment, const std::vector<Markup>& headings);

  void add(const std::vector<Markup>& cells, const std::string& style = "");
  Markup markup() const;

 private:
  Markup row(std::string_view tag, const std::vector<Markup>& cells, const std::string& style) const;

  std::string alignment_;
  Markup head_;
  Markup body_;
};

}  // namespace hcasim::html
