#include "studies/requirement.hpp"

#include <array>

#include "base/text.hpp"

namespace hcasim {
namespace {

/// A bare number is in the metric's own unit.
double parse_bound(const ResultMetric& metric, std::string_view text, const Location& where) {
  if (metric.unit == "flag" && (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false"))) {
    return equal_ignoring_case(text, "true") ? 1 : 0;
  }
  const bool bare = text.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
  if (!bare && metric.unit == "bytes") return static_cast<double>(parse_size(text, where));
  if (!bare && metric.unit == "us") return parse_time(text, where).us();
  if (!bare && metric.unit == "s") return parse_time(text, where).seconds();
  if (!bare && metric.unit == "MB/s") return parse_quantity(text, Dimension::rate, where).value / 1e6;
  return parse_quantity(text, Dimension::fraction, where).value;
}

Requirement parse_requirement(const std::string& term, const Location& where) {
  static constexpr auto signs =
      std::to_array<std::pair<std::string_view, Relation>>({{"<=", Relation::at_most},
                                                            {">=", Relation::at_least},
                                                            {"!=", Relation::not_equal},
                                                            {"==", Relation::equal},
                                                            {"<", Relation::less},
                                                            {">", Relation::greater},
                                                            {"=", Relation::equal}});
  for (const auto& [sign, relation] : signs) {
    const std::size_t at = term.find(sign);
    if (at == std::string::npos) continue;
    const ResultMetric& metric = find_metric(trim(std::string_view(term).substr(0, at)), where);
    return {term, &metric, relation,
            parse_bound(metric, trim(std::string_view(term).substr(at + sign.size())), where)};
  }
  throw InputError(where, term, "a metric, one of < <= = >= > !=, and a value, as in linger_us_max<1ms");
}

}  // namespace

std::vector<Requirement> parse_requirements(std::string_view list, const Location& where) {
  std::vector<Requirement> requirements;
  for (const std::string& term : split(list, ',')) requirements.push_back(parse_requirement(term, where));
  return requirements;
}

std::string requirements_text(std::span<const Requirement> requirements) {
  std::string text;
  for (const Requirement& term : requirements) text += (text.empty() ? "" : ", ") + term.text;
  return text;
}

}  // namespace hcasim
