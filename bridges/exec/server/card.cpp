#include "bridges/exec/server/card.hpp"

#include <endian.h>
#include <fmt/core.h>

#include "base/params/config.hpp"
#include "host_driver/verbs/port.hpp"
#include "host_driver/verbs/srq.hpp"

namespace hcasim::exec {
namespace {

/// A program touches and unmaps its pages in its own time, which is not simulated.
DriverParams params_for_programs(const Config& config) {
  DriverParams params = read_params(config, read_driver_params);
  params.os.page_fault = params.os.huge_fault = params.os.free_page = {};
  return params;
}

ibv_device_attr describe_device(Driver& driver, std::uint32_t index) {
  const Device& device = driver.device();
  const DeviceLimits& limits = device.limits;
  const auto usable = [](unsigned log_all, unsigned log_reserved) {
    return (1 << log_all) - (1 << log_reserved);
  };
  const int qps = usable(device.layout.log_qps, limits.log_reserved_qps);
  const int keys = usable(device.layout.log_mpts, limits.log_reserved_mpts);
  const auto reads = static_cast<int>(driver.params().rdma_reads);
  const bool windows = (limits.flags & DeviceLimits::windows_flag) != 0;
  ibv_device_attr attributes{
      .node_guid = htobe64(node_guid(index)),
      .sys_image_guid = htobe64(node_guid(index)),
      .max_mr_size = driver.platform().memory_map().allocatable().length,
      .page_size_cap = ~(page_size - 1),
      .vendor_id = static_cast<std::uint32_t>(node_guid(index) >> 40),
      .vendor_part_id = driver.adapter_info().device,
      .hw_ver = driver.adapter_info().revision,
      .max_qp = qps,
      .max_qp_wr = 1 << limits.log_max_queue_depth,
      .device_cap_flags = static_cast<unsigned>(IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN |
                                                (windows ? IBV_DEVICE_MEM_WINDOW : 0)),
      .max_sge = limits.max_sge,
      .max_sge_rd = limits.max_sge,
      .max_cq = usable(device.layout.log_cqs, limits.log_reserved_cqs),
      .max_cqe = (1 << limits.log_max_cq_depth) - 1,
      .max_mr = keys,
      .max_pd = static_cast<int>(pd_count - limits.reserved_pds - driver.pds().allocated()),
      .max_qp_rd_atom = reads,
      .max_res_rd_atom = reads * qps,
      .max_qp_init_rd_atom = 128,
      .atomic_cap = IBV_ATOMIC_HCA,
      .max_mw = windows ? keys : 0,
      .max_mcast_grp = 1 << device.layout.log_multicast_entries,
      .max_mcast_qp_attach = MulticastGroup::max_members,
      .max_total_mcast_qp_attach = int{MulticastGroup::max_members} << device.layout.log_multicast_entries,
      .max_ah = keys,
      .max_srq = Driver::max_srqs,
      .max_srq_wr = Srq::max_depth,
      .max_srq_sge = std::min<int>(Srq::most_scatter, limits.max_sge),
      .max_pkeys = 1,
      .local_ca_ack_delay = limits.ack_delay_code,
      .phys_port_cnt = limits.ports};
  const FirmwareInfo& firmware = device.firmware;
  fmt::format("{}.{}.{}", firmware.major, firmware.minor, firmware.sub_minor)
      .copy(attributes.fw_ver, sizeof attributes.fw_ver - 1);
  return attributes;
}

/// What no subnet manager could change. Programs get one GID and one P_Key, and the MTU of the config.
ibv_port_attr describe_port(const Driver& driver) {
  return {.max_mtu = static_cast<ibv_mtu>(driver.device().limits.max_mtu_code),
          .active_mtu = static_cast<ibv_mtu>(std::bit_width(driver.params().mtu / 256)),
          .gid_tbl_len = 1,
          .max_msg_sz = 1U << 31,
          .pkey_tbl_len = 1,
          .link_layer = IBV_LINK_LAYER_INFINIBAND};
}

}  // namespace

Card::Card(Node& on, std::uint32_t number, const Config& config, const Cards& all)
    : node(on),
      index(number),
      driver(on.platform, params_for_programs(config)),
      description{describe_device(driver, index), describe_port(driver)},
      account{fmt::format("mthca{}", index)},
      all_(all) {
  node.probe.listen(*this);
  node.probe.set_adapter_listener(lost_pages);
}

std::shared_ptr<QueuePair> Card::find_qp(std::uint16_t lid, std::uint32_t number) const {
  for (const std::unique_ptr<Card>& card : all_) {
    const auto found = card->qps.find(number);
    if (raw(card->node.lid) == lid && found != card->qps.end()) return found->second.lock();
  }
  return nullptr;
}

int Card::query_port(std::uint8_t port, ibv_port_attr& attributes) {
  driver.charge_system_call();
  Result<PortInfo> info = hcasim::query_port(driver, port);
  if (!info) return static_cast<int>(info.error());
  attributes = description.port;
  attributes.state = static_cast<ibv_port_state>(info->state);
  attributes.port_cap_flags = info->capabilities;
  attributes.bad_pkey_cntr = info->pkey_violations;
  attributes.qkey_viol_cntr = info->qkey_violations;
  attributes.lid = static_cast<std::uint16_t>(info->lid);
  // It is as if the first node had run a subnet manager.
  attributes.sm_lid =
      info->state == PortState::active ? static_cast<std::uint16_t>(all_.front()->node.lid) : 0;
  attributes.max_vl_num = info->max_lanes_code;
  attributes.active_width = info->width;
  attributes.active_speed = info->speed;
  attributes.phys_state = static_cast<std::uint8_t>(info->physical_state);
  return 0;
}

}  // namespace hcasim::exec
