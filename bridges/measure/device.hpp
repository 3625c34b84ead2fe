#pragma once

#include <infiniband/verbs.h>

#include <cerrno>
#include <memory>
#include <string>

#include "bridges/measure/options.hpp"

namespace hcasim::measure {

struct Destroy {
  void operator()(ibv_context* context) const { ibv_close_device(context); }
  void operator()(ibv_pd* pd) const { ibv_dealloc_pd(pd); }
  void operator()(ibv_mr* region) const { ibv_dereg_mr(region); }
  void operator()(ibv_mw* window) const { ibv_dealloc_mw(window); }
  void operator()(ibv_comp_channel* channel) const { ibv_destroy_comp_channel(channel); }
  void operator()(ibv_cq* cq) const { ibv_destroy_cq(cq); }
  void operator()(ibv_qp* qp) const { ibv_destroy_qp(qp); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, Destroy>;

/// Unless `error` is 0, throws Lacking if the device or a limit refused the verb, and else Failure.
void require(int error, const std::string& verb);

template <typename Object>
Owned<Object> own(Object* made, const char* verb) {
  if (made == nullptr) require(errno != 0 ? errno : EOPNOTSUPP, verb);
  return Owned<Object>(made);
}

/// Where a QP is.
struct PortAddress {
  std::uint16_t lid = 0;
  ibv_gid gid{};
  ibv_mtu mtu = IBV_MTU_256;
  std::uint8_t reads = 0;  ///< How many RDMA reads a QP may have outstanding, in either direction.
};

/// An open device with a PD, and the port that is measured.
class Device {
 public:
  /// Throws UsageError if the options name no device or port that is there.
  explicit Device(const Options& options);

  ibv_context* context() const { return context_.get(); }
  ibv_pd* pd() const { return pd_.get(); }
  const ibv_device_attr& attributes() const { return attributes_; }
  const ibv_port_attr& port() const { return port_; }
  /// Throws Lacking if QPs cannot be connected through the port.
  PortAddress address() const;

  Owned<ibv_cq> create_cq(std::uint32_t entries, ibv_comp_channel* channel = nullptr) const;
  Owned<ibv_qp> create_qp(ibv_cq* send_cq, ibv_cq* receive_cq, std::uint32_t send_depth,
                          std::uint32_t receive_depth) const;
  /// From reset to RTS. `path` is the peer's, with the MTU and the reads that both ends allow.
  void connect(ibv_qp* qp, const PortAddress& path, std::uint32_t remote_qp) const;

 private:
  void choose_port(const Options& options);
  void choose_gid(const Options& options);

  Owned<ibv_context> context_;
  Owned<ibv_pd> pd_;
  ibv_device_attr attributes_{};
  ibv_port_attr port_{};
  std::uint8_t port_number_ = 1;
  int gid_index_ = 0;
  ibv_gid gid_{};
};

}  // namespace hcasim::measure
