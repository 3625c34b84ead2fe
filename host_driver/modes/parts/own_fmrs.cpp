#include "host_driver/modes/parts/own_fmrs.hpp"

#include <boost/circular_buffer.hpp>

#include "base/params/reader.hpp"
#include "host_driver/modes/parts/fallback.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/table_room.hpp"

namespace hcasim {
namespace {

class OwnFmrsMode : public Mode {
 public:
  OwnFmrsMode(const ModeSetup& setup, std::vector<Fmr> fmrs, std::uint32_t max_pages, FmrTeardown teardown)
      : probe_(setup.driver.probe()),
        max_pages_(max_pages),
        teardown_(teardown),
        fmrs_(std::move(fmrs)),
        free_(fmrs_.size()),
        free_count_(setup.driver.platform(), fmrs_.size()),
        held_(setup.slots) {
    for (Fmr& fmr : fmrs_) free_.push_back(&fmr);
  }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return reach_of_runs(buffer, std::min<std::uint64_t>(max_chunks, fmrs_.size()), max_pages_);
  }

  bool expose(Exposure& exposure) override {
    if (free_count_.acquire(count_runs(exposure.buffer, max_pages_), "a free FMR"))
      probe_.count(Counter::resource_waits);
    for (PieceCursor cursor(exposure.buffer); !cursor.done(); free_.pop_front()) {
      Fmr& fmr = *held_[exposure.slot].emplace_back(free_.front());
      const Extent run = cursor.take_pages(max_pages_, pages_);
      invariant(fmr.map(pages_, {pages_.front().value}) == Errno::ok, "a free FMR could not be mapped");
      exposure.chunks.push_back(chunk_of(fmr.key(), run));
    }
    return true;
  }

  void withdraw(Exposure& exposure, Outcome /*outcome*/) override {
    std::vector<Fmr*>& held = held_[exposure.slot];
    teardown_(held);
    for (Fmr* fmr : held) free_.push_back(fmr);
    free_count_.release(held.size());
    held.clear();
  }

 private:
  Probe& probe_;
  std::uint32_t max_pages_;
  FmrTeardown teardown_;
  std::vector<Fmr> fmrs_;
  boost::circular_buffer<Fmr*> free_;
  Semaphore free_count_;
  std::vector<std::vector<Fmr*>> held_;
  std::vector<BusAddress> pages_;
};

}  // namespace

std::uint32_t read_fmr_count(ParamReader& p) {
  return p.count32("fmr.count",
                   "FMRs of the fmr and fmr_hw2sw modes; 0 for one for each slot, plus enough for a request "
                   "in many chunks",
                   {0, 1U << 17});
}

std::uint32_t pages_per_fmr(const ModeSetup& setup) {
  return pages_per_key(setup.driver, setup.max_pages(),
                       setup.driver.device().chip.has_icm() ? Fmr::memfree_max_pages : setup.max_pages());
}

std::unique_ptr<Mode> make_own_fmrs(const ModeSetup& setup, FmrTeardown teardown) {
  const std::uint32_t asked = read_params(setup.config, read_fmr_count);
  const FmrAttributes attributes{
      .max_pages = pages_per_fmr(setup), .max_maps = 1, .rights = rights_for(setup.role)};
  const std::uint64_t wanted = asked != 0 ? asked : keys_for_all_slots(setup);
  std::vector<Fmr> fmrs;
  while (fmrs.size() < wanted) {
    Result<Fmr> fmr = Fmr::allocate(setup.pd, attributes);
    if (!fmr) break;
    fmrs.push_back(*std::move(fmr));
  }
  if (fmrs.empty()) return make_fallback(setup);
  return with_page_lists(
      setup, std::make_unique<OwnFmrsMode>(setup, std::move(fmrs), attributes.max_pages, teardown));
}

}  // namespace hcasim
