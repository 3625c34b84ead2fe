#pragma once

#include <infiniband/verbs.h>

#include <cstdint>
#include <source_location>
#include <vector>

namespace hcasim::test {

/// Ends the program with status 1, and says where, unless `holds`.
void expect(bool holds, std::source_location where = std::source_location::current());

inline constexpr int all_rights =
    IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_MW_BIND;

/// What one end of a connection tells the other.
struct VerbsAddress {
  std::uint16_t lid = 0;
  std::uint32_t qpn = 0;
  std::uint64_t buffer = 0;
  std::uint32_t rkey = 0;
};

/// An open device with a registered buffer, and a QP in the INIT state. Nothing is destroyed unless by
/// `close`.
struct VerbsEnd {
  static constexpr std::uint32_t depth = 16;
  static constexpr std::uint32_t max_inline = 64;

  explicit VerbsEnd(int device);
  void close() const;

  VerbsAddress address() const;
  void connect(const VerbsAddress& to, std::uint8_t rnr_retries = 7);

  ibv_sge piece(std::size_t offset, std::uint32_t length) const;
  /// A signalled request for the start of the peer's buffer.
  ibv_send_wr request(ibv_wr_opcode opcode, ibv_sge& local, std::uint64_t id = 0) const;
  int post(ibv_send_wr request) const;
  int post_receive(ibv_sge into, std::uint64_t id = 0) const;
  /// Polls for the next completion.
  ibv_wc next() const;
  /// Posts, and returns the status of the completion.
  ibv_wc_status run(const ibv_send_wr& request) const;
  ibv_qp_state state() const;

  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(300'000);
  ibv_context* context = nullptr;
  ibv_pd* pd = nullptr;
  ibv_mr* region = nullptr;
  ibv_comp_channel* channel = nullptr;
  ibv_cq* cq = nullptr;
  ibv_qp* qp = nullptr;
  VerbsAddress peer;
};

}  // namespace hcasim::test
