// The MPI calls that send or receive a message, or begin to.

#include "bridges/record/preload/mpi.hpp"

namespace hcasim::record {
namespace {

struct Message {
  const void* buffer = nullptr;
  int count = 0;
  MPI_Datatype type{};
  int peer = 0;
  int tag = 0;
  std::uint64_t communicator = 0;  ///< Or the handle of a message that was probed for.
  EntryFlags flags;
};

constexpr EntryFlags plain_send{};
constexpr EntryFlags buffered_send{.buffered = true};
constexpr EntryFlags incoming{.fills = true};

Message probed_message(const void* buffer, int count, MPI_Datatype type, const MPI_Message* message) {
  return {buffer,  count, type, MPI_ANY_SOURCE, MPI_ANY_TAG, message == nullptr ? 0 : as_number(*message),
          incoming};
}

LogEntry describe(EntryKind kind, const Message& message, std::uint64_t handle = 0) {
  LogEntry entry{.kind = kind,
                 .flags = message.flags,
                 .number = logged_peer(message.peer),
                 .on = {.handle = handle, .other = as_number(message.tag), .queue = message.communicator}};
  if (message.peer == MPI_PROC_NULL || message.count == 0) return entry;
  MPI_Count size = 0;
  MPI_Count first = 0;
  MPI_Count reach = 0;
  MPI_Count lower_bound = 0;
  MPI_Count stride = 0;
  HCASIM_NEXT(PMPI_Type_size_x)(message.type, &size);
  HCASIM_NEXT(PMPI_Type_get_true_extent_x)(message.type, &first, &reach);
  HCASIM_NEXT(PMPI_Type_get_extent_x)(message.type, &lower_bound, &stride);
  entry.flags.scattered = reach != size || (message.count > 1 && stride != size);
  entry.on.address = as_number(message.buffer) + first;
  entry.on.size = size * message.count;
  return entry;
}

void log_receive(Call& call, const Message& message, const MPI_Status& status) {
  LogEntry entry = describe(EntryKind::transfer, message);
  entry.on.size = std::min(entry.on.size, received_bytes(status));
  entry.number = logged_peer(status.MPI_SOURCE);
  entry.on.other = as_number(status.MPI_TAG);
  call.log_wait(entry);
}

void log_exchange(Call& call, const Message& out, const Message& in, const MPI_Status& status) {
  const std::uint64_t request = as_number(&call);
  call.log_wait(describe(EntryKind::begin, out, request));
  log_receive(call, in, status);
  call.log({.kind = EntryKind::finish, .on = {.handle = request}});
}

int log_request(Call& call, int error, EntryKind kind, const Message& message, const MPI_Request* request) {
  if (error == MPI_SUCCESS) call.log(describe(kind, message, as_number(*request)));
  return error;
}

/// Open MPI puts a new request in the place of one whose buffered send is still under way.
int logged_start(int count, const MPI_Request* requests, auto start) {
  const SavedRequests before(count, requests);
  Call call(Layer::mpi);
  const int error = start();
  for (int i = 0; error == MPI_SUCCESS && i < count; ++i) {
    call.log(
        {.kind = EntryKind::start, .on = {.handle = as_number(requests[i]), .other = as_number(before[i])}});
  }
  return error;
}

}  // namespace

#define HCASIM_SEND(name, flags)                                                                         \
  HCASIM_WRAPPER int name(const void* buffer, int count, MPI_Datatype type, int peer, int tag,           \
                          MPI_Comm comm) {                                                               \
    Call call(Layer::mpi);                                                                               \
    const int error = HCASIM_NEXT(P##name)(buffer, count, type, peer, tag, comm);                        \
    if (error == MPI_SUCCESS)                                                                            \
      call.log(describe(EntryKind::transfer, {buffer, count, type, peer, tag, as_number(comm), flags})); \
    return error;                                                                                        \
  }

#define HCASIM_REQUEST(name, Buffer, kind, flags)                                                        \
  HCASIM_WRAPPER int name(Buffer buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, \
                          MPI_Request* request) {                                                        \
    Call call(Layer::mpi);                                                                               \
    const int error = HCASIM_NEXT(P##name)(buffer, count, type, peer, tag, comm, request);               \
    return log_request(call, error, kind, {buffer, count, type, peer, tag, as_number(comm), flags},      \
                       request);                                                                         \
  }

HCASIM_SEND(MPI_Send, plain_send)
HCASIM_SEND(MPI_Ssend, plain_send)
HCASIM_SEND(MPI_Rsend, plain_send)
HCASIM_SEND(MPI_Bsend, buffered_send)
HCASIM_REQUEST(MPI_Isend, const void*, EntryKind::begin, plain_send)
HCASIM_REQUEST(MPI_Issend, const void*, EntryKind::begin, plain_send)
HCASIM_REQUEST(MPI_Irsend, const void*, EntryKind::begin, plain_send)
HCASIM_REQUEST(MPI_Ibsend, const void*, EntryKind::begin, buffered_send)
HCASIM_REQUEST(MPI_Irecv, void*, EntryKind::begin, incoming)
HCASIM_REQUEST(MPI_Send_init, const void*, EntryKind::prepare, plain_send)
HCASIM_REQUEST(MPI_Ssend_init, const void*, EntryKind::prepare, plain_send)
HCASIM_REQUEST(MPI_Rsend_init, const void*, EntryKind::prepare, plain_send)
HCASIM_REQUEST(MPI_Bsend_init, const void*, EntryKind::prepare, buffered_send)
HCASIM_REQUEST(MPI_Recv_init, void*, EntryKind::prepare, incoming)

HCASIM_WRAPPER int MPI_Recv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
                            MPI_Status* status) {
  MPI_Status own{};
  status = status_or(status, own);
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Recv)(buffer, count, type, peer, tag, comm, status);
  if (has_received(error))
    log_receive(call, {buffer, count, type, peer, tag, as_number(comm), incoming}, *status);
  return error;
}

HCASIM_WRAPPER int MPI_Mrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
                             MPI_Status* status) {
  MPI_Status own{};
  status = status_or(status, own);
  const Message probed = probed_message(buffer, count, type, message);
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Mrecv)(buffer, count, type, message, status);
  if (has_received(error)) log_receive(call, probed, *status);
  return error;
}

HCASIM_WRAPPER int MPI_Imrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message,
                              MPI_Request* request) {
  const Message probed = probed_message(buffer, count, type, message);
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Imrecv)(buffer, count, type, message, request);
  return log_request(call, error, EntryKind::begin, probed, request);
}

HCASIM_WRAPPER int MPI_Sendrecv(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                                void* in, int in_count, MPI_Datatype in_type, int from, int in_tag,
                                MPI_Comm comm, MPI_Status* status) {
  MPI_Status own{};
  status = status_or(status, own);
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Sendrecv)(out, out_count, out_type, to, out_tag, in, in_count, in_type,
                                               from, in_tag, comm, status);
  if (has_received(error))
    log_exchange(call, {out, out_count, out_type, to, out_tag, as_number(comm)},
                 {in, in_count, in_type, from, in_tag, as_number(comm), incoming}, *status);
  return error;
}

HCASIM_WRAPPER int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int to, int out_tag,
                                        int from, int in_tag, MPI_Comm comm, MPI_Status* status) {
  MPI_Status own{};
  status = status_or(status, own);
  Call call(Layer::mpi);
  const int error =
      HCASIM_NEXT(PMPI_Sendrecv_replace)(buffer, count, type, to, out_tag, from, in_tag, comm, status);
  if (has_received(error))
    log_exchange(call, {buffer, count, type, to, out_tag, as_number(comm)},
                 {buffer, count, type, from, in_tag, as_number(comm), incoming}, *status);
  return error;
}

HCASIM_WRAPPER int MPI_Start(MPI_Request* request) {
  return logged_start(1, request, [&] { return HCASIM_NEXT(PMPI_Start)(request); });
}

HCASIM_WRAPPER int MPI_Startall(int count, MPI_Request* requests) {
  return logged_start(count, requests, [&] { return HCASIM_NEXT(PMPI_Startall)(count, requests); });
}

HCASIM_WRAPPER int MPI_Request_free(MPI_Request* request) {
  const std::uint64_t handle = request == nullptr ? 0 : as_number(*request);
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Request_free)(request);
  if (error == MPI_SUCCESS) call.log({.kind = EntryKind::free_request, .on = {.handle = handle}});
  return error;
}

}  // namespace hcasim::record
