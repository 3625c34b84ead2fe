// Random sequences of verbs, against a model that knows only which keys must work and which must not.

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <map>
#include <sstream>

#include "base/text.hpp"
#include "host_driver/verbs/fast_region.hpp"
#include "host_driver/verbs/fmr_pool.hpp"
#include "host_driver/verbs/window.hpp"
#include "tests/host_driver/bench.hpp"

namespace hcasim::test {
namespace {

/// Each step names a verb and one of a few places for each kind of object.
using Steps = std::vector<unsigned>;

class VerbWalk {
 public:
  static constexpr unsigned verbs = 12;
  static constexpr unsigned places = 2;

  explicit VerbWalk(Bench& bench)
      : bench_(bench),
        all_memory_(*get_dma_mr(bench.pd(), Access::local_write | Access::bind)),
        pool_(*FmrPool::create(
            bench.pd(),
            {.size = 2, .max_pages = 1, .watermark = 2, .rights = read_and_write, .max_remaps = 2})) {}

  void take(unsigned step) {
    Place& place = places_[step / verbs];
    const BusAddress page = bench_.page(keys_.size());
    switch (step % verbs) {
      case 0:
        return register_region(place, page);
      case 1:
        return end_region(place);
      case 2:
      case 3:
        return map_fmr(place, page);
      case 4:
        return unmap_fmr(place);
      case 5:
        return bind_window(place, page);
      case 6:
        return end_window(place, step / verbs == 0);
      case 7:
        return toggle_fast_region(place, page);
      case 8:
      case 9:
        return use_pool(page);
      case 10:
        return flush_pool();
      default:
        return probe_keys();
    }
  }

  /// The peer writes with every key that there ever was.
  void probe_keys() {
    for (const Granted& granted : keys_) {
      const Data data = filled(4, ++writes_);
      const bool worked = bench_.peer_write(granted.key, granted.iova, data) == Syndrome::none;
      if (granted.fate == Fate::dead) SIM_CHECK(!worked);
      if (granted.fate == Fate::alive) SIM_CHECK(worked && bench_.load(granted.page, 4) == data);
    }
  }

  /// Destroying the objects ends all their keys.
  void destroy_all() {
    for (Place& place : places_) place = {};
    pool_.reset();
    all_memory_.deregister();
    for (Granted& granted : keys_) granted.fate = Fate::dead;
    probe_keys();
  }

 private:
  enum class Fate : std::uint8_t { alive, lingering, dead };
  struct Granted {
    const void* owner = nullptr;
    Key key;
    VirtualAddress iova;
    BusAddress page;
    Fate fate = Fate::alive;
  };
  struct Place {
    MemoryRegion region;
    std::optional<Fmr> fmr;
    std::optional<Window> window;
    std::optional<FastRegion> fast;
    bool fast_is_valid = false;
  };

  /// The iova is the page's address, which no other grant has, so a key that recurs reaches nothing old.
  void grant(const void* owner, Key key, BusAddress page, Fate fate = Fate::alive) {
    keys_.push_back({owner, key, {page.value}, page, fate});
    // Using it puts it in the adapter's caches, where a missed flush would leave it.
    SIM_CHECK(bench_.peer_can_write(key, {page.value}));
  }
  void doom(const void* owner, Fate fate) {
    for (Granted& granted : keys_) {
      if (granted.owner == owner) granted.fate = std::max(granted.fate, fate);
    }
  }

  void register_region(Place& place, BusAddress page) {
    end_region(place);
    place.region =
        *reg_phys_mr(bench_.pd(), std::array{Extent{page, page_size}}, {page.value}, read_and_write);
    grant(&place.region, place.region.key(), page);
  }
  void end_region(Place& place) {
    place.region = {};
    doom(&place.region, Fate::dead);
  }

  void map_fmr(Place& place, BusAddress page) {
    if (!place.fmr)
      place.fmr = *Fmr::allocate(bench_.pd(), {.max_pages = 1, .max_maps = 3, .rights = read_and_write});
    if (place.fmr->worn_out()) {
      place.fmr->reinstall();
      doom(&place.fmr, Fate::dead);
    }
    place.fmr->map({&page, 1}, {page.value});
    doom(&place.fmr, Fate::lingering);
    grant(&place.fmr, place.fmr->key(), page);
  }
  void unmap_fmr(Place& place) {
    if (place.fmr) place.fmr->unmap();
    doom(&place.fmr, Fate::dead);
  }

  void bind_window(Place& place, BusAddress page) {
    if (!place.window) place.window = *Window::allocate(bench_.pd());
    bench_.execute(place.window->bind(all_memory_.key(), {page.value}, 4, Access::remote_write));
    doom(&place.window, Fate::dead);
    grant(&place.window, place.window->key(), page);
  }
  void end_window(Place& place, bool by_unbind) {
    if (place.window && by_unbind) bench_.execute(place.window->unbind());
    if (!by_unbind) place.window.reset();
    doom(&place.window, Fate::dead);
  }

  void toggle_fast_region(Place& place, BusAddress page) {
    if (!place.fast) place.fast = *FastRegion::allocate(bench_.pd(), 1);
    place.fast_is_valid = !place.fast_is_valid;
    bench_.execute(place.fast_is_valid
                       ? *place.fast->fast_register({&page, 1}, {page.value}, 4, read_and_write)
                       : place.fast->invalidate());
    doom(&place.fast, Fate::dead);
    if (place.fast_is_valid) grant(&place.fast, place.fast->key(), page);
  }

  void use_pool(BusAddress page) {
    Result<PooledFmr*> fmr = pool_->map({&page, 1}, {page.value});
    if (!fmr) return;
    grant(&pool_, (*fmr)->key(), page, Fate::lingering);
    pool_->release(**fmr);
  }
  void flush_pool() {
    pool_->flush();
    doom(&pool_, Fate::dead);
  }

  Bench& bench_;
  MemoryRegion all_memory_;
  std::unique_ptr<FmrPool> pool_;
  std::array<Place, places> places_;
  std::vector<Granted> keys_;
  unsigned writes_ = 0;
};

void walk_verbs(Bench& bench, const Steps& steps) {
  const Allocations before = bench.driver().allocations();
  VerbWalk walk(bench);
  for (const unsigned step : steps) walk.take(step);
  walk.probe_keys();
  walk.destroy_all();
  SIM_CHECK(bench.driver().allocations() == before);
}

/// Maps, writes, pins and unmaps a few pages, against a list of the value that each should hold.
void walk_memory(Bench& bench, const Steps& steps) {
  constexpr std::uint64_t pages = 4;
  AddressSpace& process = bench.process();
  const Allocations before = bench.driver().allocations();
  std::map<std::uint64_t, std::shared_ptr<unsigned>> values;
  std::map<std::uint64_t, std::pair<MemoryRegion, std::shared_ptr<unsigned>>> regions;
  unsigned writes = 0;
  for (const unsigned step : steps) {
    const std::uint64_t page = step % pages;
    const VirtualAddress address{gib + page * page_size};
    const bool mapped = values.contains(page);
    const unsigned action = step / pages;
    if (action == 0) {
      SIM_CHECK(process.map(page_size, address));
      values[page] = std::make_shared<unsigned>(0);
    } else if (action == 1) {
      process.unmap(address, page_size);
      values.erase(page);
    } else if (action == 2) {
      process.discard(address, page_size);
      if (mapped) values[page] = std::make_shared<unsigned>(0);
    } else if (action == 3) {
      Result<MemoryRegion> region = reg_mr(bench.pd(), address, 4, read_and_write);
      SIM_EQUAL(region.error(), mapped ? Errno::ok : Errno::efault);
      if (region) regions[page] = {*std::move(region), values[page]};
    } else {
      SIM_EQUAL(process.write(address, filled(4, ++writes)), mapped ? Errno::ok : Errno::efault);
      if (mapped) *values[page] = writes;
    }
    for (const auto& [number, held] : regions)
      SIM_CHECK(bench.peer_read(held.first.key(), held.first.start(), 4) == filled(4, *held.second));
  }
  regions.clear();
  process.unmap({gib}, pages * page_size);
  SIM_CHECK(bench.driver().allocations() == before);
  SIM_CHECK(process.locked_bytes() == 0 && bench.driver().frames().process_frames() == 0);
}

/// Empty if the property held; else the shortest steps found that break it.
std::string counterexample(const BenchOptions& options, void (*walk)(Bench&, const Steps&),
                           bool shrink = true) {
  const auto property = [&] {
    const auto step =
        rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0U, VerbWalk::verbs * VerbWalk::places));
    const Steps steps = *rc::gen::container<Steps>(step);
    const Names failures = failures_on_bench(options, [&](Bench& bench) { walk(bench, steps); });
    if (!failures.empty()) RC_FAIL(join(failures, "\n"));
  };
  rc::detail::TestListenerAdapter silent;
  const rc::detail::TestParams params{
      .seed = 2006, .maxSuccess = 30, .maxSize = 60, .disableShrinking = !shrink};
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params, silent);
  if (result.is<rc::detail::SuccessResult>()) return {};
  std::ostringstream text;
  rc::detail::printResultMessage(result, text);
  return text.str();
}

}  // namespace

TEST_CASE("no sequence of verbs leaves a key working after its end, or leaks an index or a segment") {
  const std::string adapter = GENERATE(from_range(all_adapters));
  CHECK_THAT(counterexample({adapter, {"adapter.fast_register=true"}}, walk_verbs),
             Catch::Matchers::Equals(""));
}

TEST_CASE("random verbs find a driver whose flush is broken") {
  const std::string bug = GENERATE("bug.skip_sync_tpt=true", "bug.flush_skips_used=true");
  CHECK_THAT(counterexample({"tavor", {"adapter.fast_register=true", bug}}, walk_verbs, false),
             ContainsSubstring("!worked"));
}

TEST_CASE("a region keeps the frames that it pinned whatever the process does, and no pin leaks") {
  CHECK_THAT(counterexample({.user_space = true}, walk_memory), Catch::Matchers::Equals(""));
}

}  // namespace hcasim::test
