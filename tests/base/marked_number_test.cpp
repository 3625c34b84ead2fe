#include "base/marked_number.hpp"

#include "tests/support/catch.hpp"

namespace hcasim::test {

TEST_CASE("a number whose marks show their meaning has one reading") {
  for (const std::string cell : {"1209.5 us", "1,209.5 us", "+1'209.5 us"}) {
    CHECK(MarkedNumber(cell).read_with('.').value() == "1209.5 us");
    CHECK(!MarkedNumber(cell).read_with(',').has_value());
  }
  for (const std::string cell : {"1209,500", "1.209,500", "1\u00A0209,500"}) {
    CHECK(MarkedNumber(cell).read_with(',').value() == "1209.500");
    CHECK(!MarkedNumber(cell).read_with('.').has_value());
  }
}

TEST_CASE("one mark before three digits has two readings, unless a zero or an exponent settles it") {
  CHECK(MarkedNumber("1,209").read_with('.').value() == "1209");
  CHECK(MarkedNumber("1,209").read_with(',').value() == "1.209");
  CHECK(!MarkedNumber("0,209").read_with('.').has_value());
  CHECK(!MarkedNumber("1,209E+03").read_with('.').has_value());
}

TEST_CASE("marks that neither group thousands nor part a fraction make no number") {
  for (const std::string cell : {"1.2.3", "12,34.5", "1,234,", "fast", ""})
    CHECK(MarkedNumber(cell).digits.empty());
}

}  // namespace hcasim::test
