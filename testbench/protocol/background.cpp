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

BackgroundStream::BackgroundStream(NodePair& nodes, Side& client, Side& server,
                                   const BackgroundParams& params)
    : nodes_(nodes), params_(params) {
  nodes.server.call([&] {
    server_ = open(server.driver);
    sink_memory_ = server.driver.frames().allocate_dma(params.size);
    if (!sink_memory_) throw InputError({"background.size"}, "the server's memory has no room for it");
    sink_ = {server_.pd->local_key(), {sink_memory_.address().value}, params.size};
  });
  nodes.client.call([&] {
    client_ = open(client.driver);
    // Only read, so it does no harm that the workload may use the same pages.
    const std::uint64_t half = client.platform.memory_size() / 2;
    std::vector<Extent> pages;
    for (std::uint64_t offset = 0; offset < params.footprint; offset += page_size)
      pages.push_back({{half + 2 * offset % half}, page_size});
    source_ = needed(reg_phys_mr(*client_.pd, pages, {}, Access::remote_read), "background.footprint");
    client_.endpoint->connect(server_.endpoint->number());
  });
  nodes.server.call([&] { server_.endpoint->connect(client_.endpoint->number()); });

  // Once round to fill the caches, then long enough for the start and the end not to matter.
  const std::uint64_t one_round = std::min<std::uint64_t>(params.footprint / params.size, 20'000);
  for (const std::uint64_t reads : {one_round, std::uint64_t{200} * params.depth}) {
    run_until(posted_ + reads);
    if (completed_ != posted_) sc_core::wait(idle_);
  }
  alone_mb_s_ = throughput();
}

void BackgroundStream::post_read() {
  if (posted_ == last_to_post_) return;
  const std::uint64_t offset = posted_++ % (params_.footprint / params_.size) * params_.size;
  const SendRequest read{
      .opcode = WqeOpcode::rdma_read, .gather = {&sink_, 1}, .key = source_.key(), .address = {offset}};
  const auto completed = [](void* context, const Completion& completion) {
    auto& stream = *static_cast<BackgroundStream*>(context);
    invariant(completion.ok(), "a read of the background stream failed");
    ++stream.completed_;
    stream.post_read();
    if (stream.completed_ == stream.posted_) stream.idle_.notify();
  };
  server_.endpoint->post_or_queue({&read, 1}, {completed, this});
}

void BackgroundStream::run_until(std::uint64_t last) {
  last_to_post_ = last;
  completed_at_start_ = completed_;
  started_ = sim_now();
  nodes_.server.call([&] {
    for (std::uint32_t i = 0; i < params_.depth; ++i) post_read();
  });
}

double BackgroundStream::throughput() const {
  return static_cast<double>((completed_ - completed_at_start_) * params_.size) /
         std::max(sim_now() - started_, Time{1}).us();
}

void BackgroundStream::start() { run_until(~std::uint64_t{0}); }

BackgroundResult BackgroundStream::stop() {
  last_to_post_ = posted_;
  return {alone_mb_s_, throughput(), 1 - throughput() / alone_mb_s_};
}

}  // namespace hcasim
