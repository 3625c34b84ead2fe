#pragma once

#include <cerrno>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "bridges/exec/front/library_context.hpp"
#include "bridges/exec/message.hpp"
#include "bridges/exec/protocol.hpp"

/// A function that takes the place of libibverbs' own, or of libc's.
#define HCASIM_VERB extern "C" __attribute__((visibility("default")))

namespace hcasim::exec {

/// The CQs, SRQs and QPs that events may name. Destroying one waits until its events have been acknowledged.
class EventTargets {
 public:
  void add(Handle handle, void* object);
  /// Counts one more event to acknowledge. Null if the object has been destroyed since.
  void* deliver(Handle handle);
  void acknowledge(Handle handle, unsigned events);
  void remove(Handle handle);

 private:
  struct Target {
    void* object = nullptr;
    std::int64_t unacknowledged = 0;
  };

  std::mutex mutex_;
  std::condition_variable acknowledged_;
  std::map<Handle, Target> targets_;
};

/// What we keep with the context that `ibv_open_device` returns.
struct OpenDevice {
  LibraryContext library;
  std::uint32_t index = 0;
  Handle handle = 0;
  DeviceDescription description;
  EventTargets targets;
};

inline OpenDevice& opened(ibv_context* context) {
  return *static_cast<OpenDevice*>(LibraryContext::owner_of(context));
}

struct Reply : Answer {
  Message results;
};

/// Has the server carry out a verb. The error is EIO once the server has gone.
Reply call(ibv_context* context, Verb verb, Handle object, const Message& arguments = {},
           std::span<const int> files = {});

/// Sets errno too, as libibverbs' providers do.
inline int status(int error) {
  if (error != 0) errno = error;
  return error;
}
inline std::nullptr_t no_object(int error) {
  errno = error;
  return nullptr;
}
inline int minus_one(int error) {
  errno = error;
  return -1;
}

/// Destroys the server's object and, if that works, the program's.
template <typename Object>
int destroy(Object* object, Verb verb) {
  const int error = call(object->context, verb, object->handle).error;
  if (error == 0) delete object;
  return status(error);
}

/// The same for an object that events may name. It waits until they have been acknowledged.
template <typename Object>
int destroy_event_target(Object* object, Verb verb) {
  if (const int error = call(object->context, verb, object->handle).error; error != 0) return status(error);
  opened(object->context).targets.remove(object->handle);
  delete object;
  return 0;
}

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

/// Nothing, with errno set, if the process has too many files.
std::optional<Pipe> open_pipe();

// The verbs that verbs.h calls through the context.
ibv_mw* alloc_mw(ibv_pd* pd, ibv_mw_type type);
int bind_mw(ibv_qp* qp, ibv_mw* window, ibv_mw_bind* bind);
int dealloc_mw(ibv_mw* window);
int poll_cq(ibv_cq* cq, int entries, ibv_wc* completions);
int req_notify_cq(ibv_cq* cq, int solicited_only);
int post_send(ibv_qp* qp, ibv_send_wr* first, ibv_send_wr** bad);
int post_recv(ibv_qp* qp, ibv_recv_wr* first, ibv_recv_wr** bad);
int post_srq_recv(ibv_srq* srq, ibv_recv_wr* first, ibv_recv_wr** bad);

}  // namespace hcasim::exec
