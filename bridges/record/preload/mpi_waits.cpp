// The MPI calls that wait for requests or messages, or poll them.

#include "bridges/record/preload/mpi.hpp"

namespace hcasim::record {
namespace {

bool has_error_in_status(int error) { return error_class(error) == MPI_ERR_IN_STATUS; }
/// Whether a call that returned this has filled in its results.
bool has_results(int error) { return has_received(error) || has_error_in_status(error); }

/// One call that may complete some of its requests.
class Completing {
 public:
  Completing(int count, const MPI_Request* requests, MPI_Status* statuses, bool wants_statuses)
      : requests_(count, requests),
        own_(wants_statuses ? 0 : count),
        statuses_(wants_statuses ? statuses : own_.data()) {}

  MPI_Status* statuses() const { return statuses_; }

  /// The first `*done` statuses are filled in: for the requests at `indices`, or else in order. Both are read
  /// only if the call has results. Returns `error`.
  int log(int error, const int* done, const int* indices = nullptr) {
    const int count = !has_results(error) || *done == MPI_UNDEFINED ? 0 : *done;
    if (count == 0) call_.waited();
    for (int i = 0; i < count; ++i) {
      const int index = indices == nullptr ? i : indices[i];
      const bool pending =
          has_error_in_status(error) && error_class(statuses_[i].MPI_ERROR) == MPI_ERR_PENDING;
      if (index != MPI_UNDEFINED && !pending) call_.log_wait(finished(requests_[index], statuses_[i]));
    }
    return error;
  }
  int log(int error, int done, const int* indices = nullptr) { return log(error, &done, indices); }

 private:
  SavedRequests requests_;
  CallArray<MPI_Status> own_;
  MPI_Status* statuses_;
  Call call_{Layer::mpi};
};

int if_flag(int error, const int* flag, int count) {
  return has_error_in_status(error) || (has_received(error) && *flag != 0) ? count : 0;
}

int logged_probe(auto function, auto... arguments) {
  Call call(Layer::mpi);
  const int error = function(arguments...);
  call.waited();
  return error;
}

/// `matched` is read only after success.
int logged_matching_probe(MPI_Comm comm, const MPI_Message* message, const int* matched, auto probe) {
  Call call(Layer::mpi);
  const int error = probe();
  call.waited();
  if (error == MPI_SUCCESS && *matched != 0)
    call.log_within_wait(
        {.kind = EntryKind::probed, .on = {.handle = as_number(*message), .queue = as_number(comm)}});
  return error;
}

}  // namespace

HCASIM_WRAPPER int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  Completing call(1, request, status, status != MPI_STATUS_IGNORE);
  return call.log(HCASIM_NEXT(PMPI_Wait)(request, call.statuses()), 1);
}

HCASIM_WRAPPER int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  Completing call(count, requests, statuses, statuses != MPI_STATUSES_IGNORE);
  return call.log(HCASIM_NEXT(PMPI_Waitall)(count, requests, call.statuses()), count);
}

HCASIM_WRAPPER int MPI_Waitany(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  Completing call(count, requests, status, status != MPI_STATUS_IGNORE);
  return call.log(HCASIM_NEXT(PMPI_Waitany)(count, requests, index, call.statuses()), 1, index);
}

HCASIM_WRAPPER int MPI_Waitsome(int count, MPI_Request* requests, int* done, int* indices,
                                MPI_Status* statuses) {
  Completing call(count, requests, statuses, statuses != MPI_STATUSES_IGNORE);
  return call.log(HCASIM_NEXT(PMPI_Waitsome)(count, requests, done, indices, call.statuses()), done, indices);
}

HCASIM_WRAPPER int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  Completing call(1, request, status, status != MPI_STATUS_IGNORE);
  const int error = HCASIM_NEXT(PMPI_Test)(request, flag, call.statuses());
  return call.log(error, if_flag(error, flag, 1));
}

HCASIM_WRAPPER int MPI_Testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  Completing call(count, requests, statuses, statuses != MPI_STATUSES_IGNORE);
  const int error = HCASIM_NEXT(PMPI_Testall)(count, requests, flag, call.statuses());
  return call.log(error, if_flag(error, flag, count));
}

HCASIM_WRAPPER int MPI_Testany(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status) {
  Completing call(count, requests, status, status != MPI_STATUS_IGNORE);
  const int error = HCASIM_NEXT(PMPI_Testany)(count, requests, index, flag, call.statuses());
  return call.log(error, if_flag(error, flag, 1), index);
}

HCASIM_WRAPPER int MPI_Testsome(int count, MPI_Request* requests, int* done, int* indices,
                                MPI_Status* statuses) {
  Completing call(count, requests, statuses, statuses != MPI_STATUSES_IGNORE);
  return call.log(HCASIM_NEXT(PMPI_Testsome)(count, requests, done, indices, call.statuses()), done, indices);
}

HCASIM_WRAPPER int MPI_Probe(int peer, int tag, MPI_Comm comm, MPI_Status* status) {
  return logged_probe(HCASIM_NEXT(PMPI_Probe), peer, tag, comm, status);
}

HCASIM_WRAPPER int MPI_Iprobe(int peer, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  return logged_probe(HCASIM_NEXT(PMPI_Iprobe), peer, tag, comm, flag, status);
}

HCASIM_WRAPPER int MPI_Mprobe(int peer, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status) {
  constexpr int always = 1;
  return logged_matching_probe(comm, message, &always,
                               [&] { return HCASIM_NEXT(PMPI_Mprobe)(peer, tag, comm, message, status); });
}

HCASIM_WRAPPER int MPI_Improbe(int peer, int tag, MPI_Comm comm, int* flag, MPI_Message* message,
                               MPI_Status* status) {
  return logged_matching_probe(
      comm, message, flag, [&] { return HCASIM_NEXT(PMPI_Improbe)(peer, tag, comm, flag, message, status); });
}

}  // namespace hcasim::record
