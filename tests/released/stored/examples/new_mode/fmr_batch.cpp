// A new registration mode, compared with the built-in ones. `fmr` pays one SYNC_TPT for each request;
// `fmr_batch` lets a few requests share one, and leaves their buffers exposed until then.

#include <algorithm>
#include <iostream>

#include "base/params/reader.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/table.hpp"
#include "host_driver/verbs/fmr.hpp"
#include "report/comparison_text.hpp"

namespace {

using namespace hcasim;

std::uint32_t read_batch_size(ParamReader& p) {
  return p.count32("fmr_batch.size", "Requests of one slot that share a SYNC_TPT", {1, 64});
}

/// Each slot has FMRs of its own, and only one thread uses a slot at a time, so nothing needs a lock.
class FmrBatchMode : public Mode {
 public:
  explicit FmrBatchMode(const ModeSetup& setup)
      : max_pages_(
            static_cast<std::uint32_t>(std::min<std::uint64_t>(setup.max_pages(), Fmr::memfree_max_pages))),
        slots_(setup.slots) {
    const std::uint32_t batch_size = read_params(setup.config, read_batch_size);
    for (Slot& slot : slots_) {
      while (slot.fmrs.size() < batch_size) {
        Result<Fmr> fmr = Fmr::allocate(
            setup.pd, {.max_pages = max_pages_, .max_maps = 1, .rights = rights_for(setup.role)});
        if (!fmr) throw InputError({"fmr_batch.size"}, "the adapter has too few FMRs");
        slot.fmrs.push_back(*std::move(fmr));
      }
    }
  }

  /// One key for each request; the protocol splits a buffer that needs more.
  std::uint64_t reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const override {
    return reach_of_runs(buffer, 1, max_pages_);
  }

  bool expose(Exposure& exposure) override {
    Slot& slot = slots_[exposure.slot];
    Fmr& fmr = slot.fmrs[slot.mapped.size()];
    const Extent run = PieceCursor(exposure.buffer).take_pages(max_pages_, slot.pages);
    if (fmr.map(slot.pages, {slot.pages.front().value}) != Errno::ok) return false;
    slot.mapped.push_back(&fmr);
    exposure.chunks.push_back(chunk_of(fmr.key(), run));
    return true;
  }

  /// After an abort the peer may still use the key, so it must die at once.
  void withdraw(Exposure& exposure, Outcome outcome) override {
    Slot& slot = slots_[exposure.slot];
    if (outcome == Outcome::replied && slot.mapped.size() < slot.fmrs.size()) return;
    invariant(Fmr::unmap(slot.mapped) == Errno::ok, "SYNC_TPT failed");
    slot.mapped.clear();
  }

 private:
  struct Slot {
    std::vector<Fmr> fmrs;
    std::vector<Fmr*> mapped;
    std::vector<BusAddress> pages;
  };

  std::uint32_t max_pages_;
  std::vector<Slot> slots_;
};

bool compare_with_built_in_modes() {
  // A parameter has no default. Its value comes from a config file or, as here, from an override.
  Comparison comparison = plan_comparison({.overrides = {{"fmr_batch.size=8"},
                                                         {"workload.size=8KiB"},
                                                         {"workload.depth=4"},
                                                         {"workload.ios=800"}},
                                           .verify = true});
  comparison.results = run_jobs(comparison.jobs, available_cores());
  std::cout << comparison_text(comparison, judge(comparison)) << '\n';

  const auto result_of = [&](std::string_view mode) -> const RunResult& {
    return *std::find_if(comparison.results.begin(), comparison.results.end(),
                         [&](const RunResult& result) { return result.mode == mode; });
  };
  const RunResult& ours = result_of("fmr_batch");
  const std::uint64_t syncs = ours.command_count("SYNC_TPT");
  bool passed = true;
  const auto expect = [&](const char* what, bool holds) {
    std::cout << (holds ? "ok: " : "FAILED: ") << what << '\n';
    passed = passed && holds;
  };
  expect("every byte arrives", ours.failed_ios == 0 && ours.verify && ours.verify->checked_bytes > 0 &&
                                   !moved_wrong_bytes(comparison));
  // Each of the four slots in use may end in the middle of a batch.
  expect("eight requests share a SYNC_TPT", syncs <= 800 / 8 && syncs > 800 / 8 - 4);
  expect("it is faster than fmr", ours.throughput_mb_s > result_of("fmr").throughput_mb_s);
  expect("the audit sees its keys linger", ours.safety.linger_us_max > 0);
  return passed;
}

}  // namespace

int main() {
  register_mode({.name = "fmr_batch",
                 .summary = "Maps an FMR for each request, and unmaps several with one SYNC_TPT",
                 .not_in_user_space = needs_fmrs,
                 .read_params = [](ParamReader& p) { read_batch_size(p); },
                 .create =
                     [](const ModeSetup& setup) {
                       return with_page_lists(setup, std::make_unique<FmrBatchMode>(setup));
                     }});
  try {
    return compare_with_built_in_modes() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
