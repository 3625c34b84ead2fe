#pragma once

#include <span>
#include <vector>

#include "testbench/protocol/request.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// With `--verify`, the source of each request is filled with a pattern of its own, and its destination
/// checked.
class Verifier {
 public:
  /// `alias` is the distance at which two addresses are the same memory; 0 if they never are.
  explicit Verifier(std::uint64_t alias) : alias_(alias) {}

  void opened(Io& io);
  void closed(Io& io);

  /// `extents` hold the request's bytes from `skip` on.
  void fill(Platform& platform, std::span<const Extent> extents, const Request& request,
            std::uint64_t skip = 0);
  void check(Platform& platform, std::span<const Extent> extents, const Request& request,
             std::uint64_t skip = 0);
  /// Gives back the room that whole pages took in the simulator.
  static void forget(Platform& platform, std::span<const Extent> extents, const Request& request);

  const VerifyResult& result() const { return result_; }

 private:
  void make_pattern(const Request& request, std::uint64_t position, std::size_t length);

  std::uint64_t alias_;
  std::vector<Io*> open_;
  std::vector<std::byte> pattern_;
  std::vector<std::byte> found_;
  VerifyResult result_;
};

}  // namespace hcasim
