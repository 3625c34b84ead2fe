#include "testbench/protocol/server_data.hpp"

#include <algorithm>

#include "host_driver/modes/parts/pieces.hpp"
#include "testbench/cluster/node_params.hpp"

namespace hcasim {

ServerData::ServerData(Side& side, const DataSets& wanted) : side_(side), wanted_(wanted) {
  const MemoryMap memory = side.platform.memory_map();
  std::uint64_t room = memory.kernel_buffers().length;
  std::uint64_t most_areas = wanted.clients;
  if (side.protocol.user_space) {
    room =
        memory.allocatable().length / 2;  // The rest is for the driver, and for buffers that a trace names.
    most_areas = std::min<std::uint64_t>(most_areas, AppMemory::max_processes / wanted.processes);
  }
  area_size_ = std::min(ceil_div(wanted.size, page_size) * page_size, room);
  areas_ = static_cast<std::uint32_t>(std::max<std::uint64_t>(1, std::min(most_areas, room / area_size_)));
}

bool ServerData::register_once() {
  const std::uint64_t size = std::min(area_size_, side_.driver.mtt().largest_range() * page_size);
  if (size < wanted_.largest_request) return false;
  const Access rights = rights_for(side_.opens_sinks() ? ModeRole::local_with_open_sinks : ModeRole::local);
  std::vector<Extent> pages;
  for (std::uint32_t area = 0; area < areas_; ++area) {
    const VirtualAddress start{area * size};
    side_.memory.describe({.size = size, .address = start}, 0, size, Direction::read, pages);
    Result<MemoryRegion> region = reg_phys_mr(*side_.pd, pages, start, rights);
    if (!region) break;
    side_.driver.dma().map(pages);
    regions_.push_back(*std::move(region));
  }
  if (regions_.empty()) return false;
  area_size_ = size;
  areas_ = static_cast<std::uint32_t>(regions_.size());
  side_.driver.add_level(Gauge::pinned_bytes, static_cast<std::int64_t>(footprint()));
  return true;
}

void ServerData::populate(std::uint64_t footprint) {
  for (std::uint32_t area = 0; area < areas_; ++area)
    side_.memory.populate(mirror_of(area, 0), AssumedBuffers::base, footprint);
}

// The client's buffer stands for the place in its data, so what it uses again the server uses again. An I/O
// that would cross the end of the area is moved back.
std::uint64_t ServerData::position_in_area(std::uint64_t subject, std::uint64_t size) const {
  return std::min((subject - AssumedBuffers::base.value) % area_size_,
                  area_size_ - std::min(size, area_size_));
}

Event ServerData::buffer_for(std::uint32_t client, const MessageHeader& request) const {
  Event buffer{.direction = request.direction == Direction::read ? Direction::write : Direction::read,
               .size = request.io_size};
  if (side_.protocol.user_space) {
    const auto [process, address] = AppMemory::unfolded({request.subject});
    buffer.process = mirror_of(client, process);
    buffer.address = address;
    return buffer;
  }
  // Each request of an I/O that is larger than the area finds a place of its own.
  const std::uint64_t position =
      request.io_size <= area_size_
          ? position_in_area(request.subject, request.io_size)
          : position_in_area(request.subject + request.offset, request.length) - request.offset;
  buffer.address = VirtualAddress{area_of(client) * area_size_ + position};
  return buffer;
}

std::optional<Chunk> ServerData::registered_chunk(std::uint32_t client, const Event& buffer,
                                                  const MessageHeader& request) const {
  if (regions_.empty()) return std::nullopt;
  return Chunk{regions_[area_of(client)].key(), side_.memory.named_start(buffer) + request.offset,
               request.length};
}

Verifier::Place ServerData::place_of(std::uint32_t client, std::uint64_t subject, std::uint64_t size) const {
  const std::uint64_t space = std::uint64_t{max_nodes} + area_of(client);
  if (side_.protocol.user_space) return {space, {subject}, size};
  return {space, {position_in_area(subject, size)}, size, area_size_};
}

}  // namespace hcasim
