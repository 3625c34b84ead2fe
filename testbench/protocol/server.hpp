#pragma once

#include <vector>

#include "testbench/protocol/application.hpp"
#include "testbench/protocol/verifier.hpp"

namespace hcasim {

/// The end that moves the data: for each request it writes to the client's chunks or reads from them, and
/// replies.
class Server {
 public:
  /// `requests` are the client's slots.
  Server(Side& side, const RunParams& params, std::vector<Request>& requests, Verifier* verifier);

  /// A peer with a mode of its own makes the same calls as the client.
  void mirror(const Event& call);
  Time serial_busy() const { return serial_busy_; }

 private:
  struct Worker {
    Exposure exposure;
    std::vector<Extent> extents;
    std::vector<Extent> scratch;
    std::vector<Chunk> gather;
    std::vector<SendRequest> wqes;
    Chunk reply;
    DmaMemory bounce;
  };

  bool serve_next(std::uint32_t number);
  void serve_inline(Request& request, Worker& worker);
  void serve_from_pool(Request& request, Worker& worker);
  void serve_through_mode(Request& request, Worker& worker);
  std::uint32_t move_part(Request& request, Worker& worker, std::uint32_t skip, bool& replied);
  void plan_rdma(const Request& request, Worker& worker, std::span<const Chunk> local, std::uint32_t skip);
  void add_reply(Request& request, Worker& worker);
  static void post_and_wait(Worker& worker);
  void store_write(Request& request);
  void send_reply(Request& request, Worker& worker);
  Extent pool_buffer(const Request& request) const;
  Extent bounce_buffer(Worker& worker, std::uint32_t length) const;

  Side& side_;
  Platform& platform_;
  const RunParams& params_;
  std::vector<Request>& requests_;
  Verifier* verifier_;
  std::uint32_t max_gather_;
  Fifo<Request*> arrived_;
  std::vector<Worker> state_;
  Workers threads_;
  ApplicationThread application_;
  Semaphore serial_lock_;
  Time serial_busy_;
  std::uint64_t exposures_ = 0;
};

/// Scatter entries in each of the server's RDMAs, at most.
inline constexpr std::uint32_t server_max_gather = 8;

}  // namespace hcasim
