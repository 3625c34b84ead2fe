#include "host_driver/core/table_memory.hpp"

#include <algorithm>

namespace hcasim {
namespace {

constexpr std::uint32_t pages_per_chunk = icm_chunk_size / page_size;

}  // namespace

TableMemory::TableMemory(Platform& platform, FrameAllocator& frames, CommandInterface& commands,
                         const Device& device, Time store_cost)
    : platform_(platform),
      frames_(frames),
      commands_(commands),
      in_icm_(device.chip.has_icm()),
      bar_mask_(std::bit_ceil(device.ddr.last - device.ddr.first + 1) - 1),
      store_cost_(store_cost),
      mapping_(platform, 1),
      chunks_(in_icm_ ? device.table_bytes / icm_chunk_size : 0) {}

Errno TableMemory::hold(CardAddress first, std::uint64_t bytes) {
  if (!in_icm_) return Errno::ok;
  const std::uint64_t begin = first.value / icm_chunk_size;
  for (std::uint64_t number = begin; number < ceil_div(first.value + bytes, icm_chunk_size); ++number) {
    if (const Errno error = hold_chunk(number); error != Errno::ok) {
      while (number > begin) drop_chunk(--number);
      return error;
    }
  }
  return Errno::ok;
}

void TableMemory::drop(CardAddress first, std::uint64_t bytes) {
  if (!in_icm_) return;
  const std::uint64_t end = ceil_div(first.value + bytes, icm_chunk_size);
  for (std::uint64_t number = first.value / icm_chunk_size; number < end; ++number) drop_chunk(number);
}

// A chunk has no users while it is being mapped or unmapped, so whoever comes then waits for the turn.
Errno TableMemory::hold_chunk(std::uint64_t number) {
  Chunk& chunk = chunks_[number];
  if (chunk.users > 0) {
    ++chunk.users;
    return Errno::ok;
  }
  const Turn turn(mapping_, "another thread's MAP_ICM or UNMAP_ICM");
  if (chunk.users == 0) {
    DmaMemory memory = frames_.allocate_dma(icm_chunk_size);
    if (!memory) return Errno::enomem;
    const IcmRecord record{{number * icm_chunk_size}, memory.address(), order_for(pages_per_chunk)};
    if (commands_.run({Opcode::MAP_ICM, 1}, encode(record)).status != Status::ok) return Errno::enomem;
    chunk.memory = std::move(memory);
  }
  ++chunk.users;
  return Errno::ok;
}

void TableMemory::drop_chunk(std::uint64_t number) {
  Chunk& chunk = chunks_[number];
  if (chunk.users > 1 || !commands_.is_open()) {
    --chunk.users;
    return;
  }
  const Turn turn(mapping_, "another thread's MAP_ICM or UNMAP_ICM");
  if (--chunk.users == 0) unmap(number);
}

void TableMemory::unmap(std::uint64_t number) {
  commands_.require(
      {.opcode = Opcode::UNMAP_ICM, .in_modifier = pages_per_chunk, .in_param = number * icm_chunk_size});
  chunks_[number].memory = {};
}

void TableMemory::drop_all() {
  for (std::uint64_t number = 0; number < chunks_.size(); ++number) {
    if (chunks_[number].memory) unmap(number);
  }
}

void TableMemory::write(CardAddress address, ConstBytes data) {
  if (!commands_.is_open()) return;
  if (in_icm_) return store_to_icm(address, data, 1);
  platform_.mmio_write(Bar::ddr, address.value & bar_mask_, data);
}

void TableMemory::write_words(CardAddress address, ConstBytes words) {
  if (!commands_.is_open()) return;
  if (in_icm_) return store_to_icm(address, words, words.size() / sizeof(std::uint64_t));
  platform_.mmio_write_words(Bar::ddr, address.value & bar_mask_, words);
}

[[gnu::noinline]] void TableMemory::store_to_icm(CardAddress address, ConstBytes data, std::size_t stores) {
  platform_.spend(store_cost_ * stores);
  platform_.store_timed(host_address(address), data);
  platform_.probe().count(Counter::table_writes, stores);
}

std::uint64_t TableMemory::mapped_chunks() const {
  return std::count_if(chunks_.begin(), chunks_.end(),
                       [](const Chunk& chunk) { return static_cast<bool>(chunk.memory); });
}

}  // namespace hcasim
