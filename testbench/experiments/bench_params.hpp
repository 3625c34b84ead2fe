#pragma once

#include "base/params/reader.hpp"

namespace hcasim {

/// What another program does on the node whose rate is measured.
enum class Neighbour : std::uint8_t { none, registers, deregisters };

/// How the experiments are set up, beyond a row's size and depth.
struct BenchParams {
  std::uint32_t peers = 0;
  std::uint32_t qps = 0;
  std::uint64_t footprint = 0;
  std::uint32_t regions = 0;
  std::uint32_t max_inline = 0;
  Neighbour neighbour = Neighbour::none;
  bool loopback = false;
};

inline BenchParams read_bench_params(ParamReader& reader) {
  ParamReader p = reader.as(ParamKind::workload);
  return {
      .peers = p.count32("bench.peers", "Nodes that one node serves in read_rate and write_rate", {1, 1024}),
      .qps = p.count32("bench.qps", "QPs in all in read_rate and write_rate; each peer has at least one",
                       {1, 8192}),
      .footprint = p.size("bench.footprint", "Memory that the rate and DMA experiments reach at random",
                          {4 * kib, 256 * gib}),
      .regions = p.count32("bench.regions", "Regions that the rate experiments split bench.footprint into",
                           {1, 65536}),
      .max_inline =
          p.size32("bench.inline", "Largest message that write_lat and send_lat copy into its WQE", {0, 896}),
      .neighbour =
          p.choice<Neighbour>("bench.neighbour",
                              "What a program beside a rate experiment does: nothing, 5000 registrations "
                              "a second, or one deregistration after another",
                              {"none", "register", "deregister"}),
      .loopback = p.flag("bench.loopback", "Both ends of an experiment's connections are on one adapter"),
  };
}

}  // namespace hcasim
