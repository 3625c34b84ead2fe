#pragma once

#include <chrono>
#include <vector>

#include "bridges/measure/buffer.hpp"
#include "bridges/measure/trouble.hpp"

namespace hcasim::measure {

using Clock = std::chrono::steady_clock;

/// What the far end does about each message.
enum class Answer : std::uint8_t { nothing, write_back, send_back, post_receive };

/// How one end is set up.
struct EndPlan {
  std::uint64_t message = 0;
  std::uint64_t footprint = 0;  ///< Its buffer, if that is to be larger than the messages need.
  std::uint32_t qps = 1;
  std::uint32_t send_depth = 16;
  Answer answer = Answer::nothing;
  bool by_event = false;
};

/// What one end tells the other.
struct EndAddress {
  PortAddress port;
  std::uint64_t buffer = 0;
  std::uint32_t rkey = 0;
  std::vector<std::uint32_t> qps;
};

/// QPs that share a CQ for each queue, and one registered buffer. Messages arrive at the buffer's start, and
/// leave from the pages behind.
class End {
 public:
  End(const Device& device, const EndPlan& plan);

  EndAddress address() const;
  void connect(const EndAddress& peer);
  /// The peer's port, with the MTU and the reads that both allow.
  const PortAddress& path() const { return peer_.port; }
  ibv_qp* first_qp() const { return qps_.front().get(); }

  /// Signalled, with a doorbell of its own.
  void post(ibv_wr_opcode opcode, std::size_t qp = 0, std::uint64_t remote_offset = 0);
  /// An RDMA write whose last byte is its number.
  void post_numbered_write();
  /// Each of these takes what has come, without waiting.
  int take_send_completions();
  bool take_numbered_write();
  bool take_receive();
  void post_receive();
  void arm() const;
  void sleep_until_event() const;
  /// As the far end, answers a message if one has come. Returns whether one had.
  bool answer();

 private:
  const Device& device_;
  EndPlan plan_;
  std::uint64_t source_offset_;
  Buffer buffer_;
  Owned<ibv_mr> region_;
  Owned<ibv_comp_channel> channel_;
  Owned<ibv_cq> send_cq_;
  Owned<ibv_cq> receive_cq_;
  std::vector<Owned<ibv_qp>> qps_;
  EndAddress peer_;
  std::uint8_t writes_sent_ = 0;
  std::uint8_t writes_seen_ = 0;
};

/// Calls `done` until it returns true. Throws Failure if that takes seconds.
template <typename Done>
void spin_until(Done done) {
  constexpr unsigned spins_between_looks = 4096;  // Reading the clock would delay the polls.
  constexpr std::chrono::seconds patience{5};
  std::optional<Clock::time_point> deadline;
  for (unsigned spins = 1; !done(); ++spins) {
    if (spins % spins_between_looks != 0) continue;
    if (!deadline) deadline = Clock::now() + patience;
    if (Clock::now() > *deadline) throw Failure("nothing came for 5 s");
  }
}

}  // namespace hcasim::measure
