#include "model/fabric/bus_params.hpp"

namespace hcasim {

BusParams read_bus_params(ParamReader& p) {
  p.part<std::size_t>("bus.generation", "Sets bus.kind and bus.lane_rate, unless you set them", "buses/",
                      {"pcix", "pcie1", "pcie2", "pcie3", "pcie4", "pcie5"});
  const auto kind =
      p.choice<BusKind>("bus.kind", "PCI-X is shared by both directions; PCIe is not", {"pcix", "pcie"});
  const std::uint64_t lanes = p.count("bus.lanes", "PCIe lanes, or PCI-X data lines", {1, 64});
  const Rate lane_rate = p.rate("bus.lane_rate", "Data rate of one lane; on PCI-X one bit a clock");
  constexpr Limits packet_sizes{64, 4 * kib, true};
  return {
      .kind = kind,
      .rate = {lane_rate.ps_per_byte / static_cast<double>(lanes)},
      .packet_overhead =
          p.as(ParamKind::cost)
              .size32("bus.packet_overhead", "Header and framing of each packet or transaction", {0, kib}),
      .max_payload = p.size32("bus.max_payload", "Largest write in one packet", packet_sizes),
      .max_read_request = p.size32("bus.max_read_request", "Largest read in one request", packet_sizes),
      .completion_size =
          p.size32("bus.completion_size", "Size of the packets that bring read data", packet_sizes),
      .outstanding_reads =
          p.count32("bus.outstanding_reads", "Read requests that the adapter keeps in flight", {1, 256}),
      .read_latency = p.time("bus.read_latency", "From a DMA read request until its data starts"),
      .write_latency = p.time("bus.write_latency", "One crossing of the bus by a posted write, either way"),
      .line_time = p.time("bus.line_time", "Time that memory takes for each further 64 B of one read request",
                          Time::from_us(1000)),
      .transfer_overhead =
          p.time("bus.transfer_overhead", "Bus time of each transfer, apart from its packets"),
      .iommu =
          p.choice<IommuMode>("iommu.mode",
                              "Whether DMA goes through an IOMMU, and if so whether an unmap waits until "
                              "the IOTLB has dropped its pages, or leaves that to a later wipe",
                              {"off", "strict", "deferred"}),
      .iotlb = read_cache_params(p, "iommu.iotlb"),
  };
}

}  // namespace hcasim
