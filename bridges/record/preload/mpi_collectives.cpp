// The collectives that are replayed.

#include "bridges/record/preload/mpi_wrapping.hpp"
#include "traces/mpi/collective_call.hpp"

namespace hcasim::record {
namespace {

/// A buffer with its count, or its count for each member, and its datatype.
template <typename Count>
struct Blocks {
  const void* buffer = nullptr;
  Count count{};
  MPI_Datatype type{};
};
using EqualBlocks = Blocks<int>;
using VariedBlocks = Blocks<const int*>;

std::uint64_t size_of_type(MPI_Datatype type) {
  MPI_Count size = 0;
  HCASIM_NEXT(PMPI_Type_size_x)(type, &size);
  return size;
}

/// Logs one rank's part. It looks only at the arguments that MPI reads on this rank, since the others may
/// hold anything.
class CollectivePart {
 public:
  CollectivePart(Call& call, CollectiveOp op, const MPI_Request* request)
      : call_(call),
        entry_{.kind = EntryKind::collective,
               .flags = {.nonblocking = request != nullptr},
               .rights = static_cast<std::uint16_t>(op),
               .on = {.handle = request != nullptr ? as_number(*request) : 0}} {}

  // One for each list of parameters that MPI's collectives have.

  void barrier(MPI_Comm comm) {
    if (enter(comm, nullptr, nullptr)) log();
  }

  void bcast(const void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    if (enter(comm, buffer, nullptr, root)) log(EqualBlocks{buffer, count, type});
  }

  void reduce(const void* out, const void* in, int count, MPI_Datatype type, MPI_Op /*op*/, int root,
              MPI_Comm comm) {
    if (enter(comm, out, in, root)) log(EqualBlocks{out, count, type});
  }

  /// `count` is an array for MPI_Reduce_scatter.
  template <typename Count>
  void allreduce(const void* out, const void* in, Count count, MPI_Datatype type, MPI_Op /*op*/,
                 MPI_Comm comm) {
    if (enter(comm, out, in)) log(Blocks<Count>{out, count, type});
  }

  void gather(const void* out, int out_count, MPI_Datatype out_type, const void* in, int in_count,
              MPI_Datatype in_type, int root, MPI_Comm comm) {
    if (enter(comm, out, in, root))
      log_rooted(EqualBlocks{in, in_count, in_type}, {out, out_count, out_type});
  }

  void gatherv(const void* out, int out_count, MPI_Datatype out_type, const void* in, const int* in_counts,
               const int* /*places*/, MPI_Datatype in_type, int root, MPI_Comm comm) {
    if (enter(comm, out, in, root))
      log_rooted(VariedBlocks{in, in_counts, in_type}, {out, out_count, out_type});
  }

  void scatter(const void* out, int out_count, MPI_Datatype out_type, const void* in, int in_count,
               MPI_Datatype in_type, int root, MPI_Comm comm) {
    if (enter(comm, out, in, root))
      log_rooted(EqualBlocks{out, out_count, out_type}, {in, in_count, in_type});
  }

  void scatterv(const void* out, const int* out_counts, const int* /*places*/, MPI_Datatype out_type,
                const void* in, int in_count, MPI_Datatype in_type, int root, MPI_Comm comm) {
    if (enter(comm, out, in, root))
      log_rooted(VariedBlocks{out, out_counts, out_type}, {in, in_count, in_type});
  }

  void allgather(const void* out, int /*out_count*/, MPI_Datatype /*out_type*/, const void* in, int count,
                 MPI_Datatype type, MPI_Comm comm) {
    if (enter(comm, out, in)) log(EqualBlocks{in, count, type});
  }

  void allgatherv(const void* out, int /*out_count*/, MPI_Datatype /*out_type*/, const void* in,
                  const int* counts, const int* /*places*/, MPI_Datatype type, MPI_Comm comm) {
    if (enter(comm, out, in)) log(VariedBlocks{in, counts, type});
  }

  /// `Types` is an array for MPI_Alltoallw.
  template <typename Types>
  void alltoallv(const void* out, const int* out_counts, const int* /*out_places*/, Types out_types,
                 const void* in, const int* in_counts, const int* /*in_places*/, Types in_types,
                 MPI_Comm comm) {
    if (!enter(comm, out, in)) return;
    const bool in_place = out == MPI_IN_PLACE;
    log_sizes(in_place ? in_counts : out_counts, in_place ? in_types : out_types);
    log_sizes(in_counts, in_types);
    log();
  }

 private:
  /// False on an intercommunicator, whose collectives are only counted.
  bool enter(MPI_Comm comm, const void* out, const void* in, int root = 0) {
    if (is_intercommunicator(comm)) {
      call_.log({.kind = EntryKind::counted, .on = pack_name("collectives on intercommunicators")});
      return false;
    }
    HCASIM_NEXT(PMPI_Comm_rank)(comm, &rank_);
    HCASIM_NEXT(PMPI_Comm_size)(comm, &members_);
    entry_.number = static_cast<std::uint32_t>(root);
    entry_.on.address = as_number(out == MPI_IN_PLACE ? in : out);
    entry_.on.other = as_number(in == MPI_IN_PLACE ? out : in);
    entry_.on.queue = as_number(comm);
    return true;
  }

  void log() { call_.log(entry_); }

  void log(const EqualBlocks& blocks) {
    entry_.on.size = blocks.count == 0 ? 0 : blocks.count * size_of_type(blocks.type);
    log();
  }

  void log(const VariedBlocks& blocks) {
    log_sizes(blocks.count, blocks.type);
    log();
  }

  void log_rooted(const auto& at_root, const EqualBlocks& elsewhere) {
    if (static_cast<std::uint32_t>(rank_) == entry_.number) return log(at_root);
    log(elsewhere);
  }

  void log_sizes(const int* counts, MPI_Datatype type) {
    const std::uint64_t size = size_of_type(type);
    log_list(call_, members_, [&](int member) { return counts[member] * size; });
  }

  void log_sizes(const int* counts, const MPI_Datatype* types) {
    log_list(call_, members_, [&](int member) {
      return counts[member] == 0 ? 0 : counts[member] * size_of_type(types[member]);
    });
  }

  Call& call_;
  LogEntry entry_;
  int rank_ = 0;
  int members_ = 0;
};

}  // namespace

/// Wraps a collective of `count` parameters and its non-blocking form. `shape` is the member of
/// CollectivePart that takes those parameters.
#define HCASIM_COLLECTIVE(name, nonblocking_name, count, op, shape)                             \
  HCASIM_WRAPPER int name(HCASIM_PARAMETERS(name, count)) {                                     \
    Call call(Layer::mpi);                                                                      \
    const int error = HCASIM_NEXT(P##name)(HCASIM_ARGUMENTS(name, count));                      \
    if (error == MPI_SUCCESS)                                                                   \
      CollectivePart(call, CollectiveOp::op, nullptr).shape(HCASIM_ARGUMENTS(name, count));     \
    return error;                                                                               \
  }                                                                                             \
  HCASIM_WRAPPER int nonblocking_name(HCASIM_PARAMETERS(name, count), MPI_Request* request) {   \
    Call call(Layer::mpi);                                                                      \
    const int error = HCASIM_NEXT(P##nonblocking_name)(HCASIM_ARGUMENTS(name, count), request); \
    if (error == MPI_SUCCESS)                                                                   \
      CollectivePart(call, CollectiveOp::op, request).shape(HCASIM_ARGUMENTS(name, count));     \
    return error;                                                                               \
  }

HCASIM_COLLECTIVE(MPI_Barrier, MPI_Ibarrier, 1, barrier, barrier)
HCASIM_COLLECTIVE(MPI_Bcast, MPI_Ibcast, 5, bcast, bcast)
HCASIM_COLLECTIVE(MPI_Reduce, MPI_Ireduce, 7, reduce, reduce)
HCASIM_COLLECTIVE(MPI_Allreduce, MPI_Iallreduce, 6, allreduce, allreduce)
HCASIM_COLLECTIVE(MPI_Scan, MPI_Iscan, 6, scan, allreduce)
HCASIM_COLLECTIVE(MPI_Exscan, MPI_Iexscan, 6, exscan, allreduce)
HCASIM_COLLECTIVE(MPI_Reduce_scatter, MPI_Ireduce_scatter, 6, reduce_scatter, allreduce)
HCASIM_COLLECTIVE(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, 6, reduce_scatter_block, allreduce)
HCASIM_COLLECTIVE(MPI_Gather, MPI_Igather, 8, gather, gather)
HCASIM_COLLECTIVE(MPI_Gatherv, MPI_Igatherv, 9, gatherv, gatherv)
HCASIM_COLLECTIVE(MPI_Scatter, MPI_Iscatter, 8, scatter, scatter)
HCASIM_COLLECTIVE(MPI_Scatterv, MPI_Iscatterv, 9, scatterv, scatterv)
HCASIM_COLLECTIVE(MPI_Allgather, MPI_Iallgather, 7, allgather, allgather)
HCASIM_COLLECTIVE(MPI_Allgatherv, MPI_Iallgatherv, 8, allgatherv, allgatherv)
HCASIM_COLLECTIVE(MPI_Alltoall, MPI_Ialltoall, 7, alltoall, allgather)
HCASIM_COLLECTIVE(MPI_Alltoallv, MPI_Ialltoallv, 9, alltoallv, alltoallv)
HCASIM_COLLECTIVE(MPI_Alltoallw, MPI_Ialltoallw, 9, alltoallv, alltoallv)

}  // namespace hcasim::record
