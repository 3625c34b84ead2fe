#include "testbench/runner/isolation.hpp"

#include <thread>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

TEST_CASE("children's outcomes come in order, though the first ends last") {
  const Scratch scratch;
  const auto body = [&](std::size_t number) {
    while (number == 0 && !scratch.exists("go")) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::to_string(number);
  };
  std::string heard;
  const auto done = [&](std::size_t /*number*/, const ChildOutcome& outcome) { heard += outcome.value(); };
  run_in_children(3, 2, body, done, [&](std::size_t ended, std::size_t total) {
    if (ended + 1 == total) scratch.write("go", "");
  });
  CHECK(heard == "012");
}

}  // namespace
}  // namespace hcasim::test
