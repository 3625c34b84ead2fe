#pragma once

#include <cstdint>
#include <vector>

#include "host_driver/core/firmware.hpp"

namespace hcasim {

/// The memory that the tables live in. On Tavor it is the card's DDR, always there and written through BAR 4.
/// On mem-free chips it is ICM, whose chunks are mapped for their first user and unmapped after their last.
class TableMemory {
 public:
  TableMemory(Platform& platform, FrameAllocator& frames, CommandInterface& commands, const Device& device,
              Time store_cost);

  Errno hold(CardAddress first, std::uint64_t bytes);
  void drop(CardAddress first, std::uint64_t bytes);
  /// Unmaps what is still held, after CLOSE_HCA.
  void drop_all();

  /// The CPU writes to memory that is held, with one store or one for each 64-bit word. Neither spans a
  /// 64-byte boundary.
  void write(CardAddress address, ConstBytes data);
  void write_words(CardAddress address, ConstBytes words);

  /// Mem-free only.
  BusAddress host_address(CardAddress address) const {
    return chunks_[address.value / icm_chunk_size].memory.address() + address.value % icm_chunk_size;
  }
  std::uint64_t mapped_chunks() const;

 private:
  struct Chunk {
    DmaMemory memory;
    std::uint32_t users = 0;
  };

  void store_to_icm(CardAddress address, ConstBytes data, std::size_t stores);
  Errno hold_chunk(std::uint64_t number);
  void drop_chunk(std::uint64_t number);
  void unmap(std::uint64_t number);

  Platform& platform_;
  FrameAllocator& frames_;
  CommandInterface& commands_;
  bool in_icm_;
  std::uint64_t bar_mask_;
  Time store_cost_;
  Semaphore mapping_;
  std::vector<Chunk> chunks_;
};

}  // namespace hcasim
