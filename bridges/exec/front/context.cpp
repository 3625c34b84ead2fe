#include "bridges/exec/front/context.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>

#include <cstdlib>

namespace hcasim::exec {
namespace {

/// One thread's connections. A pthread key owns them, so that verbs still work in exit handlers.
struct Connections {
  pid_t thread = ::gettid();
  std::array<Descriptor, max_devices> sockets;
};

pthread_key_t connections_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    ::pthread_key_create(&made, [](void* connections) { delete static_cast<Connections*>(connections); });
    ::pthread_atfork(nullptr, nullptr, [] {
      delete static_cast<Connections*>(::pthread_getspecific(connections_key()));
      ::pthread_setspecific(connections_key(), nullptr);
    });
    return made;
  }();
  return key;
}

Connections& own_connections() {
  auto* connections = static_cast<Connections*>(::pthread_getspecific(connections_key()));
  if (connections == nullptr) {
    connections = new Connections;
    ::pthread_setspecific(connections_key(), connections);
  }
  return *connections;
}

Descriptor connect_to_server() {
  const char* path = std::getenv(socket_variable);
  const std::optional<sockaddr_un> address = socket_address(path != nullptr ? path : "");
  Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (path == nullptr || !address || !socket) return {};
  while (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&*address), sizeof *address) != 0) {
    if (errno != EINTR) return {};
  }
  return socket;
}

}  // namespace

Reply call(ibv_context* context, Verb verb, Handle object, const Message& arguments,
           std::span<const int> files) {
  const OpenDevice& device = opened(context);
  Connections& connections = own_connections();
  Descriptor& socket = connections.sockets[device.index];
  if (!socket) socket = connect_to_server();

  Message request;
  request.put(Call{.verb = verb,
                   .device = device.index,
                   .thread = connections.thread,
                   .context = device.handle,
                   .object = object});
  request.put_bytes(arguments.unread());
  Message results;
  if (!socket || !request.send(socket.get(), files) || !results.receive(socket.get()))
    return {{.error = EIO}, {}};
  const auto answer = results.take<Answer>();
  return {answer, std::move(results)};
}

std::optional<Pipe> open_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return std::nullopt;
  return Pipe{Descriptor(ends[0]), Descriptor(ends[1])};
}

void EventTargets::add(Handle handle, void* object) {
  const std::scoped_lock lock(mutex_);
  targets_[handle] = {object};
}

void* EventTargets::deliver(Handle handle) {
  const std::scoped_lock lock(mutex_);
  const auto target = targets_.find(handle);
  if (target == targets_.end()) return nullptr;
  ++target->second.unacknowledged;
  return target->second.object;
}

void EventTargets::acknowledge(Handle handle, unsigned events) {
  const std::scoped_lock lock(mutex_);
  targets_[handle].unacknowledged -= events;
  acknowledged_.notify_all();
}

void EventTargets::remove(Handle handle) {
  std::unique_lock lock(mutex_);
  acknowledged_.wait(lock, [&] { return targets_[handle].unacknowledged <= 0; });
  targets_.erase(handle);
}

}  // namespace hcasim::exec
