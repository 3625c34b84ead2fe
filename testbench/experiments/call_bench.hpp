#pragma once

#include <functional>
#include <type_traits>

#include "testbench/experiments/samples.hpp"
#include "testbench/experiments/traffic.hpp"

namespace hcasim {

/// What a scenario works with. A scenario runs on a client thread, once for each sample: it prepares what it
/// needs, makes one call through `timed`, and leaves nothing behind.
///
/// For a command, the sample is that command's own record. If the region takes several, they are added up.
class CallBench : private ProbeListener {
 public:
  using Scenario = void (*)(CallBench& bench);

  static Observation run(const Trial& trial, Scenario scenario);

  template <typename Call>
  auto timed(Call call) {
    begin();
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      end();
    } else {
      auto made = call();
      end();
      return made;
    }
  }
  /// For a call that returns an Errno, which must be `ok`.
  template <typename Call>
  void timed_ok(Call call) {
    expect_done(timed(call), trial_.experiment->name);
  }
  /// For a call that returns a Result, which must hold a value.
  template <typename Call>
  auto timed_made(Call call) {
    return expect_made(timed(call), trial_.experiment->name);
  }

  /// Sends the whole of the client's buffer, which brings its translations into the caches.
  void warm_caches() const;

  const std::uint64_t size;
  /// Connected, and each with a buffer of `size`.
  BenchEnd& client;
  BenchEnd& server;
  Driver& driver;
  ProtectionDomain& pd;
  /// More client memory of `size`, not registered.
  const std::vector<Extent> buffer;
  const std::vector<BusAddress> pages;

 private:
  CallBench(BenchPair& pair, const Trial& trial, BenchConnection& ends);
  void begin();
  void end();
  void on_command(const CommandRecord& command) override;

  const Trial& trial_;
  SideTraffic traffic_;
  TimeSamples samples_;
  bool timing_ = false;
  Time began_;
  CommandRecord commands_;
};

}  // namespace hcasim
