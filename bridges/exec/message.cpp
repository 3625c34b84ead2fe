#include "bridges/exec/message.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "bridges/exec/protocol.hpp"

namespace hcasim::exec {
namespace {

struct alignas(cmsghdr) FileSpace {
  std::array<char, CMSG_SPACE(passed_count * sizeof(int))> bytes{};
};

ssize_t despite_signals(auto call) {
  ssize_t result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace

std::span<const std::byte> Message::take_bytes(std::size_t count) {
  const std::span<const std::byte> bytes = unread().first(std::min(count, unread().size()));
  taken_ += bytes.size();
  return bytes;
}

bool Message::send(int socket, std::span<const int> files) const {
  iovec data{const_cast<std::byte*>(bytes_.data()), bytes_.size()};
  msghdr header{.msg_iov = &data, .msg_iovlen = 1};
  FileSpace space;
  if (!files.empty()) {
    header.msg_control = space.bytes.data();
    header.msg_controllen = CMSG_SPACE(files.size_bytes());
    cmsghdr* control = CMSG_FIRSTHDR(&header);
    control->cmsg_len = CMSG_LEN(files.size_bytes());
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(control), files.data(), files.size_bytes());
  }
  return despite_signals([&] { return ::sendmsg(socket, &header, MSG_NOSIGNAL); }) >= 0;
}

bool Message::receive(int socket) {
  // Asking for the size first keeps a large buffer off the program's stacks.
  const ssize_t size = despite_signals([&] { return ::recv(socket, nullptr, 0, MSG_PEEK | MSG_TRUNC); });
  if (size <= 0) return false;
  bytes_.resize(static_cast<std::size_t>(size));
  taken_ = 0;
  received.clear();

  iovec data{bytes_.data(), bytes_.size()};
  FileSpace space;
  msghdr header{.msg_iov = &data,
                .msg_iovlen = 1,
                .msg_control = space.bytes.data(),
                .msg_controllen = space.bytes.size()};
  if (despite_signals([&] { return ::recvmsg(socket, &header, MSG_CMSG_CLOEXEC); }) != size) return false;
  if (cmsghdr* control = CMSG_FIRSTHDR(&header)) {
    for (std::size_t offset = 0; CMSG_LEN(offset) < control->cmsg_len; offset += sizeof(int)) {
      int file = -1;
      std::memcpy(&file, CMSG_DATA(control) + offset, sizeof file);
      received.emplace_back(file);
    }
  }
  return true;
}

std::optional<sockaddr_un> socket_address(std::string_view path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return std::nullopt;
  path.copy(address.sun_path, path.size());
  return address;
}

}  // namespace hcasim::exec
