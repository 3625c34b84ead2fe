#include "bridges/exec/server/private_socket.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "bridges/exec/message.hpp"

namespace hcasim::exec {
namespace {

/// A socket's path has at most 107 bytes, which batch systems' TMPDIR can exceed.
std::string socket_parent() {
  const std::string usual = temporary_folder();
  return usual.starts_with('/') && socket_address(usual + "/hcasim-exec-XXXXXX/socket") ? usual : "/tmp";
}

}  // namespace

PrivateSocket::PrivateSocket()
    : folder_("exec", socket_parent()),
      listener_(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const sockaddr_un address = socket_address(path()).value_or(sockaddr_un{});
  if (!listener_ || ::bind(listener(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener(), SOMAXCONN) != 0) {
    const std::string cause = std::strerror(errno);
    throw InputError({path()}, fmt::format("cannot listen: {}", cause));
  }
}

}  // namespace hcasim::exec
