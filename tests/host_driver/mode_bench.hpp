#pragma once

#include "host_driver/modes/table.hpp"
#include "tests/host_driver/bench.hpp"

namespace hcasim::test {

/// A mode on a bench, with the peer in the place of the protocol.
class ModeBench {
 public:
  static constexpr std::uint64_t max_transfer = 32 * kib;
  static constexpr std::uint32_t max_chunks = 9;

  ModeBench(Bench& bench, std::string_view name, std::uint32_t slots = 1);

  /// Exposes the whole buffer, and waits for the mode's WQEs as a request behind them would.
  Exposure expose(const Buffer& buffer, std::uint32_t slot = 0, std::size_t connection = 0);
  void finish(Exposure& exposure);
  /// Makes as many requests as it takes. Returns what the peer read or, for a read, lets it write `data`.
  Data transfer(Buffer buffer, const Data& data = {}, std::uint32_t slot = 0, std::size_t connection = 0);
  /// What the peer gets from a user's buffer.
  Data send(VirtualAddress address, std::uint64_t length) {
    return transfer({address, length, {}, Direction::write});
  }

  std::unique_ptr<Mode> mode;

 private:
  Bench& bench_;
};

/// Switches on the hardware that the mode needs.
void on_mode_bench(std::string_view name, BenchOptions options, const std::function<void(Bench&)>& body);

}  // namespace hcasim::test
