#pragma once

#include <vector>

#include "traces/formats/common/row.hpp"
#include "traces/formats/mpi_calls/communicators.hpp"

namespace hcasim::traces {

/// Finds out which communicator a field "HANDLE,RANK,SIZE" means. A call that makes one does not log its
/// handle, so a new handle is taken for the one communicator that was made, is not yet in use, and fits.
class LiballprofHandles {
 public:
  explicit LiballprofHandles(MpiCommunicators& communicators) : communicators_(communicators) {}

  /// The handle by which MpiCommunicators knows it, or does not. Throws BadRecord.
  std::uint64_t read(std::string_view field);
  /// A call on communicators.
  void take(const Row& row);
  /// MPICH swaps the numbers of MPI_ANY_SOURCE and MPI_PROC_NULL.
  std::int64_t usual_source(std::int64_t source) const;

 private:
  bool fits(const SharedCommunicator& communicator, std::int64_t rank, std::int64_t size) const;
  void name_new_handle(std::uint64_t handle, std::int64_t rank, std::int64_t size);
  void release_all();

  MpiCommunicators& communicators_;
  bool introduced_ = false;
  bool is_mpich_ = false;
  std::vector<SharedCommunicator> nameless_;  ///< A null one is unknown, and may be any.
  std::vector<std::uint64_t> named_;
};

}  // namespace hcasim::traces
