#include "model/fabric/bus.hpp"

#include <bit>

namespace hcasim {
namespace {

/// How many pieces of a power-of-two size start within a part of a message.
std::uint64_t pieces_starting(std::uint64_t offset, std::uint64_t length, std::uint32_t piece) {
  const int shift = std::countr_zero(piece);
  return ((offset + length + piece - 1) >> shift) - ((offset + piece - 1) >> shift);
}

}  // namespace

Bus::Bus(const sc_core::sc_module_name& name, const BusParams& params, MemoryBus& memory_bus, Probe& probe)
    : sc_module(name),
      params_(params),
      memory_bus_(memory_bus),
      probe_(probe),
      up_(params.kind == BusKind::pcix ? down_ : own_up_),
      packet_time_(write_transit(0, params.max_payload).occupancy),
      payload_down_track_(probe.track(params.kind == BusKind::pcix ? "bus" : "bus to adapter")),
      payload_up_track_(probe.track(params.kind == BusKind::pcix ? "bus" : "bus to host")),
      control_track_(probe.track("bus control")) {
  for (std::uint32_t length = 0; length < tabulated; ++length) {
    short_writes_[length] = write_transit(0, length);
    short_reads_[length] = read_transit(0, length);
  }
  if (params.iommu != IommuMode::off) iommu_ = std::make_unique<Iommu>(params.iotlb, probe);
  from_cpu.register_b_transport(this, &Bus::carry_mmio);
  from_adapter.register_b_transport(this, &Bus::carry_dma);
}

Time Bus::wire_time(std::uint32_t offset, std::uint32_t length, std::uint32_t packet) const {
  const Time packets =
      params_.rate.time_for(length + pieces_starting(offset, length, packet) * params_.packet_overhead);
  return offset == 0 ? packets + params_.transfer_overhead : packets;
}

[[gnu::noinline]] Bus::Transit Bus::write_transit(std::uint32_t offset, std::uint32_t length) const {
  const Time wire = wire_time(offset, length, params_.max_payload);
  return {wire, wire + params_.write_latency};
}

// Each request waits for its data, and only so many wait at once. With one, as on PCI-X, the wait is dead
// time.
Bus::Transit Bus::read_transit(std::uint32_t offset, std::uint32_t length) const {
  constexpr std::uint32_t line_size = 64;
  std::uint32_t packet = std::min(params_.completion_size, params_.max_read_request);
  if (params_.kind == BusKind::pcie) packet = std::min(packet, params_.max_payload);
  const Time wire = wire_time(offset, length, packet);
  const std::uint64_t requests = pieces_starting(offset, length, params_.max_read_request);

  // Memory delivers a request's lines one after another, and those of several requests side by side.
  const std::uint32_t further_lines = (std::clamp(length, 1U, params_.max_read_request) - 1) / line_size;
  const Time lines = params_.line_time * further_lines;
  const Time paced =
      (params_.read_latency * requests + std::max(wire, lines * requests)) / params_.outstanding_reads;
  const Time occupancy = std::max(wire, paced);
  return {occupancy,
          std::max(occupancy, requests != 0 ? std::max(wire, lines) + params_.read_latency : wire)};
}

// Posted writes come in trains, which would be half of a timeline if each were a span.
[[gnu::noinline]] void Bus::report_control(Control what, Time begin, Time end) {
  static constexpr auto names =
      std::to_array<std::string_view>({"MMIO writes", "MMIO read", "DMA write", "DMA read"});
  const bool posted = what == Control::mmio_write;
  if (posted && train_end_ != Time{} && begin >= train_begin_ &&
      begin <= train_end_ + params_.write_latency) {
    train_end_ = std::max(train_end_, end);
    return;
  }
  if (train_end_ != Time{}) probe_.span(control_track_, names.front(), train_begin_, train_end_);
  train_begin_ = begin;
  train_end_ = posted ? end : Time{};
  if (!posted) probe_.span(control_track_, names[static_cast<std::size_t>(what)], begin, end);
}

[[gnu::always_inline]] inline Time Bus::book_control(Control what, Channel& channel, Transit transit,
                                                     Time ready) {
  const Time start = channel.book_control(sim_now(), ready, transit.occupancy, packet_time_);
  if (probe_.recording()) [[unlikely]]
    report_control(what, start, start + transit.occupancy);
  return start + transit.duration;
}

[[gnu::noinline]] Time Bus::book_burst(DmaExtension& burst, std::uint32_t length, Time ready) {
  const auto transit_of = [&](std::uint32_t bytes) {
    if (burst.offset == 0) return burst.to_host ? control_write(bytes) : control_read(bytes);
    return burst.to_host ? write_transit(burst.offset, bytes) : read_transit(burst.offset, bytes);
  };
  const Transit transit = transit_of(length);
  Channel& channel = burst.to_host ? up_ : down_;
  // A message of one packet does not queue behind a whole burst going the other way.
  const bool single = burst.offset == 0 && length <= burst.packet;
  burst.started = single ? channel.book_control(sim_now(), ready, transit.occupancy, packet_time_)
                         : channel.book_payload(ready, transit.occupancy);
  burst.released = burst.started + transit.occupancy;
  memory_bus_.carry(sim_now(), length, burst.started, burst.released);
  burst.first_packet = burst.started + (length <= burst.packet ? transit : transit_of(burst.packet)).duration;
  if (!burst.to_host && params_.kind == BusKind::pcie) {
    // The requests for a read travel towards the host, and are headers alone.
    const std::uint64_t requests = pieces_starting(burst.offset, length, params_.max_read_request);
    up_.book_control(sim_now(), ready, params_.rate.time_for(requests * params_.packet_overhead),
                     packet_time_);
  }
  probe_.span(burst.to_host ? payload_up_track_ : payload_down_track_,
              burst.to_host ? "DMA write" : "DMA read", burst.started, burst.released, IoId::none, length);
  const Time done = burst.started + transit.duration;
  return iommu_ ? translate_burst(burst, ready, done) : done;
}

// A walk of the page table holds up its own DMA. Others wait only if the walks fall behind.
[[gnu::noinline]] Time Bus::translate_burst(DmaExtension& burst, Time ready, Time done) {
  const Iommu::Outcome outcome =
      iommu_->translate(burst.ranges, params_.max_payload, Traffic::payload, ready);
  const Time wait = std::max(outcome.first_page - burst.started, Time{});
  const Time latency = burst.to_host ? params_.write_latency : params_.read_latency;
  burst.blocked = !outcome.allowed;
  burst.first_packet += wait;
  burst.released = std::max(burst.released, outcome.last_page - params_.iotlb.miss);
  return std::max(done + wait, outcome.last_page + latency);
}

void Bus::carry_dma(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  auto* extension = payload.get_extension<DmaExtension>();
  const DmaExtension::Role role = extension != nullptr ? extension->role : DmaExtension::Role::control;
  const std::uint32_t length = payload.get_data_length();
  if (role == DmaExtension::Role::payload) {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay = delay_until(book_burst(*extension, length, time_after(delay)));
    return;
  }
  if (role == DmaExtension::Role::control) {
    if (length >= tabulated || iommu_ || probe_.recording()) [[unlikely]]
      return carry_control(payload, delay);
    Channel& channel = payload.is_write() ? up_ : down_;
    const Transit transit = payload.is_write() ? short_writes_[length] : short_reads_[length];
    const Time start = channel.book_control(sim_now(), time_after(delay), transit.occupancy, packet_time_);
    delay = delay_until(start + transit.duration);
  }
  to_memory->b_transport(payload, delay);
}

/// For all but the short transfers that nothing watches or translates.
[[gnu::noinline]] void Bus::carry_control(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Time ready = time_after(delay);
  const std::uint32_t length = payload.get_data_length();
  Time done = payload.is_write() ? book_control(Control::dma_write, up_, control_write(length), ready)
                                 : book_control(Control::dma_read, down_, control_read(length), ready);
  if (iommu_) {
    const Extent range{{payload.get_address()}, length};
    const Iommu::Outcome outcome = iommu_->translate({&range, 1}, params_.max_payload, Traffic::ring, ready);
    if (!outcome.allowed) return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    done += outcome.last_page - ready;
  }
  delay = delay_until(done);
  to_memory->b_transport(payload, delay);
}

void Bus::post_any_write(std::uint64_t address, ConstBytes data, Time issued) {
  const Time arrival = book_control(Control::mmio_write, down_,
                                    control_write(static_cast<std::uint32_t>(data.size())), issued);
  if (write_target_ != nullptr) return write_target_->post_write(address, data, arrival);
  tlm::tlm_generic_payload payload;
  prepare(payload, tlm::TLM_WRITE_COMMAND, address, data.data(), data.size());
  sc_core::sc_time delay = delay_until(arrival);
  to_adapter->b_transport(payload, delay);
}

void Bus::carry_mmio(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Control what = payload.is_write() ? Control::mmio_write : Control::mmio_read;
  const Transit transit = control_write(payload.get_data_length());
  delay = delay_until(book_control(what, down_, transit, time_after(delay)));
  to_adapter->b_transport(payload, delay);
  if (what == Control::mmio_read) delay = delay_until(book_control(what, up_, transit, time_after(delay)));
}

}  // namespace hcasim
