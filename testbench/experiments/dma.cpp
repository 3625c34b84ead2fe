// The adapter's DMA alone, as pcie-bench measures it: one size, at random places in a buffer.
#include "model/fabric/dma_port.hpp"
#include "testbench/experiments/bench_pair.hpp"
#include "testbench/experiments/bench_params.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/samples.hpp"
#include "testbench/experiments/tally.hpp"

namespace hcasim {
namespace {

/// Stands in the adapter's place on the client's bus. For the director.
class DmaSource {
 public:
  DmaSource(BenchHost& host, const Trial& trial)
      : bus_(host.node.bus),
        mtu_(host.driver.params().mtu),
        size_(trial.size),
        stride_(ceil_div(size_, line_size) * line_size),
        buffer_{host.platform.memory_map().kernel_buffers().address,
                std::max(read_params(trial.config, read_bench_params).footprint, stride_)},
        random_(read_params(trial.config, read_seed), "places of DMA") {
    if (buffer_.length > host.platform.memory_map().kernel_buffers().length)
      throw InputError({"bench.footprint"}, "it must be at most half of host.memory");
    host.node.call([&] { host.driver.dma().map({&buffer_, 1}); });

    // Enough to fill the IOTLB with what it can hold of the buffer.
    const auto iotlb_entries = static_cast<std::uint64_t>(trial.config.number("iommu.iotlb.entries"));
    const std::uint64_t pages = std::min(ceil_div(buffer_.length, page_size), iotlb_entries);
    for (std::uint64_t i = 0; i < 8 * ceil_div(pages * page_size, std::max(size_, page_size)); ++i)
      wait_until(start(false).done);
  }

  DmaPort::Booking start(bool to_host) {
    const Extent place{buffer_.address + random_.below(buffer_.length / stride_) * stride_, size_};
    return bus_.book({.to_host = to_host, .extent = place, .packet = mtu_, .ranges = {&place, 1}}, sim_now());
  }

 private:
  static constexpr std::uint64_t line_size = 64;

  DmaPort& bus_;
  std::uint32_t mtu_;
  std::uint64_t size_;
  std::uint64_t stride_;
  Extent buffer_;
  Random random_;
};

Observation time_dma_reads(const Trial& trial) {
  TimeSamples samples(trial);
  samples.expect_spread();
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    DmaSource source(pair.client(), trial);
    while (!samples.enough()) {
      const Time done = source.start(false).done;
      samples.add(done - sim_now());
      wait_until(done);
    }
  });
  return samples.observation();
}

/// Each starts as soon as the bus can take it.
template <bool ToHost>
Observation stream_dma(const Trial& trial) {
  const std::uint64_t measured = std::clamp<std::uint64_t>(64 * mib / trial.size, 16, 20'000);
  CompletionTally tally(measured / 8, measured);
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    DmaSource source(pair.client(), trial);
    while (!tally.finished()) {
      wait_until(source.start(ToHost).released);
      tally.add(sim_now());
    }
  });
  return {{tally.rate(trial.size)}};
}

}  // namespace

std::vector<Experiment> dma_experiments() {
  const auto alone = [](std::string_view name, ExperimentKind kind, Observation (*run)(const Trial&)) {
    return Experiment{.name = name, .kind = kind, .run = run, .sizes = {64, 2 * kib}, .runs_alone = true};
  };
  return {alone("dma_read_lat", ExperimentKind::latency, time_dma_reads),
          alone("dma_read_bw", ExperimentKind::bandwidth, stream_dma<false>),
          alone("dma_write_bw", ExperimentKind::bandwidth, stream_dma<true>)};
}

}  // namespace hcasim
