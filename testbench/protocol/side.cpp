#include "testbench/protocol/side.hpp"

#include "host_driver/os/copy.hpp"

namespace hcasim {

Side::Side(Driver& node_driver, const Config& config, const ProtocolParams& params,
           const ConnectionShape& shape, std::uint32_t number)
    : protocol(params),
      driver(node_driver),
      platform(driver.platform()),
      memory(driver, protocol),
      pd(needed(ProtectionDomain::create(driver, memory.process()), "a PD")),
      connections(*pd, protocol, shape),
      config_(config),
      last_io_id_(std::uint64_t{number} << 40) {}

Mode* Side::make_mode(const ModeInfo& info, ModeRole role, std::uint32_t slots) {
  modes_.push_back(info.create({.driver = driver,
                                .pd = *pd,
                                .process = memory.process(),
                                .config = config_,
                                .slots = slots,
                                .max_transfer = protocol.max_transfer,
                                .max_chunks = protocol.max_chunks,
                                .endpoints = connections.endpoints(),
                                .role = role}));
  return modes_.back().get();
}

void Side::start_mode(const ModeInfo& info, ModeRole role, std::uint32_t slots) {
  if (role == ModeRole::local) {
    local_mode_ = make_mode(info, opens_sinks() ? ModeRole::local_with_open_sinks : role, slots);
    return;
  }
  remote_mode_ = make_mode(info, role, slots);
  if (info.uses_message_buffers)
    driver.add_level(Gauge::pinned_bytes, static_cast<std::int64_t>(connections.message_memory()));
}

void Side::start_local_mode_too(const ModeInfo& info, std::uint32_t slots) {
  local_mode_ = remote_mode_->for_local_use();
  if (local_mode_ == nullptr) start_mode(info, ModeRole::local, slots);
}

std::uint32_t Side::prepare(Exposure& exposure, const Mode* mode, const Event& io, std::uint64_t offset,
                            std::uint64_t length, std::vector<Extent>& extents) {
  exposure.chunks.clear();
  exposure.staging.clear();
  exposure.wants_remote_invalidate = false;
  exposure.invalidated = false;
  exposure.buffer = memory.describe(io, offset, length, io.direction, extents);
  const std::uint64_t reach =
      mode != nullptr ? mode->reach(exposure.buffer, protocol.max_chunks) : exposure.buffer.length;
  if (reach != exposure.buffer.length)
    exposure.buffer = memory.describe(io, offset, reach, io.direction, extents);
  return static_cast<std::uint32_t>(reach);
}

void Side::mark_registering(bool begins) {
  if (!on_registering) return;
  platform.settle();
  on_registering(begins);
}

bool Side::expose(Mode& mode, Exposure& exposure) {
  mark_registering(true);
  const bool exposed = mode.expose(exposure);
  mark_registering(false);
  return exposed;
}

void Side::withdraw(Mode& mode, Exposure& exposure) {
  mark_registering(true);
  mode.withdraw(exposure, Outcome::replied);
  mark_registering(false);
}

void Side::charge_copy(std::uint32_t connection, std::uint64_t bytes) {
  hcasim::charge_copy(driver, connections.copy_lock(connection), bytes);
}

void Side::copy(std::uint32_t connection, std::span<const Extent> from, std::span<const Extent> to,
                std::uint64_t bytes) {
  charge_copy(connection, bytes);
  copy_extents(platform, from, to);
}

}  // namespace hcasim
