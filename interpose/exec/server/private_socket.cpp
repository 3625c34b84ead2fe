#include "interpose/exec/server/private_socket.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cstdlib>

#include "base/error.hpp"

namespace hcasim::exec {

PrivateSocket::PrivateSocket() {
  const char* chosen = std::getenv("TMPDIR");
  folder_ = fmt::format("{}/hcasim-exec-XXXXXX", chosen != nullptr && chosen[0] == '/' ? chosen : "/tmp");
  if (!socket_address(path())) folder_ = "/tmp/hcasim-exec-XXXXXX";
  if (::mkdtemp(folder_.data()) == nullptr) {
    throw InputError({folder_}, fmt::format("cannot make a folder for the socket: {}", std::strerror(errno)));
  }
  const sockaddr_un address = socket_address(path()).value_or(sockaddr_un{});
  listener_ = Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!listener_ || ::bind(listener(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener(), SOMAXCONN) != 0) {
    const std::string cause = std::strerror(errno);
    remove();
    throw InputError({path()}, fmt::format("cannot listen: {}", cause));
  }
}

void PrivateSocket::remove() const {
  ::unlink(path().c_str());
  ::rmdir(folder_.c_str());
}

}  // namespace hcasim::exec
