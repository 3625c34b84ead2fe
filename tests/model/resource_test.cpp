#include "model/resource.hpp"

#include "tests/model/times.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {

TEST_CASE("a serial unit starts work when both it and the work are ready") {
  SerialUnit unit;
  CHECK(unit.book(ns(10), ns(100)) == ns(10));
  CHECK(unit.book(ns(110) - Time{1}, ns(50)) == ns(110));
  CHECK(unit.book(ns(160) + Time{1}, ns(40)) == ns(160) + Time{1});
  CHECK(unit.free_at() == ns(200) + Time{1});
}

TEST_CASE("a serial unit is busy only for work that it has done") {
  SerialUnit unit;
  unit.book(ns(0), ns(100));
  CHECK(unit.busy(ns(30)) == ns(30));
  unit.hold_until(ns(500));
  CHECK(unit.book(ns(200), ns(100)) == ns(500));
  CHECK(unit.busy(ns(550)) == ns(150));
  CHECK(unit.busy(ns(9000)) == ns(200));
}

TEST_CASE("work that is booked ahead leaves no gap before it") {
  SerialUnit unit;
  CHECK(unit.book_ahead(ns(0), ns(1000), ns(10)) == ns(1000));
  CHECK(unit.book(ns(0), ns(10)) == ns(10));
}

TEST_CASE("work on a pool takes the unit that is free first, and a pool of none keeps nothing waiting") {
  UnitPool pool(2);
  pool.book(ns(0), ns(100));
  CHECK(pool.start_of(ns(10)) == ns(10));
  pool.book(ns(10), ns(30));
  CHECK(pool.start_of(ns(20)) == ns(40));
  CHECK(pool.busy(ns(50)) == ns(40));

  UnitPool none(0);
  none.book(ns(0), ns(100));
  CHECK(none.start_of(ns(10)) == ns(10));
}

TEST_CASE("control traffic on a channel waits for half a packet, and never beyond the payload's end") {
  const auto start_of_control = [](Time ready) {
    Channel channel;
    channel.book_payload(ns(100), ns(1000));
    return channel.book_control(ready, ready, ns(8), ns(60));
  };
  CHECK(start_of_control(ns(100)) == ns(100));
  CHECK(start_of_control(ns(100) + Time{1}) == ns(130) + Time{1});
  CHECK(start_of_control(ns(1090)) == ns(1100));
  CHECK(start_of_control(ns(1100)) == ns(1100));
}

TEST_CASE("control traffic queues behind its like, and delays the payload that follows") {
  Channel channel;
  CHECK(channel.book_payload(ns(0), ns(1000)) == ns(0));
  CHECK(channel.book_control(ns(500), ns(500), ns(8), ns(60)) == ns(530));
  CHECK(channel.book_control(ns(500), ns(500), ns(8), ns(60)) == ns(538));
  CHECK(channel.book_payload(ns(500), ns(1000)) == ns(1016));
  CHECK(channel.busy(ns(9000)) == ns(2016));
}

TEST_CASE("a channel that is held stops payload, and lets control traffic through") {
  Channel channel;
  channel.hold_until(ns(700));
  CHECK(channel.book_control(ns(0), ns(0), ns(0), ns(60)) == ns(0));
  CHECK(channel.book_payload(ns(0), ns(10)) == ns(700));
}

}  // namespace hcasim::test
