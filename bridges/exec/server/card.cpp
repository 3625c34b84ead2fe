#include "bridges/exec/server/card.hpp"

#include <endian.h>
#include <fmt/core.h>

#include "base/params/config.hpp"

namespace hcasim::exec {
namespace {

/// A program touches its pages in its own time, which is not simulated, so pinning them causes no fault.
DriverParams params_for_programs(const Config& config) {
  DriverParams params = read_params(config, read_driver_params);
  params.os.page_fault = params.os.huge_fault = {};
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
      .atomic_cap = IBV_ATOMIC_NONE,
      .max_mw = windows ? keys : 0,
      .max_pkeys = 1,
      .phys_port_cnt = limits.ports};
  const FirmwareInfo& firmware = device.firmware;
  fmt::format("{}.{}.{}", firmware.major, firmware.minor, firmware.sub_minor)
      .copy(attributes.fw_ver, sizeof attributes.fw_ver - 1);
  return attributes;
}

ibv_port_attr describe_port(const Driver& driver, std::uint32_t index, const LinkParams& link) {
  constexpr double sdr_bytes_per_second = 1e9;
  constexpr std::uint8_t four_lanes = 2;
  constexpr std::uint8_t link_up = 5;
  // SDR, DDR and QDR are 1, 2 and 4.
  const auto speed = std::bit_floor(
      static_cast<unsigned>(std::clamp(link.rate.bytes_per_second() / sdr_bytes_per_second + 0.5, 1.0, 4.0)));
  return {.state = IBV_PORT_ACTIVE,
          .max_mtu = static_cast<ibv_mtu>(driver.device().limits.max_mtu_code),
          .active_mtu = static_cast<ibv_mtu>(std::bit_width(driver.params().mtu / 256)),
          .gid_tbl_len = 1,
          .max_msg_sz = 1U << 31,
          .pkey_tbl_len = 1,
          .lid = lid_of(index),
          .sm_lid = lid_of(0),
          .max_vl_num = 1,
          .active_width = four_lanes,
          .active_speed = static_cast<std::uint8_t>(speed),
          .phys_state = link_up,
          .link_layer = IBV_LINK_LAYER_INFINIBAND};
}

}  // namespace

Card::Card(Node& on, std::uint32_t number, const Config& config)
    : node(on),
      index(number),
      driver(on.platform, params_for_programs(config)),
      description{describe_device(driver, index),
                  describe_port(driver, index, read_params(config, read_link_params))},
      account{device_names.at(index)} {
  node.probe.listen(*this);
}

std::shared_ptr<QueuePair> Card::find_qp(std::uint32_t number) const {
  const auto found = qps.find(number);
  return found != qps.end() ? found->second.lock() : nullptr;
}

}  // namespace hcasim::exec
