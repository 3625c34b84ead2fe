#pragma once

#include <cstdint>
#include <string_view>

namespace hcasim {

/// The firmware commands that are modelled. Any other value answers `bad_opcode`.
enum class Opcode : std::uint16_t {
  SYS_EN = 0x01,
  SYS_DIS = 0x02,
  QUERY_DEV_LIM = 0x03,
  QUERY_FW = 0x04,
  QUERY_DDR = 0x05,
  QUERY_ADAPTER = 0x06,
  INIT_HCA = 0x07,
  CLOSE_HCA = 0x08,
  INIT_IB = 0x09,
  CLOSE_IB = 0x0A,
  SET_IB = 0x0C,
  SW2HW_MPT = 0x0D,
  QUERY_MPT = 0x0E,
  HW2SW_MPT = 0x0F,
  READ_MTT = 0x10,
  WRITE_MTT = 0x11,
  MAP_EQ = 0x12,
  SW2HW_EQ = 0x13,
  HW2SW_EQ = 0x14,
  SW2HW_CQ = 0x16,
  HW2SW_CQ = 0x17,
  RST2INIT = 0x19,
  INIT2RTR = 0x1A,
  RTR2RTS = 0x1B,
  RTS2RTS = 0x1C,
  SQERR2RTS = 0x1D,
  TO_ERR = 0x1E,
  RTS2SQD = 0x1F,
  SQD2RTS = 0x20,
  ERR2RST = 0x21,
  QUERY_QP = 0x22,
  CONF_SPECIAL_QP = 0x23,
  MAD_IFC = 0x24,
  READ_MGM = 0x25,
  WRITE_MGM = 0x26,
  MGID_HASH = 0x27,
  RESIZE_CQ = 0x2C,
  INIT2INIT = 0x2D,
  SYNC_TPT = 0x2F,
  NOP = 0x31,
  SW2HW_SRQ = 0x35,
  HW2SW_SRQ = 0x36,
  QUERY_SRQ = 0x37,
  SQD2SQD = 0x38,
  ARM_SRQ = 0x40,
  RUN_FW = 0xFF6,
  ENABLE_LAM = 0xFF8,
  UNMAP_ICM = 0xFF9,
  MAP_ICM = 0xFFA,
  UNMAP_ICM_AUX = 0xFFB,
  MAP_ICM_AUX = 0xFFC,
  SET_ICM_SIZE = 0xFFD,
  UNMAP_FA = 0xFFE,
  MAP_FA = 0xFFF,
};

enum class Status : std::uint8_t {
  ok = 0x00,
  internal_error = 0x01,
  bad_opcode = 0x02,
  bad_parameter = 0x03,
  bad_system_state = 0x04,
  bad_resource = 0x05,
  resource_busy = 0x06,
  exceeds_limit = 0x08,
  bad_resource_state = 0x09,
  bad_index = 0x0A,
  bad_qp_state = 0x10,
  bad_segment = 0x20,
  windows_bound = 0x21,
  no_attached_memory = 0x22,
  bad_packet = 0x30,  ///< The management datagram gets no answer.
  cq_too_small = 0x40,
};

/// The hardware's name for a command, or "UNKNOWN".
std::string_view name_of(Opcode opcode);

}  // namespace hcasim
