#include "firmware_cmds/abi/opcodes.hpp"

#include <array>
#include <utility>

namespace hcasim {

std::string_view name_of(Opcode opcode) {
  using enum Opcode;
  static constexpr auto names = std::to_array<std::pair<Opcode, std::string_view>>({
      {SW2HW_MPT, "SW2HW_MPT"},
      {HW2SW_MPT, "HW2SW_MPT"},
      {WRITE_MTT, "WRITE_MTT"},
      {SYNC_TPT, "SYNC_TPT"},
      {SYS_EN, "SYS_EN"},
      {SYS_DIS, "SYS_DIS"},
      {QUERY_DEV_LIM, "QUERY_DEV_LIM"},
      {QUERY_FW, "QUERY_FW"},
      {QUERY_DDR, "QUERY_DDR"},
      {QUERY_ADAPTER, "QUERY_ADAPTER"},
      {INIT_HCA, "INIT_HCA"},
      {CLOSE_HCA, "CLOSE_HCA"},
      {INIT_IB, "INIT_IB"},
      {CLOSE_IB, "CLOSE_IB"},
      {QUERY_MPT, "QUERY_MPT"},
      {READ_MTT, "READ_MTT"},
      {MAP_EQ, "MAP_EQ"},
      {SW2HW_EQ, "SW2HW_EQ"},
      {HW2SW_EQ, "HW2SW_EQ"},
      {SW2HW_CQ, "SW2HW_CQ"},
      {HW2SW_CQ, "HW2SW_CQ"},
      {SW2HW_SRQ, "SW2HW_SRQ"},
      {HW2SW_SRQ, "HW2SW_SRQ"},
      {RST2INIT, "RST2INIT"},
      {INIT2RTR, "INIT2RTR"},
      {RTR2RTS, "RTR2RTS"},
      {RTS2RTS, "RTS2RTS"},
      {TO_ERR, "2ERR"},
      {ERR2RST, "ERR2RST"},
      {QUERY_QP, "QUERY_QP"},
      {INIT2INIT, "INIT2INIT"},
      {SET_IB, "SET_IB"},
      {SQERR2RTS, "SQERR2RTS"},
      {RTS2SQD, "RTS2SQD"},
      {SQD2RTS, "SQD2RTS"},
      {CONF_SPECIAL_QP, "CONF_SPECIAL_QP"},
      {MAD_IFC, "MAD_IFC"},
      {READ_MGM, "READ_MGM"},
      {WRITE_MGM, "WRITE_MGM"},
      {MGID_HASH, "MGID_HASH"},
      {RESIZE_CQ, "RESIZE_CQ"},
      {QUERY_SRQ, "QUERY_SRQ"},
      {SQD2SQD, "SQD2SQD"},
      {ARM_SRQ, "ARM_SRQ"},
      {NOP, "NOP"},
      {RUN_FW, "RUN_FW"},
      {ENABLE_LAM, "ENABLE_LAM"},
      {UNMAP_ICM, "UNMAP_ICM"},
      {MAP_ICM, "MAP_ICM"},
      {UNMAP_ICM_AUX, "UNMAP_ICM_AUX"},
      {MAP_ICM_AUX, "MAP_ICM_AUX"},
      {SET_ICM_SIZE, "SET_ICM_SIZE"},
      {UNMAP_FA, "UNMAP_FA"},
      {MAP_FA, "MAP_FA"},
  });
  for (const auto& [known, name] : names) {
    if (known == opcode) return name;
  }
  return "UNKNOWN";
}

}  // namespace hcasim
