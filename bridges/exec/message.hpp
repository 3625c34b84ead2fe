#pragma once

#include <sys/un.h>

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "bridges/descriptor.hpp"

namespace hcasim::exec {

/// One packet of a SOCK_SEQPACKET socket: plain structs end to end, and perhaps open files.
class Message {
 public:
  static constexpr std::size_t max_size = std::size_t{64} * 1024;

  void put_bytes(std::span<const std::byte> bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  }
  template <typename Value>
  Message& put(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    put_bytes(std::as_bytes(std::span(&value, 1)));
    return *this;
  }

  /// Fewer than `count` if the message ends first.
  std::span<const std::byte> take_bytes(std::size_t count);
  /// What the message lacks is left as the type has it by default.
  template <typename Value>
  Value take() {
    Value value{};
    const std::span<const std::byte> bytes = take_bytes(sizeof(Value));
    if (!bytes.empty()) std::memcpy(static_cast<void*>(&value), bytes.data(), bytes.size());
    return value;
  }

  std::span<const std::byte> unread() const { return std::span(bytes_).subspan(taken_); }

  /// These return false if the other end has gone.
  bool send(int socket, std::span<const int> files = {}) const;
  bool receive(int socket);

  /// The files that came with it.
  std::vector<Descriptor> received;

 private:
  std::vector<std::byte> bytes_;
  std::size_t taken_ = 0;
};

/// Nothing if the path is too long for a socket.
std::optional<sockaddr_un> socket_address(std::string_view path);

}  // namespace hcasim::exec
