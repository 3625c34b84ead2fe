#pragma once

#include <mpi.h>

#include <cstdlib>

#include "bridges/record/preload/log.hpp"

namespace hcasim::record {

MPI_Comm world_communicator();
MPI_Comm null_communicator();

/// A peer as the log has it.
inline std::uint32_t logged_peer(int peer) { return peer < 0 ? no_peer : static_cast<std::uint32_t>(peer); }

int error_class(int error);
/// A message that was too long for its buffer has been received all the same.
inline bool has_received(int error) { return error == MPI_SUCCESS || error_class(error) == MPI_ERR_TRUNCATE; }

/// The entry for what a finished request did.
LogEntry finished(MPI_Request request, const MPI_Status& status);
std::uint64_t received_bytes(const MPI_Status& status);

/// The caller's status, or `own` if it wants none: only a status tells how much has arrived.
inline MPI_Status* status_or(MPI_Status* status, MPI_Status& own) {
  return status == MPI_STATUS_IGNORE ? &own : status;
}

/// An array that lasts for one call, on the stack if it is short.
template <typename Item>
class CallArray {
 public:
  explicit CallArray(int count) {
    if (count <= static_cast<int>(few_.size())) return;
    items_ = static_cast<Item*>(std::calloc(count, sizeof few_ / few_.size()));
    if (items_ == nullptr) out_of_memory();
  }
  ~CallArray() {
    if (items_ != few_.data()) std::free(static_cast<void*>(items_));
  }
  CallArray(const CallArray&) = delete;
  CallArray& operator=(const CallArray&) = delete;

  Item* data() { return items_; }
  const Item& operator[](int index) const { return items_[index]; }

 private:
  std::array<Item, 16> few_{};
  Item* items_ = few_.data();
};

/// The handles as they were before a call, which overwrites those that it completes.
class SavedRequests : public CallArray<MPI_Request> {
 public:
  SavedRequests(int count, const MPI_Request* requests) : CallArray(count) {
    if (requests != nullptr) std::copy_n(requests, count, data());
  }
};

}  // namespace hcasim::record
