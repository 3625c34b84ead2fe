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

Bus::Bus(const sc_core::sc_module_name& name, const BusParams& params, HostMemory& memory,
         MemoryBus& memory_bus, Probe& probe)
    : sc_module(name),
      params_(params),
      memory_(memory),
      memory_bus_(memory_bus),
      probe_(probe),
      up_(params.kind == BusKind::pcix ? down_ : own_up_),
      packet_time_(write_transit(0, params.max_payload).occupancy),
      payload_down_track_(probe.track(params.kind == BusKind::pcix ? "bus" : "bus to adapter")),
      payload_up_track_(probe.track(params.kind == BusKind::pcix ? "bus" : "bus to host")),
      control_track_(probe.track("bus control")) {
  for (std::uint32_t length = 0; length < tabulated; ++length) {
    writes_.by_length[length] = write_transit(0, length);
    reads_.by_length[length] = read_transit(0, length);
  }
  for (unsigned log = 0; log < writes_.by_log_length.size(); ++log) {
    writes_.by_log_length[log] = write_transit(0, 1U << log);
    reads_.by_log_length[log] = read_transit(0, 1U << log);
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

DmaPort::Booking Bus::book(const DmaBurst& burst, Time ready) {
  const auto length = static_cast<std::uint32_t>(burst.extent.length);
  const Transit transit = transit_of(burst.to_host, length, burst.offset);
  const Transit first =
      length <= burst.packet ? transit : transit_of(burst.to_host, burst.packet, burst.offset);
  Channel& channel = burst.to_host ? up_ : down_;
  // A message of one packet does not queue behind a whole burst going the other way.
  const bool single = burst.offset == 0 && length <= burst.packet;
  const Time start = single ? channel.book_control(sim_now(), ready, transit.occupancy, packet_time_)
                            : channel.book_payload(ready, transit.occupancy);
  Booking booking{.started = start,
                  .first_packet = start + first.duration,
                  .done = start + transit.duration,
                  .released = start + transit.occupancy};
  memory_bus_.carry(sim_now(), length, start, booking.released);
  if (!burst.to_host && params_.kind == BusKind::pcie) {
    // The requests for a read travel towards the host, and are headers alone.
    const std::uint64_t requests = pieces_starting(burst.offset, length, params_.max_read_request);
    up_.book_control(sim_now(), ready, params_.rate.time_for(requests * params_.packet_overhead),
                     packet_time_);
  }
  probe_.span(burst.to_host ? payload_up_track_ : payload_down_track_,
              burst.to_host ? "DMA write" : "DMA read", start, booking.released, IoId::none, length);
  if (iommu_) translate_burst(burst, ready, booking);
  return booking;
}

// A walk of the page table holds up its own DMA. Others wait only if the walks fall behind.
[[gnu::noinline]] void Bus::translate_burst(const DmaBurst& burst, Time ready, Booking& booking) {
  const Iommu::Outcome outcome =
      iommu_->translate(burst.ranges, params_.max_payload, Traffic::payload, ready);
  const Time wait = std::max(outcome.first_page - booking.started, Time{});
  const Time latency = burst.to_host ? params_.write_latency : params_.read_latency;
  booking.blocked = !outcome.allowed;
  booking.first_packet += wait;
  booking.released = std::max(booking.released, outcome.last_page - params_.iotlb.miss);
  booking.done = std::max(booking.done + wait, outcome.last_page + latency);
}

/// False if the IOMMU refuses it.
[[gnu::always_inline]] inline bool Bus::carry_control(Control what, Extent range, Time& time) {
  if (range.length >= tabulated || iommu_ || probe_.recording()) [[unlikely]]
    return carry_any_control(what, range, time);
  const bool write = what == Control::dma_write;
  time = slip_in(write ? up_ : down_, (write ? writes_ : reads_).by_length[range.length], time);
  return true;
}

[[gnu::noinline]] bool Bus::carry_any_control(Control what, Extent range, Time& time) {
  const bool write = what == Control::dma_write;
  const Transit transit = transit_of(write, static_cast<std::uint32_t>(range.length));
  Time done = book_control(what, write ? up_ : down_, transit, time);
  if (iommu_) {
    const Iommu::Outcome outcome = iommu_->translate({&range, 1}, params_.max_payload, Traffic::ring, time);
    if (!outcome.allowed) return false;
    done += outcome.last_page - time;
  }
  time = done;
  return true;
}

bool Bus::read(BusAddress address, Bytes into, Time& time) {
  return carry_control(Control::dma_read, {address, into.size()}, time) && memory_.dma_read(address, into);
}

bool Bus::write(BusAddress address, ConstBytes data, Time& time) {
  return carry_control(Control::dma_write, {address, data.size()}, time) &&
         memory_.dma_write(address, data, time);
}

void Bus::carry_dma(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  auto* extension = payload.get_extension<DmaExtension>();
  const DmaExtension::Role role = extension != nullptr ? extension->role : DmaExtension::Role::control;
  const BusAddress address{payload.get_address()};
  Time time = time_after(delay);
  bool answered = true;
  if (role == DmaExtension::Role::payload) {
    const Booking booking = book({.to_host = extension->to_host,
                                  .extent = {address, payload.get_data_length()},
                                  .offset = extension->offset,
                                  .packet = extension->packet,
                                  .ranges = extension->ranges},
                                 time);
    extension->started = booking.started;
    extension->first_packet = booking.first_packet;
    extension->released = booking.released;
    extension->blocked = booking.blocked;
    time = booking.done;
  } else if (role == DmaExtension::Role::data_only) {
    answered = payload.is_write() ? write_booked(address, bytes_of(payload))
                                  : read_booked(address, bytes_of(payload));
  } else {
    answered =
        payload.is_write() ? write(address, bytes_of(payload), time) : read(address, bytes_of(payload), time);
  }
  delay = delay_until(time);
  payload.set_response_status(answered ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
}

void Bus::post_words(std::uint64_t address, ConstBytes words, Time issued, Time interval) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  if (write_target_ == nullptr) [[unlikely]] {
    for (std::size_t done = 0; done < words.size(); done += word, issued += interval)
      post_any_write(address + done, words.subspan(done, word), issued);
    return;
  }
  Time arrival;
  for (std::size_t done = 0; done < words.size(); done += word, issued += interval)
    arrival = std::max(arrival, book_control(Control::mmio_write, down_, writes_.by_length[word], issued));
  write_target_->post_words(address, words, arrival);
}

void Bus::post_any_write(std::uint64_t address, ConstBytes data, Time issued) {
  const Time arrival = book_control(Control::mmio_write, down_,
                                    transit_of(true, static_cast<std::uint32_t>(data.size())), issued);
  if (write_target_ != nullptr) return write_target_->post_write(address, data, arrival);
  tlm::tlm_generic_payload payload;
  prepare(payload, tlm::TLM_WRITE_COMMAND, address, data.data(), data.size());
  sc_core::sc_time delay = delay_until(arrival);
  to_adapter->b_transport(payload, delay);
}

void Bus::carry_mmio(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const Control what = payload.is_write() ? Control::mmio_write : Control::mmio_read;
  const Transit transit = transit_of(true, payload.get_data_length());
  delay = delay_until(book_control(what, down_, transit, time_after(delay)));
  to_adapter->b_transport(payload, delay);
  if (what == Control::mmio_read) delay = delay_until(book_control(what, up_, transit, time_after(delay)));
}

}  // namespace hcasim
