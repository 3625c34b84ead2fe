#include "host_driver/modes/parts/fallback.hpp"

#include "host_driver/driver.hpp"
#include "host_driver/modes/parts/physical_regions.hpp"

namespace hcasim {
namespace {

class FallbackMode : public Mode {
 public:
  explicit FallbackMode(const ModeSetup& setup)
      : probe_(setup.driver.probe()),
        regions_(make_physical_regions(setup, setup.driver.params().mtt_path)) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return regions_->reach(buffer, max_chunks);
  }
  bool expose(Exposure& exposure) override {
    probe_.count(Counter::fallbacks);
    return regions_->expose(exposure);
  }
  void withdraw(Exposure& exposure, Outcome outcome) override { regions_->withdraw(exposure, outcome); }

 private:
  Probe& probe_;
  std::unique_ptr<Mode> regions_;
};

}  // namespace

std::unique_ptr<Mode> make_fallback(const ModeSetup& setup) { return std::make_unique<FallbackMode>(setup); }

}  // namespace hcasim
