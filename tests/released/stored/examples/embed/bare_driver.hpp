#pragma once

#include <string>

#include "board.hpp"
#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/abi/doorbells.hpp"
#include "firmware_cmds/abi/mailboxes.hpp"
#include "firmware_cmds/abi/tables.hpp"

namespace example {

using namespace hcasim;

/// Stands for your software: just enough register writes to give a Tavor one queue pair. It polls.
class BareDriver {
 public:
  explicit BareDriver(Board& board) : board_(board) {
    command(Opcode::SYS_EN);
    command(Opcode::QUERY_DDR);
    const CardAddress ddr = decode<DdrInfo>(ram(mailbox)).first;
    mtt_base_ = ddr + mib;
    encode_into(ram(mailbox), HcaLayout{.qp_base = ddr + 2 * mib,
                                        .log_qps = 11,
                                        .cq_base = ddr + 3 * mib,
                                        .log_cqs = 11,
                                        .eq_base = ddr + 4 * mib,
                                        .log_eqs = 5,
                                        .mpt_base = ddr,
                                        .log_mpts = 11,
                                        .mtt_base = mtt_base_});
    command(Opcode::INIT_HCA);
    open_queues();
  }

  /// The region starts at address 0 and has at most eight pages. Its key is its index in the tables.
  Key register_pages(const std::vector<std::uint64_t>& pages) {
    const std::uint32_t index = next_index_++;
    const CardAddress entries = mtt_base_ + index * mtt_segment_size;
    store_be64(ram(mailbox), 0, entries.value);
    store_be64(ram(mailbox), 8, 0);
    for (std::size_t i = 0; i < pages.size(); ++i)
      store_be64(ram(mailbox), write_mtt_header + i * mtt_entry_size, MttEntry::present_at({pages[i]}).value);
    command(Opcode::WRITE_MTT, static_cast<std::uint32_t>(pages.size()));
    encode_into(ram(mailbox), Mpt{.memory_io = true,
                                  .remote_write = true,
                                  .local_write = true,
                                  .local_read = true,
                                  .region = true,
                                  .key = {index},
                                  .pd = pd,
                                  .length = pages.size() * page_size,
                                  .mtt_address = entries});
    command(Opcode::SW2HW_MPT, index);
    return {index};
  }

  void deregister(Key key) { command(Opcode::HW2SW_MPT, key.value); }

  /// Waits for the completion, and returns its syndrome.
  Syndrome rdma_write(Key from, Key to, std::uint32_t length) {
    const auto offset = static_cast<std::uint32_t>(posted_ * min_wqe_stride);
    const Bytes wqe = ram(send_ring + offset);
    encode_into(wqe.subspan(WqeLink::size), WqeControl{.signalled = true});
    encode_into(wqe.subspan(wqe_unit), RemoteSegment{.rkey = to});
    encode_into(wqe.subspan(2 * wqe_unit), DataSegment{.length = length, .lkey = from});
    const Bytes cqe = ram(completion_ring + posted_++ * Cqe::size);
    cqe[owner_offset] = owned_by_hardware;

    auto doorbell =
        encode(SendDoorbell{.qpn = qpn, .opcode = WqeOpcode::rdma_write, .units = 3, .address = offset},
               Chip::tavor);
    board_.access(tlm::TLM_WRITE_COMMAND, Bar::uar, uar * page_size + SendDoorbell::offset, doorbell);
    while (cqe[owner_offset] == owned_by_hardware) sc_core::wait(100, sc_core::SC_NS);
    return decode<Cqe>(cqe).syndrome();
  }

 private:
  static constexpr std::uint64_t mailbox = 0x1000;
  static constexpr std::uint64_t send_ring = 0x2000;
  static constexpr std::uint64_t completion_ring = 0x3000;
  // These lie above the numbers that firmware reserves.
  static constexpr std::uint32_t first_free = 1024;
  static constexpr std::uint32_t uar = 16;
  static constexpr Pd pd{first_free};
  static constexpr Cqn cqn{first_free};
  static constexpr Qpn qpn{first_free};

  Bytes ram(std::uint64_t address) { return Bytes(board_.ram).subspan(address); }

  void command(Opcode opcode, std::uint32_t modifier = 0) {
    auto hcr = encode(Hcr{.in_param = mailbox,
                          .in_modifier = modifier,
                          .out_param = mailbox,
                          .token = polled_token,
                          .go = true,
                          .opcode = opcode});
    board_.access(tlm::TLM_WRITE_COMMAND, Bar::control, reg::hcr, hcr);
    while (decode<Hcr>(hcr).go) board_.access(tlm::TLM_READ_COMMAND, Bar::control, reg::hcr, hcr);
    if (const Status status = decode<Hcr>(hcr).status; status != Status::ok)
      throw std::runtime_error(std::string(name_of(opcode)) + " failed with status " +
                               std::to_string(raw(status)));
  }

  /// Both boards use the same queue pair number, so each knows its peer's.
  void open_queues() {
    const Key cq_key = register_pages({completion_ring});
    const Key ring_key = register_pages({send_ring});
    encode_into(ram(mailbox), CqContext{.log_size = 6, .uar = uar, .pd = pd, .lkey = cq_key, .cqn = cqn});
    command(Opcode::SW2HW_CQ, raw(cqn));
    store_be64(ram(mailbox), 0, 0);
    encode_into(ram(mailbox + qp_context_offset), QpContext{.uar = uar,
                                                            .local_qpn = qpn,
                                                            .pd = pd,
                                                            .ring_lkey = ring_key,
                                                            .send_cq = cqn,
                                                            .receive_cq = cqn,
                                                            .allow_remote_write = true,
                                                            .mtu_code = 4,
                                                            .remote_qpn = qpn});
    for (const Opcode step : {Opcode::RST2INIT, Opcode::INIT2RTR, Opcode::RTR2RTS}) command(step, raw(qpn));
  }

  Board& board_;
  CardAddress mtt_base_;
  std::uint32_t next_index_ = first_free;
  std::uint64_t posted_ = 0;
};

}  // namespace example
