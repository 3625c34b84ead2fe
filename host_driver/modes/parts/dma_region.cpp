#include "host_driver/modes/parts/dma_region.hpp"

#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/setup_limit.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {
namespace {

class DmaRegionMode : public Mode {
 public:
  DmaRegionMode(const ModeSetup& setup, Access rights) : limit_(setup.driver.probe()) {
    if (rights == Access::local_write) {
      key_ = setup.pd.local_key();
    } else if (Result<MemoryRegion> region = get_dma_mr(setup.pd, rights)) {
      region_ = *std::move(region);
      key_ = region_.key();
    } else {
      limit_.remember();
    }
  }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return reach_of_runs(buffer, max_chunks, PieceCursor::contiguous);
  }
  bool expose(Exposure& exposure) override {
    if (!key_) {
      limit_.blame();
      return false;
    }
    name_physically(exposure, *key_);
    return true;
  }
  void withdraw(Exposure& /*exposure*/, Outcome /*outcome*/) override {}

 private:
  SetupLimit limit_;
  MemoryRegion region_;
  std::optional<Key> key_;
};

}  // namespace

std::unique_ptr<Mode> make_dma_region(const ModeSetup& setup, Access rights) {
  return std::make_unique<DmaRegionMode>(setup, rights);
}

}  // namespace hcasim
