#include "host_driver/modes/parts/windows.hpp"

#include "base/params/reader.hpp"
#include "host_driver/modes/parts/dma_region.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/queue_pool.hpp"
#include "host_driver/modes/parts/registration_cache.hpp"
#include "host_driver/modes/parts/setup_limit.hpp"
#include "host_driver/modes/parts/table_room.hpp"
#include "host_driver/verbs/window.hpp"

namespace hcasim {
namespace {

/// A user's buffer has several chunks only where it spans mappings.
constexpr std::uint32_t most_user_windows = 4;

/// Turns a chunk of the region beneath into one of `window`, and returns the bind that makes it so.
SendRequest bind_over(Window& window, Chunk& chunk, Direction direction) {
  const SendRequest bind =
      window.bind(chunk.key, chunk.iova, chunk.length, rights_for(ModeRole::remote, direction));
  chunk.key = bind.key;
  return bind;
}

/// Windows from a pool that is allocated once.
class PooledWindowsMode : public Mode {
 public:
  PooledWindowsMode(const ModeSetup& setup, std::uint64_t count, Unbind unbind)
      : unbind_(unbind),
        max_chunks_(setup.max_chunks),
        beneath_(make_region_beneath(setup)),
        pool_(setup.driver, count, [&] { return Window::allocate(setup.pd); }),
        limit_(setup.driver.probe()),
        slots_(setup.slots) {
    if (pool_.size() < count) limit_.remember();
  }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return beneath_->reach(buffer, std::min({max_chunks, max_chunks_, pool_.size()}));
  }

  bool expose(Exposure& exposure) override {
    if (!beneath_->expose(exposure)) return false;
    if (exposure.chunks.size() > pool_.size()) {
      beneath_->withdraw(exposure, Outcome::aborted);
      exposure.chunks.clear();
      limit_.blame();
      return false;
    }
    Slot& slot = slots_[exposure.slot];
    pool_.take(*exposure.endpoint, static_cast<std::uint32_t>(exposure.chunks.size()), slot.held);
    slot.unbinding = Ticket::none;
    slot.work.clear();
    for (std::size_t i = 0; i < slot.held.size(); ++i)
      slot.work.push_back(bind_over(slot.held[i]->item, exposure.chunks[i], exposure.buffer.direction));
    // The request follows on the same queue, so it cannot overtake them.
    exposure.endpoint->post(slot.work);
    return true;
  }

  void on_reply(Exposure& exposure) override {
    Slot& slot = slots_[exposure.slot];
    slot.unbinding = exposure.endpoint->post_or_queue(unbinds(slot));
  }

  void withdraw(Exposure& exposure, Outcome outcome) override {
    Slot& slot = slots_[exposure.slot];
    Endpoint& endpoint = *exposure.endpoint;
    if (slot.unbinding == Ticket::none) slot.unbinding = endpoint.post(unbinds(slot));
    if (unbind_ == Unbind::waited_for || endpoint.failed()) endpoint.wait(slot.unbinding);
    pool_.give_back(endpoint, slot.unbinding, slot.held);
    beneath_->withdraw(exposure, outcome);
  }

  Mode* for_local_use() override { return beneath_.get(); }
  void drain() override { pool_.drain(); }

 private:
  struct Slot {
    QueuePool<Window>::Held held;
    std::vector<SendRequest> work;
    Ticket unbinding = Ticket::none;
  };

  std::span<const SendRequest> unbinds(Slot& slot) const {
    for (std::size_t i = 0; i < slot.held.size(); ++i) slot.work[i] = slot.held[i]->item.unbind();
    slot.work.back().signalled = unbind_ == Unbind::waited_for;
    return slot.work;
  }

  Unbind unbind_;
  std::uint32_t max_chunks_;
  std::unique_ptr<Mode> beneath_;
  QueuePool<Window> pool_;
  SetupLimit limit_;
  std::vector<Slot> slots_;
};

/// Windows that are allocated for each request. Freeing one unbinds it.
class FreshWindowsMode : public Mode {
 public:
  explicit FreshWindowsMode(const ModeSetup& setup)
      : pd_(setup.pd),
        beneath_(make_region_beneath(setup)),
        max_chunks_(std::min(setup.max_chunks, setup.driver.mpt().available())),
        room_(setup.driver),
        slots_(setup.slots) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return beneath_->reach(buffer, std::min(max_chunks, max_chunks_));
  }

  bool expose(Exposure& exposure) override {
    if (!room_.enter([&] { return allocate(exposure); })) return false;
    Slot& slot = slots_[exposure.slot];
    slot.work.clear();
    for (std::size_t i = 0; i < slot.windows.size(); ++i)
      slot.work.push_back(bind_over(slot.windows[i], exposure.chunks[i], exposure.buffer.direction));
    slot.binding = exposure.endpoint->post(slot.work);
    return true;
  }

  void withdraw(Exposure& exposure, Outcome outcome) override {
    // A reply shows that the binds have executed; without one they may still be on the queue.
    if (outcome == Outcome::aborted) exposure.endpoint->wait(slots_[exposure.slot].binding);
    release(exposure, outcome);
    room_.leave();
  }

  Mode* for_local_use() override { return beneath_.get(); }

 private:
  struct Slot {
    std::vector<Window> windows;
    std::vector<SendRequest> work;
    Ticket binding = Ticket::none;
  };

  Errno allocate(Exposure& exposure) {
    if (!beneath_->expose(exposure)) return Errno::enomem;
    std::vector<Window>& windows = slots_[exposure.slot].windows;
    while (windows.size() < exposure.chunks.size()) {
      Result<Window> window = Window::allocate(pd_);
      if (!window) {
        release(exposure, Outcome::aborted);
        exposure.chunks.clear();
        return window.error();
      }
      windows.push_back(*std::move(window));
    }
    return Errno::ok;
  }

  void release(Exposure& exposure, Outcome outcome) {
    slots_[exposure.slot].windows.clear();
    beneath_->withdraw(exposure, outcome);
  }

  ProtectionDomain& pd_;
  std::unique_ptr<Mode> beneath_;
  std::uint32_t max_chunks_;
  TableRoom room_;
  std::vector<Slot> slots_;
};

}  // namespace

WindowParams read_window_params(ParamReader& p) {
  return {.count = p.count32("mw.count",
                             "Windows of the mw and mw_async modes; 0 for as many as all slots can need",
                             {0, 1U << 17}),
          .allocate_per_io =
              p.flag("mw.allocate_per_io",
                     "Allocate each request's windows by command, and free them instead of unbinding")};
}

std::unique_ptr<Mode> make_region_beneath(const ModeSetup& setup) {
  const bool binds = setup.role == ModeRole::remote;
  const Access rights = binds ? Access::local_write | Access::bind : rights_for(setup.role);
  if (setup.process == nullptr) return with_dma_mapping(setup, make_dma_region(setup, rights));
  // Half of the MPT is left for the windows.
  const std::uint32_t regions = std::max(1U, setup.driver.mpt().available() / 2);
  return std::make_unique<RegistrationCache>(
      setup, CachePolicy{.max_regions = regions, .whole_mappings = true, .rights = rights});
}

std::unique_ptr<Mode> make_windows(const ModeSetup& setup, Unbind unbind) {
  if (setup.role != ModeRole::remote) return make_region_beneath(setup);
  const WindowParams params = read_params(setup.config, read_window_params);
  ModeSetup limited = setup;
  std::uint64_t count = params.count;
  if (setup.process == nullptr) {
    if (count == 0) count = setup.slots * std::min<std::uint64_t>(setup.max_chunks, setup.max_pages());
  } else {
    count = std::min<std::uint64_t>(count != 0 ? count : setup.slots + most_user_windows,
                                    std::max(1U, setup.driver.mpt().available() / 2));
    limited.max_chunks = std::min({setup.max_chunks, most_user_windows, static_cast<std::uint32_t>(count)});
  }
  if (params.allocate_per_io) return std::make_unique<FreshWindowsMode>(limited);
  return std::make_unique<PooledWindowsMode>(limited, count, unbind);
}

}  // namespace hcasim
