#pragma once

#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "host_driver/platform.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// With `--verify`, the source of each I/O is filled with a pattern of its own, and its destination checked.
/// Like the audit it stands outside the nodes, and changes nothing that they do.
class Verifier {
 public:
  /// The bytes that an I/O uses at one of its ends.
  struct Place {
    std::uint64_t space = 0;  ///< Places in different spaces never overlap.
    VirtualAddress start;
    std::uint64_t length = 0;
    /// The distance at which two addresses are the same memory; 0 if they never are.
    std::uint64_t alias = 0;
  };

  /// I/Os that use the same bytes at the same time are not checked.
  void occupy(TransferId io, const Place& place);
  void vacate(TransferId io, std::uint64_t space);
  /// All of the I/O has arrived.
  void close(TransferId io);

  /// `extents` hold the I/O's bytes from `position` on.
  void fill(Platform& platform, std::span<const Extent> extents, TransferId io, std::uint64_t position);
  void check(Platform& platform, std::span<const Extent> extents, TransferId io, std::uint64_t position);
  /// Gives back the room that whole pages took in the simulator: at once, or when their request has ended.
  void forget(Platform& platform, std::span<const Extent> extents, TransferId io);
  void forget_later(Platform& platform, std::span<const Extent> extents, TransferId io,
                    std::uint64_t position);
  void end_request(TransferId io, std::uint64_t position);

  const VerifyResult& result() const { return result_; }

 private:
  struct Leftover {
    Platform* platform = nullptr;
    std::vector<Extent> extents;
  };
  struct OpenIo {
    bool overlapped = false;
    std::map<std::uint64_t, Leftover> leftovers;  ///< By position.
  };
  struct Occupant {
    TransferId io{};
    Place place;
  };

  void mark_overlapped(TransferId io);
  void make_pattern(TransferId io, std::uint64_t position, std::size_t length);

  std::unordered_map<TransferId, OpenIo> open_;
  std::unordered_map<std::uint64_t, std::vector<Occupant>> spaces_;
  std::vector<std::byte> pattern_;
  std::vector<std::byte> found_;
  VerifyResult result_;
};

}  // namespace hcasim
