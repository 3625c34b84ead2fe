#include "base/quantity.hpp"

#include "base/distribution.hpp"
#include "tests/support/catch.hpp"

namespace hcasim {

TEST_CASE("quantities are read in their base unit") {
  CHECK(parse_time("12us", {}) == Time::from_us(12));
  CHECK(parse_time("1.5 \u00B5s", {}) == Time::from_ns(1500));
  CHECK(parse_time("36\u00A0us", {}) == Time::from_us(36));
  CHECK(parse_size("32kib", {}) == 32768);
  CHECK(parse_count("1e6", {}) == 1'000'000);
  CHECK(parse_quantity("8Gbit/s", Dimension::rate, {}).value == 1e9);
  CHECK(parse_quantity("25%", Dimension::fraction, {}).value == 0.25);
  CHECK(parse_quantity("40cy", Dimension::time, {}).in_cycles);
}

TEST_CASE("only zero may go without its unit") {
  CHECK(parse_time("0", {}) == Time{});
  CHECK_THROWS_WITH(parse_time("12", {"a.toml", 3}),
                    ContainsSubstring("a.toml:3: found '12', expected a time with its unit"));
}

TEST_CASE("impossible and ambiguous quantities are refused") {
  CHECK_THROWS_AS(parse_size("-4KiB", {}), InputError);
  CHECK_THROWS_AS(parse_size("1.5B", {}), InputError);
  CHECK_THROWS_AS(parse_count("nan", {}), InputError);
  CHECK_THROWS_AS(parse_time("200d", {}), InputError);
  CHECK_THROWS_WITH(parse_quantity("8Gb/s", Dimension::rate, {}), ContainsSubstring("bits or bytes"));
}

TEST_CASE("a size is printed in the largest unit that keeps it exact") {
  CHECK(format_quantity({32768}, Dimension::size) == "32KiB");
  CHECK(format_quantity({32769}, Dimension::size) == "32769B");
}

TEST_CASE("draws have the mean of their distribution") {
  const auto [text, mean] = GENERATE(table<const char*, double>({{"4KiB", 4096},
                                                                 {"1000B@75+5000B@25", 2000},
                                                                 {"uniform:1000B:3000B", 2000},
                                                                 {"exponential:2000B", 2000},
                                                                 {"lognormal:1000B:0.5", 1133}}));
  const Distribution distribution = Distribution::parse(text, Dimension::size, {});
  Random random(1, "test");
  constexpr int draws = 20000;
  double sum = 0;
  for (int i = 0; i < draws; ++i) sum += distribution.draw(random);
  CHECK(sum / draws == Approx(mean).epsilon(0.03));
}

}  // namespace hcasim
