#include "bridges/measure/device.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "bridges/measure/trouble.hpp"

namespace hcasim::measure {
namespace {

Owned<ibv_context> open_device(const std::string& name) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> list(ibv_get_device_list(&count),
                                                                  ibv_free_device_list);
  if (!list || count == 0)
    throw UsageError(
        "this machine has no RDMA device; to try it on the model, use: hcasim vm --nodes 1 -- hcasim "
        "measure");
  std::string names;
  for (ibv_device* device : std::span(list.get(), count)) {
    names += (names.empty() ? "" : ", ") + std::string(ibv_get_device_name(device));
    if (name.empty() ? count != 1 : name != ibv_get_device_name(device)) continue;
    if (ibv_context* context = ibv_open_device(device)) return Owned<ibv_context>(context);
    throw UsageError(std::string(ibv_get_device_name(device)) + " cannot be opened: " + std::strerror(errno));
  }
  throw UsageError("--device: " + (name.empty() ? "choose" : "there is no '" + name + "'; choose") +
                   " one of " + names);
}

bool is_ipv4(const ibv_gid& gid) {
  constexpr std::array<std::uint8_t, 12> prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};
  return std::equal(prefix.begin(), prefix.end(), gid.raw);
}

}  // namespace

void require(int error, const std::string& verb) {
  if (error == 0) return;
  if (error == EOPNOTSUPP || error == ENOSYS) throw Lacking("the device has no " + verb);
  const std::string what = verb + " failed: " + std::strerror(error);
  if (error != ENOMEM && error != EPERM) throw Failure(what);
  rlimit locked{};
  ::getrlimit(RLIMIT_MEMLOCK, &locked);
  if (locked.rlim_cur == RLIM_INFINITY) throw Lacking(what + ", which is a limit of the device or of memory");
  throw Lacking(
      what + ". A process may lock only " + size_text(locked.rlim_cur) +
      " here (ulimit -l), and regions and queues count. Raise memlock in /etc/security/limits.conf");
}

Device::Device(const Options& options) : context_(open_device(options.device)) {
  require(ibv_query_device(context(), &attributes_), "ibv_query_device");
  choose_port(options);
  choose_gid(options);
  pd_ = own(ibv_alloc_pd(context()), "ibv_alloc_pd");
}

void Device::choose_port(const Options& options) {
  const auto is_active = [&](std::uint8_t number) {
    return ibv_query_port(context(), number, &port_) == 0 && port_.state == IBV_PORT_ACTIVE;
  };
  for (std::uint8_t number = attributes_.phys_port_cnt; number >= 1; --number) {
    if (is_active(number)) port_number_ = number;
  }
  port_number_ = options.port.value_or(port_number_);
  if (ibv_query_port(context(), port_number_, &port_) != 0)
    throw UsageError("--port: the device has no port " + std::to_string(port_number_));
}

// Linux lists each address for RoCE v1 and then for v2.
void Device::choose_gid(const Options& options) {
  if (port_.link_layer != IBV_LINK_LAYER_ETHERNET) return;
  for (int index = 0; index < std::min(port_.gid_tbl_len, 256); ++index) {
    if (ibv_query_gid(context(), port_number_, index, &gid_) == 0 && is_ipv4(gid_)) gid_index_ = index;
  }
  gid_index_ = options.gid_index.value_or(gid_index_);
  if (ibv_query_gid(context(), port_number_, gid_index_, &gid_) != 0)
    throw UsageError("--gid-index: the port has no GID " + std::to_string(gid_index_));
}

PortAddress Device::address() const {
  constexpr int most_reads = 16;
  if (context()->device->transport_type == IBV_TRANSPORT_IWARP)
    throw Lacking("iWARP connects only through librdmacm, which this program does without");
  if (port_.state != IBV_PORT_ACTIVE) {
    throw Lacking("port " + std::to_string(port_number_) + " is in the state " +
                  ibv_port_state_str(port_.state) + "; it needs a cable, and on InfiniBand a subnet manager");
  }
  const int reads = std::min({most_reads, attributes_.max_qp_rd_atom, attributes_.max_qp_init_rd_atom});
  return {port_.lid, gid_, port_.active_mtu, static_cast<std::uint8_t>(reads)};
}

Owned<ibv_cq> Device::create_cq(std::uint32_t entries, ibv_comp_channel* channel) const {
  return own(ibv_create_cq(context(), static_cast<int>(entries), nullptr, channel, 0), "ibv_create_cq");
}

Owned<ibv_qp> Device::create_qp(ibv_cq* send_cq, ibv_cq* receive_cq, std::uint32_t send_depth,
                                std::uint32_t receive_depth) const {
  ibv_qp_init_attr wanted{.send_cq = send_cq,
                          .recv_cq = receive_cq,
                          .cap = {send_depth, receive_depth, 1, 1, 0},
                          .qp_type = IBV_QPT_RC};
  return own(ibv_create_qp(pd(), &wanted), "ibv_create_qp");
}

void Device::connect(ibv_qp* qp, const PortAddress& path, std::uint32_t remote_qp) const {
  ibv_qp_attr change{.path_mtu = path.mtu,
                     .dest_qp_num = remote_qp,
                     .qp_access_flags = IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE,
                     .ah_attr = {.grh = {.dgid = path.gid,
                                         .sgid_index = static_cast<std::uint8_t>(gid_index_),
                                         .hop_limit = 64},
                                 .dlid = path.lid,
                                 .is_global = port_.link_layer == IBV_LINK_LAYER_ETHERNET,
                                 .port_num = port_number_},
                     .max_rd_atomic = path.reads,
                     .max_dest_rd_atomic = path.reads,
                     .min_rnr_timer = 1,
                     .port_num = port_number_,
                     .timeout = 14,
                     .retry_cnt = 7,
                     .rnr_retry = 7};
  const auto go_to = [&](ibv_qp_state state, int given) {
    change.qp_state = state;
    require(ibv_modify_qp(qp, &change, IBV_QP_STATE | given), "ibv_modify_qp");
  };
  go_to(IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
  go_to(IBV_QPS_RTR, IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                         IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
  go_to(IBV_QPS_RTS,
        IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC);
}

}  // namespace hcasim::measure
