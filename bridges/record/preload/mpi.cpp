#include "bridges/record/preload/mpi.hpp"

#include <dlfcn.h>
#include <unistd.h>

namespace hcasim::record {
namespace {

/// A program may hold its own copy of a library's variable, and that is the one that counts.
void* find_variable(const char* name) {
  void* variable = dlsym(RTLD_DEFAULT, name);
  return variable != nullptr ? variable : find_in_later_library(name);
}

#ifdef OPEN_MPI
// Open MPI's constants are addresses in its library, which this one must not be linked to.
constexpr bool built_for_open_mpi = true;
MPI_Comm world() { return static_cast<MPI_Comm>(find_variable("ompi_mpi_comm_world")); }
MPI_Datatype byte_type() {
  return cached_function<MPI_Datatype, &find_variable>([] { return "ompi_mpi_byte"; });
}
#else
constexpr bool built_for_open_mpi = false;
MPI_Comm world() { return MPI_COMM_WORLD; }
MPI_Datatype byte_type() { return MPI_BYTE; }
#endif

int logged_init(auto function, auto... arguments) {
  // Handles and statuses differ in size between Open MPI and the MPICH family.
  if ((find_variable("ompi_mpi_comm_world") != nullptr) != built_for_open_mpi) {
    complain("this program uses another MPI library than hcasim was built with; build hcasim again with ",
             "-DMPI_C_COMPILER= and the program's mpicc");
    _exit(2);
  }
  Call call(Layer::mpi);
  const int error = function(arguments...);
  int rank = 0;
  if (error == MPI_SUCCESS && HCASIM_NEXT(PMPI_Comm_rank)(world(), &rank) == MPI_SUCCESS) {
    call.log({.kind = EntryKind::rank, .number = static_cast<std::uint32_t>(rank)});
  }
  return error;
}

}  // namespace

std::uint64_t received_bytes(const MPI_Status& status) {
  MPI_Count bytes = 0;
  HCASIM_NEXT(PMPI_Get_elements_x)(&status, byte_type(), &bytes);
  return std::max<MPI_Count>(bytes, 0);
}

LogEntry finished(MPI_Request request, const MPI_Status& status) {
  int cancelled = 0;
  HCASIM_NEXT(PMPI_Test_cancelled)(&status, &cancelled);
  return {.kind = cancelled != 0 ? EntryKind::cancelled : EntryKind::finish,
          .on = {.size = received_bytes(status), .handle = as_number(request)}};
}

HCASIM_WRAPPER int MPI_Init(int* count, char*** words) {
  return logged_init(HCASIM_NEXT(PMPI_Init), count, words);
}

HCASIM_WRAPPER int MPI_Init_thread(int* count, char*** words, int required, int* provided) {
  return logged_init(HCASIM_NEXT(PMPI_Init_thread), count, words, required, provided);
}

}  // namespace hcasim::record
