#include "testbench/experiments/traffic.hpp"

#include "base/params/reader.hpp"

namespace hcasim {

SideTraffic::SideTraffic(BenchPair& pair, const Trial& trial)
    : client_(pair.client().platform),
      depth_(trial.depth),
      size_(static_cast<std::uint64_t>(trial.config.number("background.size"))),
      footprint_(static_cast<std::uint64_t>(trial.config.number("background.footprint"))),
      random_(read_params(trial.config, read_seed), "moments of timed calls") {
  if (depth_ == 0) return;
  ends_ = &pair.connect(footprint_, depth_);
  pair.server().node.start("traffic", [this] { serve(); });
  Cluster::pass(Time::from_seconds(1));  // Until that thread sleeps.
}

void SideTraffic::post_next() {
  const std::uint64_t offset = posted_ % (footprint_ / size_) * size_;
  ends_->server->post(posted_++ % 2 == 0 ? WqeOpcode::rdma_write : WqeOpcode::rdma_read,
                      ends_->server->chunk(offset, size_), ends_->client->chunk(offset, size_));
}

void SideTraffic::serve() {
  const BenchEnd& end = *ends_->server;
  Platform& server = end.host.platform;
  server_thread_ = server.this_thread();
  for (;;) {
    server.sleep(nullptr);
    for (std::uint32_t i = 0; i < depth_; ++i) post_next();
    for (std::uint32_t in_flight = depth_; in_flight > 0;) {
      end.await_completion(*end.send_cq);
      wanted_ ? post_next() : static_cast<void>(--in_flight);
    }
    server.settle();
    client_.wake(client_thread_);
  }
}

void SideTraffic::start() {
  client_.settle();
  if (depth_ == 0) return;
  wanted_ = true;
  client_thread_ = client_.this_thread();
  ends_->server->host.platform.wake(server_thread_);
  // Two transfers at about the link's rate make one turn of the pattern.
  const Time turn = Time::from_us(20) + Time::from_ns(2) * size_;
  client_.sleep_for(turn.scaled(1 + 2 * random_.uniform()));
  client_.settle();
}

void SideTraffic::stop() {
  if (depth_ == 0) return;
  client_.settle();
  wanted_ = false;
  client_.sleep("the traffic to end");
}

}  // namespace hcasim
