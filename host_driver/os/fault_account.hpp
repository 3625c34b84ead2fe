#pragma once

#include "host_driver/os/mappings.hpp"
#include "host_driver/params.hpp"

namespace hcasim {

/// Charges each page fault of a replayed program once. A program writes a buffer before it sends it, so those
/// faults belong to its compute time, even if the mode under study takes them sooner or later. The faults of
/// a buffer that it receives into belong to whoever touches the pages first.
///
/// Calls that return a time return what the caller must spend.
class FaultAccount {
 public:
  explicit FaultAccount(const OsParams& params) : params_(params) {}

  /// A fault that something has taken. `pages` is one page or one huge page.
  Time charge(PageRange pages);
  /// A fault that nothing has taken yet: the simulator only needed to know the frames.
  void defer(PageRange pages) { deferred_.add(pages); }
  /// The faults deferred in this range fall due, because it is being touched.
  Time collect(PageRange range) { return deferred_.take(range, params_); }

  /// The program has written these pages in its compute time. Their deferred faults are never charged. Those
  /// that were charged have saved the program as much time, which pays for the next ones.
  void written_by_program(PageRange range);
  /// The first touch of these pages is over, or they are gone.
  void close(PageRange range);

 private:
  class Faults {
   public:
    void add(PageRange pages);
    /// Removes the faults that gave any page of the range, and returns their time.
    Time take(PageRange range, const OsParams& params);

   private:
    Mappings pages_;
    Mappings huge_pages_;  ///< By the number of the huge page.
  };

  const OsParams& params_;
  Faults deferred_;
  Faults charged_;
  Time credit_;
};

}  // namespace hcasim
