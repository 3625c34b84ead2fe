#include "report/html/markup.hpp"

#include "base/encoding.hpp"

namespace hcasim::html {

Markup::Markup(const std::string& text) {
  // A file's name can be any bytes.
  for (const char c : to_utf8(text, utf8_encoding)) {
    if (c == '&') {
      source_ += "&amp;";
    } else if (c == '<') {
      source_ += "&lt;";
    } else if (c == '>') {
      source_ += "&gt;";
    } else if (c == '"') {
      source_ += "&quot;";
    } else if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') {
      source_ += "\uFFFD";
    } else {
      source_ += c;
    }
  }
}

Markup element(std::string_view tag, const Markup& content, std::initializer_list<Attribute> attributes) {
  Markup result;
  std::string& source = result.source_;
  source.append("<").append(tag);
  for (const auto& [name, value] : attributes) {
    if (!value.empty())
      source.append(" ").append(name).append("=\"").append(Markup(value).source_).append("\"");
  }
  source.append(">").append(content.source_).append("</").append(tag).append(">");
  if (tag == "tr" || tag == "figure" || tag == "section" || tag == "p" || tag == "li") source += '\n';
  return result;
}

Markup box(const std::string& style, const Markup& content) {
  return element("div", content, {{"class", style}});
}

Markup bullets(std::span<const std::string> items) {
  Markup list;
  for (const std::string& item : items) list += element("li", item);
  return list.empty() ? list : element("ul", list);
}

Markup section(const std::string& heading, const Markup& content) {
  return content.empty() ? content : element("section", element("h2", heading) + content);
}

Markup folded(const Markup& summary, const Markup& content, bool open) {
  return element("details", element("summary", summary) + content, {{"open", open ? "open" : ""}});
}

Table::Table(std::string alignment, const std::vector<Markup>& headings)
    : alignment_(std::move(alignment)), head_(row("th", headings, "")) {}

void Table::add(const std::vector<Markup>& cells, const std::string& style) {
  body_ += row("td", cells, style);
}

Markup Table::row(std::string_view tag, const std::vector<Markup>& cells, const std::string& style) const {
  Markup content;
  for (std::size_t i = 0; i < cells.size(); ++i)
    content += element(tag, cells[i], {{"class", alignment_.at(i) == 'l' ? "" : alignment_.substr(i, 1)}});
  return element("tr", content, {{"class", style}});
}

Markup Table::markup() const {
  return body_.empty() ? body_
                       : box("scroll", element("table", element("thead", head_) + element("tbody", body_)));
}

}  // namespace hcasim::html
