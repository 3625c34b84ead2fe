#include "base/params/reader.hpp"
#include "host_driver/modes/parts/fallback.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/queue_pool.hpp"
#include "host_driver/modes/parts/table_room.hpp"
#include "host_driver/verbs/fast_region.hpp"

namespace hcasim {
namespace {

struct FrwrParams {
  std::uint32_t count = 0;
  bool remote_invalidate = false;
  bool wait_invalidate = false;
  bool read_invalidates = false;
};

FrwrParams read_frwr_params(ParamReader& p) {
  return {.count = p.count32(
              "frwr.count",
              "Fast-register regions; 0 for one for each slot, plus enough for a request in many chunks",
              {0, 1U << 17}),
          .remote_invalidate =
              p.flag("frwr.remote_invalidate", "The server's reply invalidates the request's first key"),
          .wait_invalidate =
              p.flag("frwr.wait_invalidate", "A request ends only when its local invalidate has completed"),
          .read_invalidates = p.flag("frwr.read_invalidates",
                                     "On iWARP, the server's RDMA read invalidates the key of its sink")};
}

class FrwrMode : public Mode {
 public:
  FrwrMode(const ModeSetup& setup, const FrwrParams& params)
      : params_(params),
        role_(setup.role),
        max_pages_(pages_per_key(setup.driver, setup.max_pages(), FastRegisterSegment::max_pages)),
        pool_(setup.driver, params.count != 0 ? params.count : keys_for_all_slots(setup),
              [&] { return FastRegion::allocate(setup.pd, max_pages_); }),
        slots_(setup.slots) {}

  bool has_regions() const { return pool_.size() > 0; }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return reach_of_runs(buffer, std::min(max_chunks, pool_.size()), max_pages_);
  }

  bool expose(Exposure& exposure) override {
    Slot& slot = slots_[exposure.slot];
    pool_.take(*exposure.endpoint, count_runs(exposure.buffer, max_pages_), slot.held);
    slot.work.clear();
    PieceCursor cursor(exposure.buffer);
    for (auto* entry : slot.held) {
      const Extent run = cursor.take_pages(max_pages_, pages_);
      slot.work.push_back(*entry->item.fast_register(pages_, {run.address.value}, run.length,
                                                     rights_for(role_, exposure.buffer.direction)));
      exposure.chunks.push_back(chunk_of(entry->item.key(), run));
    }
    post_work(exposure);
    exposure.wants_remote_invalidate = transfer_invalidates(exposure.buffer);
    return true;
  }

  void withdraw(Exposure& exposure, Outcome outcome) override {
    Slot& slot = slots_[exposure.slot];
    const bool first_is_dead = exposure.wants_remote_invalidate && exposure.invalidated;
    slot.work.clear();
    for (auto* entry : std::span(slot.held).subspan(first_is_dead ? 1 : 0))
      slot.work.push_back(entry->item.invalidate());
    const Ticket ending = post_work(exposure);
    // After an abort the adapter may not have read the page lists yet, so they cannot be used again.
    if (params_.wait_invalidate || outcome == Outcome::aborted) exposure.endpoint->wait(ending);
    pool_.give_back(*exposure.endpoint, ending, slot.held);
  }

  void drain() override { pool_.drain(); }

 private:
  struct Slot {
    QueuePool<FastRegion>::Held held;
    std::vector<SendRequest> work;
  };

  /// Whether the first key is ended by the reply or by the RDMA read, and needs no WQE for that.
  bool transfer_invalidates(const Buffer& buffer) const {
    if (role_ == ModeRole::remote) return params_.remote_invalidate;
    return role_ == ModeRole::local_with_open_sinks && buffer.direction == Direction::read &&
           params_.read_invalidates;
  }

  Ticket post_work(const Exposure& exposure) {
    std::vector<SendRequest>& work = slots_[exposure.slot].work;
    if (work.empty()) return Ticket::none;
    work.back().signalled = true;
    return exposure.endpoint->post(work);
  }

  FrwrParams params_;
  ModeRole role_;
  std::uint32_t max_pages_;
  QueuePool<FastRegion> pool_;
  std::vector<Slot> slots_;
  std::vector<BusAddress> pages_;
};

std::unique_ptr<Mode> make_frwr(const ModeSetup& setup) {
  auto mode = std::make_unique<FrwrMode>(setup, read_params(setup.config, read_frwr_params));
  return mode->has_regions() ? with_page_lists(setup, std::move(mode)) : make_fallback(setup);
}

}  // namespace

ModeInfo frwr_mode() {
  return {
      .name = "frwr",
      .summary =
          "Verbs 1.2: a fast-register WQE before each request and an invalidate after it, with no command",
      .not_in_user_space = needs_physical_addresses,
      .what_if = {"adapter.fast_register=true"},
      .wqes_per_chunk = 2,
      .read_params = [](ParamReader& p) { read_frwr_params(p); },
      .create = make_frwr};
}

}  // namespace hcasim
