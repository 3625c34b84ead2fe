#include "testbench/cluster/node_platform.hpp"

#include "base/error.hpp"
#include "model/adapter/adapter.hpp"

namespace hcasim {

inline std::uint64_t NodePlatform::checked(BusAddress address, std::uint64_t length) const {
  invariant(memory_.contains(address.value, length), "software reached outside host memory");
  return address.value;
}

void NodePlatform::mmio_write(Bar bar, std::uint64_t offset, ConstBytes data) {
  if (on_mmio_write) [[unlikely]]
    return watch_and_write(bar, offset, data);
  bus_.post_write(Adapter::address_of(bar, offset), data, cpu_.issue_posted_write());
}

[[gnu::noinline]] void NodePlatform::watch_and_write(Bar bar, std::uint64_t offset, ConstBytes data) {
  on_mmio_write(bar, offset, data);
  bus_.post_write(Adapter::address_of(bar, offset), data, cpu_.issue_posted_write());
}

void NodePlatform::mmio_write_words(Bar bar, std::uint64_t offset, ConstBytes words) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  if (on_mmio_write) [[unlikely]] {
    for (std::size_t done = 0; done < words.size(); done += word)
      on_mmio_write(bar, offset + done, words.subspan(done, word));
  }
  bus_.post_words(Adapter::address_of(bar, offset), words, cpu_.issue_posted_writes(words.size() / word),
                  cpu_.posted_write_interval());
}

std::uint32_t NodePlatform::mmio_read32(Bar bar, std::uint64_t offset) {
  std::array<std::byte, 4> word = be32(~std::uint32_t{0});  // What a read of nothing gives.
  cpu_.mmio_read(Adapter::address_of(bar, offset), word);
  return load_be32(word);
}

void NodePlatform::load(BusAddress address, Bytes into) {
  memory_.read(sim_now(), checked(address, into.size()), into);
}

void NodePlatform::store(BusAddress address, ConstBytes data) {
  memory_.write(sim_now(), checked(address, data.size()), data);
}

void NodePlatform::store_timed(BusAddress address, ConstBytes data) {
  memory_.write_at(sim_now(), cpu_.now(), checked(address, data.size()), data);
}

void NodePlatform::clear_pages(Extent pages) {
  memory_.clear(sim_now(), checked(pages.address, pages.length), pages.length);
}

void NodePlatform::spin_on(Extent watched, const char* waiting_for) {
  cpu_.spin(watched, memory_.next_write_to(sim_now(), watched.address.value, watched.length), waiting_for);
}

}  // namespace hcasim
