#include "testbench/protocol/background.hpp"

#include "host_driver/verbs/region.hpp"

namespace hcasim {

BackgroundStream::End BackgroundStream::open(Driver& driver) const {
  End end{needed(ProtectionDomain::create(driver), "the background stream")};
  end.progress = std::make_unique<Progress>(driver, ProgressKind::interrupt, params_.depth + 1);
  end.endpoint = std::make_unique<Endpoint>(*end.progress, *end.pd,
                                            QpCapacity{.send_depth = params_.depth, .receive_depth = 1});
  return end;
}

BackgroundStream::BackgroundStream(Cluster& nodes, Side& client, Side& server, const BackgroundParams& params)
    : nodes_(nodes),
      params_(params),
      waker_(nodes.server().platform, "the background stream", 1,
             [this](std::uint32_t /*number*/) { return wake_up(); }) {
  nodes.server().call([&] {
    server_ = open(server.driver);
    sink_memory_ = server.driver.frames().allocate_dma(params.size);
    if (!sink_memory_) throw InputError({"background.size"}, "the server's memory has no room for it");
    sink_ = {server_.pd->local_key(), {sink_memory_.address().value}, params.size};
    if (!server.opens_sinks()) return;
    sink_region_ = needed(install_sink_region(server.driver, server_.pd->number(), sink_memory_.extent()),
                          "the background stream");
    sink_.key = sink_region_.key();
  });
  const auto connect = [&](const End& own, const Driver& driver, const End& peer, Lid peer_lid) {
    QpAttributes attributes = default_qp_attributes(driver.params(), peer.endpoint->number());
    attributes.remote_lid = peer_lid;
    attributes.mtu = std::min(client.driver.params().mtu, server.driver.params().mtu);
    attributes.requester_reads = std::min(attributes.requester_reads, client.driver.params().rdma_reads);
    own.endpoint->connect(attributes);
  };
  nodes.client().call([&] {
    client_ = open(client.driver);
    // Only read, so it does no harm that the workload may use the same pages.
    const Extent buffers = client.platform.memory_map().kernel_buffers();
    std::vector<Extent> pages;
    for (std::uint64_t offset = 0; offset < params.footprint; offset += page_size)
      pages.push_back({buffers.address + 2 * offset % buffers.length, page_size});
    client.driver.dma().map(pages, DmaMapper::Life::one_io);  // Or the workload's own would seem to linger.
    source_ = needed(reg_phys_mr(*client_.pd, pages, {}, Access::remote_read), "background.footprint");
    connect(client_, client.driver, server_, nodes.server().lid);
  });
  nodes.server().call([&] { connect(server_, server.driver, client_, nodes.client().lid); });

  // Once round to fill the caches, then long enough for the start and the end not to matter.
  for (const std::uint64_t reads : {one_round(), std::uint64_t{200} * params.depth}) {
    run_until(posted_ + reads);
    if (completed_ != posted_) idle_.wait();
  }
  alone_mb_s_ = throughput();
}

std::uint64_t BackgroundStream::one_round() const {
  return std::min<std::uint64_t>(params_.footprint / params_.size, 20'000);
}

/// Once the stream has refilled the caches, it may rest until shortly before the workload goes on.
bool BackgroundStream::may_rest() {
  if (!idle_until_) return false;
  if (resting_since_ != Time::never()) return true;
  const Time idle_end = idle_until_();
  if (std::exchange(idle_end_, idle_end) != idle_end) reads_while_idle_ = 0;
  if (++reads_while_idle_ <= one_round()) return false;

  // A few rounds of its queue bring it back to speed. Beside a rest of many times that, they hardly count.
  const Time run_up =
      Rate::from_bytes_per_second(alone_mb_s_ * 1e6).time_for(4ULL * params_.depth * params_.size);
  if (idle_end - sim_now() < run_up * 25) return false;
  resting_since_ = sim_now();
  alarm_.run_at(idle_end - run_up);
  return true;
}

bool BackgroundStream::wake_up() {
  rested_ += sim_now() - std::exchange(resting_since_, Time::never());
  for (std::uint64_t in_flight = posted_ - completed_; in_flight < params_.depth; ++in_flight) post_read();
  return false;
}

void BackgroundStream::post_read() {
  if (posted_ == last_to_post_ || may_rest()) return;
  const std::uint64_t offset = posted_++ % (params_.footprint / params_.size) * params_.size;
  const SendRequest read{
      .opcode = WqeOpcode::rdma_read, .gather = {&sink_, 1}, .key = source_.key(), .address = {offset}};
  const auto completed = [](void* context, const Completion& completion) {
    auto& stream = *static_cast<BackgroundStream*>(context);
    invariant(completion.ok(), "a read of the background stream failed");
    ++stream.completed_;
    stream.post_read();
    if (stream.completed_ == stream.posted_) stream.idle_.notify_at(sim_now());
  };
  server_.endpoint->post_or_queue({&read, 1}, {completed, this});
}

void BackgroundStream::run_until(std::uint64_t last) {
  last_to_post_ = last;
  start_measuring();
  nodes_.server().call([&] {
    for (std::uint32_t i = 0; i < params_.depth; ++i) post_read();
  });
}

double BackgroundStream::throughput() const {
  const auto simulated_bytes = static_cast<double>((completed_ - completed_at_start_) * params_.size);
  return (simulated_bytes + alone_mb_s_ * rested_.us()) / std::max(sim_now() - started_, Time{1}).us();
}

void BackgroundStream::start(std::function<Time()> idle_until) {
  idle_until_ = std::move(idle_until);
  run_until(~std::uint64_t{0});
}

void BackgroundStream::start_measuring() {
  completed_at_start_ = completed_;
  started_ = sim_now();
  rested_ = {};
}

BackgroundResult BackgroundStream::stop() {
  last_to_post_ = posted_;
  return {alone_mb_s_, throughput(), 1 - throughput() / alone_mb_s_};
}

}  // namespace hcasim
