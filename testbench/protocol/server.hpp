#pragma once

#include <deque>
#include <unordered_map>

#include "testbench/protocol/application.hpp"
#include "testbench/protocol/responder.hpp"
#include "testbench/protocol/server_data.hpp"

namespace hcasim {

/// Serves the requests of all clients in the order of their arrival, on a pool of threads. A client's
/// connections are numbered one after another.
class Server {
 public:
  static ConnectionShape shape_for(const RunParams& params, std::uint32_t inline_capacity);

  Server(Side& side, const ServerData& data, const ServerParams& params, Verifier* verifier);

  /// A peer in user space runs the same program as its client, and so makes the same calls.
  void mirror(std::uint32_t client, Event call);
  Time write_lock_held() const { return write_lock_held_; }
  /// The limit that it last met; empty if it has met none.
  std::string failure_cause() const;

 private:
  /// An I/O that comes as several requests.
  struct SplitIo {
    explicit SplitIo(Platform& platform) : file_lock(platform, 1) {}

    Semaphore file_lock;
    std::uint64_t bytes_begun = 0;
    std::uint64_t bytes_ended = 0;
  };

  bool serve_next(std::uint32_t thread);
  void move_data(Responder& responder, std::uint32_t client, const Event& buffer,
                 const MessageHeader& request) const;
  void store_write(SplitIo* locked);

  Side& side_;
  Platform& platform_;
  const ServerData& data_;
  ServerParams params_;
  Verifier* verifier_;
  Fifo<Message> arrived_;
  std::unordered_map<TransferId, SplitIo> split_ios_;
  std::deque<Responder> responders_;
  Workers threads_;
  ApplicationThread application_;
  Semaphore write_lock_;
  Time write_lock_held_;
};

}  // namespace hcasim
