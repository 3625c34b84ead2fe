#pragma once

#include <infiniband/verbs.h>

#include <cstdint>
#include <map>
#include <source_location>
#include <string_view>
#include <vector>

namespace hcasim::test {

/// Ends the program with status 1, and says where, unless `holds`.
void expect(bool holds, std::source_location where = std::source_location::current());

inline constexpr int all_rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |
                                  IBV_ACCESS_REMOTE_ATOMIC | IBV_ACCESS_MW_BIND;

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

  static constexpr std::uint32_t qkey = 0x1111'1111;

  explicit VerbsEnd(int device, ibv_qp_type type = IBV_QPT_RC);
  /// Makes a new QP this end's own.
  void create_qp(ibv_qp_type type, ibv_srq* srq = nullptr);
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
  /// Waits for an asynchronous event, which must name this end's CQ, QP or SRQ.
  ibv_event_type next_event() const;
  /// Fills the buffer with bytes that are not zero.
  void fill();

  std::vector<std::uint8_t> bytes = std::vector<std::uint8_t>(300'000);
  ibv_context* context = nullptr;
  ibv_pd* pd = nullptr;
  ibv_mr* region = nullptr;
  ibv_comp_channel* channel = nullptr;
  ibv_cq* cq = nullptr;
  ibv_qp* qp = nullptr;
  VerbsAddress peer;
};

/// Two ends, of which the first has something to send.
struct Connected {
  explicit Connected(std::uint8_t rnr_retries = 7, int second_device = 1, ibv_qp_type type = IBV_QPT_RC);
  bool arrived(std::ptrdiff_t from, std::ptrdiff_t to, std::ptrdiff_t length) const;

  VerbsEnd a;
  VerbsEnd b;
};

using Scenarios = std::map<std::string_view, void (*)()>;
Scenarios transport_scenarios();
Scenarios object_scenarios();
Scenarios thread_scenarios();

}  // namespace hcasim::test
