#include "testbench/protocol/side.hpp"

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "host_driver/os/copy.hpp"

namespace hcasim {

Side::Side(Platform& host, const Config& config, const ProtocolParams& protocol, SideShape shape)
    : platform(host),
      driver(host, read_params(config, read_driver_params)),
      memory(driver, protocol),
      config_(config),
      protocol_(protocol),
      message_size_(protocol.header +
                    std::max(protocol.max_chunks * chunk_descriptor_size, shape.inline_capacity)),
      pd_(needed(ProtectionDomain::create(driver, memory.process()), "a PD")),
      local_region_(needed(install_physical_region(driver, pd_->number(), Access::local_write),
                           "the message buffers")) {
  const DeviceLimits& limits = driver.device().limits;
  const std::uint64_t cq_share =
      ((1U << limits.log_max_cq_depth) - 1) / protocol.connections - protocol.slots;
  const std::uint64_t wanted = std::uint64_t{protocol.slots + 1} * shape.wqes_per_request;
  const QpCapacity capacity{
      .send_depth = static_cast<std::uint32_t>(std::min({wanted, cq_share, std::uint64_t{4096}})),
      .receive_depth = protocol.slots,
      .max_gather = std::min<std::uint32_t>(shape.max_gather, limits.max_sge)};
  progress_ =
      std::make_unique<Progress>(driver, protocol.polled ? ProgressKind::polled : ProgressKind::interrupt,
                                 protocol.connections * (capacity.send_depth + capacity.receive_depth));
  for (std::uint32_t i = 0; i < protocol.connections; ++i) {
    endpoint_list_.push_back(
        endpoints_.emplace_back(std::make_unique<Endpoint>(*progress_, *pd_, capacity)).get());
    copy_locks_.emplace_back(host);
  }
  for (std::uint32_t slot = 0; slot < protocol.total_slots(); ++slot) {
    if (!buffers_.emplace_back(driver.frames().allocate_dma(2ULL * message_size_))) {
      throw InputError({"host.memory"}, "there is not enough memory for the message buffers of all slots");
    }
    repost(slot);
  }
}

void Side::connect(Side& peer) {
  for (std::uint32_t i = 0; i < protocol_.connections; ++i) endpoint(i).connect(peer.endpoint(i).number());
}

void Side::start_mode(const ModeInfo& info, ModeRole role, std::uint32_t slots) {
  mode = info.create({.driver = driver,
                      .pd = *pd_,
                      .process = memory.process(),
                      .config = config_,
                      .slots = slots,
                      .max_transfer = protocol_.max_transfer,
                      .max_chunks = protocol_.max_chunks,
                      .endpoints = endpoint_list_,
                      .role = role});
}

void Side::on_message(const std::function<void(std::uint32_t, const Completion&)>& handler) {
  for (Endpoint* connection : endpoint_list_) {
    connection->on_receive([handler](const Completion& completion) {
      if (!completion.ok()) {
        throw SimulationError(
            fmt::format("a connection entered the error state: a receive ended with syndrome {:#04x}",
                        raw(completion.status)));
      }
      handler(static_cast<std::uint32_t>(completion.id), completion);
    });
  }
}

void Side::copy(std::uint32_t connection, std::span<const Extent> from, std::span<const Extent> to,
                std::uint64_t bytes) {
  charge_copy(driver, copy_lock(connection), bytes);
  copy_extents(platform, from, to);
}

Time Side::serial_copy_time() const {
  Time longest;
  for (const CopyLock& lock : copy_locks_) longest = std::max(longest, lock.held());
  return longest;
}

}  // namespace hcasim
