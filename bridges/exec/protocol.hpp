#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <cstddef>
#include <cstdint>

// What the preloaded library and the server say to each other. Each thread of a program has one connection
// for each device, and one call on it at a time: a Call and its arguments, then an Answer and its results.

namespace hcasim::exec {

inline constexpr const char* socket_variable = "HCASIM_EXEC_SOCKET";
inline constexpr const char* nodes_variable = "HCASIM_NODES";
/// Changes whenever anything in this file does.
inline constexpr std::uint32_t protocol_version = 2;

inline constexpr std::uint32_t max_devices = 256;
/// In host order, under Mellanox's prefix. A port's GUID is its node's plus its number.
constexpr std::uint64_t node_guid(std::uint32_t device) {
  return 0x0002'C902'0000'0000 + std::uint64_t{0x10} * (device + 1);
}

/// Names an object of one context. None is 0, and none is used twice.
using Handle = std::uint32_t;

enum class Verb : std::uint32_t {
  open_device,
  close_device,
  query_port,
  alloc_pd,
  dealloc_pd,
  reg_mr,
  rereg_mr,
  dereg_mr,
  alloc_mw,
  bind_mw,
  dealloc_mw,
  create_comp_channel,
  destroy_comp_channel,
  create_cq,
  resize_cq,
  destroy_cq,
  req_notify_cq,
  poll_cq,
  create_srq,
  modify_srq,
  query_srq,
  destroy_srq,
  post_srq_recv,
  create_ah,
  destroy_ah,
  create_qp,
  modify_qp,
  query_qp,
  destroy_qp,
  attach_mcast,
  detach_mcast,
  post_send,
  post_recv,
};

struct Call {
  std::uint32_t version = protocol_version;
  Verb verb{};
  std::uint32_t device = 0;
  std::int32_t thread = 0;
  Handle context = 0;
  Handle object = 0;  ///< What the verb acts on, or the PD in which it makes something.
};

struct Answer {
  std::int32_t error = 0;
  Handle handle = 0;
  std::uint32_t number = 0;  ///< A key, a QP's number, a CQ's size, or a count of requests or completions.
};

/// The descriptors that come with open_device. create_comp_channel brings the first two. The last is missing
/// where the kernel allows no userfaultfd.
enum Passed : std::uint8_t { event_reader, event_writer, lifeline, own_memory, unmappings, passed_count };

struct DeviceDescription {
  ibv_device_attr device{};
  ibv_port_attr port{};
};

struct RegionArguments {
  std::uint64_t address = 0;
  std::uint64_t length = 0;
  std::uint32_t access = 0;
};

struct ReregArguments {
  Handle pd = 0;
  RegionArguments range;
};

struct BindArguments {
  Handle window = 0;
  Handle region = 0;
  RegionArguments range;
  std::uint64_t id = 0;
  std::uint32_t flags = 0;
};

struct CqArguments {
  std::int32_t entries = 0;
  Handle channel = 0;
};

struct QpArguments {
  Handle send_cq = 0;
  Handle receive_cq = 0;
  ibv_qp_cap capacity{};
  bool signal_all = false;
  ibv_qp_type type = IBV_QPT_RC;
  Handle srq = 0;
};

struct ModifyArguments {
  ibv_qp_attr attributes{};
  std::int32_t mask = 0;
};

/// A work request. Its ibv_sge entries follow it, or its inline bytes.
struct Work {
  std::uint64_t id = 0;
  std::uint64_t remote_address = 0;
  std::uint32_t rkey = 0;
  std::uint32_t opcode = 0;
  std::uint32_t flags = 0;
  std::uint32_t immediate = 0;  ///< In host order.
  std::uint32_t entries = 0;
  std::uint32_t inline_bytes = 0;
  // Of an atomic.
  std::uint64_t compare_or_add = 0;
  std::uint64_t swap = 0;
  // Of a datagram.
  Handle address = 0;
  std::uint32_t remote_qpn = 0;
  std::uint32_t remote_qkey = 0;
};

/// No WQE holds more entries or inline data than this many bytes.
inline constexpr std::size_t max_work_bytes = 1024;
inline constexpr std::int32_t max_completions_per_call = 256;

/// What a completion channel or a context's `async_fd` delivers.
struct Notice {
  Handle object = 0;
  ibv_event_type type{};  ///< Not for a completion.
};

}  // namespace hcasim::exec
