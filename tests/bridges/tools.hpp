#pragma once

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include "bridges/descriptor.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"

namespace hcasim::test {

inline constexpr const char* guarded_exec = "timeout --kill-after 10 120 hcasim exec";

/// The cache stays in the build folder, where scripts/lint finds QEMU's headers.
inline std::string cached_vm() {
  return fmt::format("HCASIM_CACHE='{}' hcasim vm --timeout 1200s", build_path("vm-cache"));
}

inline int free_tcp_port() {
  const Descriptor probe(::socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET};
  socklen_t size = sizeof address;
  REQUIRE(::bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  ::getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

}  // namespace hcasim::test
