#include "testbench/experiments/rate_rig.hpp"

#include <fmt/core.h>

namespace hcasim {
namespace {

constexpr Access rate_rights = Access::local_write | Access::remote_read | Access::remote_write;

void connect_to(Qp& qp, const Driver& driver, Lid lid, Qpn remote) {
  QpAttributes attributes = default_qp_attributes(driver.params(), remote);
  attributes.remote_lid = lid;
  expect_done(qp.connect(attributes), "modify_qp");
}

}  // namespace

RateTarget::RateTarget(BenchHost& host, const BenchParams& params, std::uint64_t size)
    : host_(host),
      process_(host_.driver),
      pd_(expect_made(ProtectionDomain::create(host_.driver, &process_), "alloc_pd")),
      size_(size),
      stride_(ceil_div(size, 64) * 64),
      region_size_(ceil_div(std::max(params.footprint / params.regions, stride_), page_size) * page_size),
      cq_(expect_made(Cq::create(host_.driver, 1), "create_cq")) {
  const VirtualAddress start = map(region_size_ * params.regions);
  for (std::uint32_t i = 0; i < params.regions; ++i)
    regions_.push_back(register_range(start + i * region_size_, region_size_));
}

VirtualAddress RateTarget::map(std::uint64_t length) { return expect_made(process_.map(length), "mmap"); }

MemoryRegion RateTarget::register_range(VirtualAddress start, std::uint64_t length) {
  Result<MemoryRegion> region = reg_mr(*pd_, start, length, rate_rights);
  if (!region) {
    throw InputError({}, fmt::format("bench.footprint and bench.regions cannot be registered: {}",
                                     host_.platform.probe().last_limit()));
  }
  return *std::move(region);
}

Qpn RateTarget::accept(Lid peer_lid, Qpn peer) {
  Qp& qp = *qps_.emplace_back(
      expect_made(Qp::create(*pd_, *cq_, *cq_, {.send_depth = 1, .receive_depth = 1}), "create_qp"));
  connect_to(qp, host_.driver, peer_lid, peer);
  return qp.number();
}

Chunk RateTarget::random_place(Random& random) const {
  const MemoryRegion& region = regions_[random.below(regions_.size())];
  return {region.key(), region.start() + random.below(region_size_ / stride_) * stride_,
          static_cast<std::uint32_t>(size_)};
}

void RateTarget::start_neighbour(Neighbour neighbour) {
  constexpr std::size_t regions_in_stock = 4096;
  constexpr Time between_registrations = Time::from_us(200);
  if (neighbour == Neighbour::none) return;
  const auto register_one = [this, page = map(page_size)] {
    neighbours_regions_.push_back(register_range(page, page_size));
  };
  const auto restock = [this, register_one] {
    while (neighbours_regions_.size() < regions_in_stock) register_one();
  };

  if (neighbour == Neighbour::deregisters) restock();
  host_.platform.spawn("neighbour", [=, this] {
    Platform& platform = host_.platform;
    for (Time next = platform.now(); neighbour == Neighbour::registers;) {
      register_one();
      next += between_registrations;
      if (next > platform.now()) platform.sleep_for(next - platform.now());
    }
    for (;; restock()) {
      while (!neighbours_regions_.empty()) neighbours_regions_.pop_front();
    }
  });
}

RateIssuer::RateIssuer(BenchHost& host, std::uint64_t size, std::uint32_t window, std::uint32_t qps,
                       std::uint64_t seed)
    : host_(host),
      window_(window),
      random_(seed, "QPs and places of RDMAs"),
      buffer_(
          expect_made(reg_phys_mr(*host.pd, host.take_pages(size), bench_iova, rate_rights), "reg_phys_mr")),
      cq_(expect_made(Cq::create(host.driver, window), "create_cq")) {
  while (qps_.size() < qps) {
    qps_.push_back(expect_made(Qp::create(*host.pd, *cq_, *cq_, {.send_depth = window, .receive_depth = 1}),
                               "create_qp"));
  }
}

void RateIssuer::connect(std::span<const Qpn> targets, Lid target_lid) {
  for (std::size_t i = 0; i < qps_.size(); ++i) connect_to(*qps_[i], host_.driver, target_lid, targets[i]);
}

void RateIssuer::run(WqeOpcode operation, const RateTarget& target, CompletionTally& tally) {
  const auto post = [&] {
    const Chunk remote = target.random_place(random_);
    const Chunk local{buffer_.key(), bench_iova, remote.length};
    const SendRequest rdma{.opcode = operation,
                           .signalled = true,
                           .gather = {&local, 1},
                           .key = remote.key,
                           .address = remote.iova};
    expect_done(qps_[random_.below(qps_.size())]->post_send(rdma), "post_send");
  };

  Platform& platform = host_.platform;
  for (std::uint32_t i = 0; i < window_; ++i) post();
  std::array<Completion, 4> batch;
  while (!tally.finished()) {
    platform.settle();
    const std::size_t count = cq_->poll(batch);
    if (count == 0) platform.spin_on(cq_->memory(), "a completion");
    for (const Completion& completion : std::span(batch).first(count)) {
      invariant(completion.ok(), "an RDMA of the experiment failed");
      tally.add(sim_now());
      post();
    }
  }
}

}  // namespace hcasim
