#include "report/html/page.hpp"

#include <fmt/core.h>

#include <cctype>
#include <map>

#include "base/embedded_file.hpp"
#include "base/version.hpp"

namespace hcasim {

// The build generates these.
std::span<const EmbeddedFile> chart_library();
std::span<const EmbeddedFile> page_assets();

namespace html {
namespace {

std::string assets_ending(std::string_view ending) {
  std::string text;
  for (const EmbeddedFile& file : page_assets()) {
    if (file.name.ends_with(ending)) text += file.text;
  }
  return text;
}

Markup parameters_of(const NamedConfig& named) {
  Table uncertain("lrllw", {"Parameter", "Value", "Basis", "Plausible range", "Source or reason"});
  std::map<Basis, int> counts;
  Markup chosen;
  for (const ParamSpec& spec : named.config.schema().specs()) {
    const Setting& setting = named.config.setting(spec.name);
    if (setting.chosen_by_user) {
      chosen += " " + element("code", spec.name + "=" + setting.text);
      continue;
    }
    ++counts[setting.basis];
    if (setting.basis != Basis::fitted && setting.basis != Basis::assumed) continue;
    uncertain.add({element("code", spec.name, {{"title", spec.meaning}}), setting.text,
                   std::string(name_of(setting.basis)),
                   setting.range ? setting.range->low + " to " + setting.range->high : "", setting.source});
  }
  const std::string summary = fmt::format(
      "{}: {} parameters are fitted and {} assumed; {} are documented and {} measured", named.name,
      counts[Basis::fitted], counts[Basis::assumed], counts[Basis::documented], counts[Basis::measured]);
  return folded(summary, uncertain.markup()) +
         (chosen.empty() ? chosen : element("p", "Set by you:" + chosen, {{"class", "note"}}));
}

}  // namespace

std::string render(const Page& page) {
  Markup finding;
  for (const std::string& sentence : page.finding) finding += element("p", with_micro_sign(sentence));
  const Markup main =
      element("header", element("h1", page.title) + element("p", page.subtitle, {{"class", "subtitle"}})) +
      box(page.bad_news ? "finding bad" : "finding", finding) +
      element("noscript", element("p", "The charts need JavaScript.")) + page.body +
      section("To reproduce", element("pre", page.command)) +
      element("footer", fmt::format("Simulated by hcasim {}. MB is 10\u2076 bytes.", version()));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
{}
<style>
{}</style>
</head>
<body>
{}
<script>
{}</script>
<script>
{}
drawFigures();
</script>
</body>
</html>
)",
                     element("title", page.title).source(), assets_ending(".css"),
                     element("main", main).source(), chart_library().front().text, assets_ending(".js"));
}

Markup assumptions_section(std::span<const std::string> notes, std::span<const NamedConfig> configs) {
  Markup content = bullets(notes);
  for (const NamedConfig& named : configs) content += parameters_of(named);
  return section("Assumptions", content);
}

std::string with_micro_sign(std::string text) {
  const auto is_word_at = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = text.find(" us", 1); at != std::string::npos; at = text.find(" us", at + 1)) {
    if (std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0 && !is_word_at(at + 3))
      text.replace(at + 1, 1, "µ");
  }
  return text;
}

ChartTimeUnit time_unit_for(double longest_us) {
  for (const ChartTimeUnit& unit : {ChartTimeUnit{"h", 3600e6}, {"s", 1e6}, {"ms", 1e3}}) {
    if (longest_us >= 5 * unit.microseconds) return unit;
  }
  return {"µs"};
}

std::string time_text(double microseconds) { return with_micro_sign(human_time(microseconds)); }

}  // namespace html
}  // namespace hcasim
