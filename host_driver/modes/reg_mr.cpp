#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/table_room.hpp"
#include "host_driver/modes/parts/user_buffers.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {
namespace {

class RegMrMode : public Mode {
 public:
  explicit RegMrMode(const ModeSetup& setup)
      : pd_(setup.pd),
        role_(setup.role),
        max_pages_(registrable_pages(setup)),
        room_(setup.driver),
        regions_(setup.slots) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const override {
    return reach_of_pages(buffer, max_pages_);
  }

  bool expose(Exposure& exposure) override {
    const Buffer& buffer = exposure.buffer;
    return room_.enter([&] {
      Result<MemoryRegion> region =
          reg_mr(pd_, buffer.address, buffer.length, rights_for(role_, buffer.direction));
      if (!region) return region.error();
      exposure.chunks.push_back(chunk_of(region->key(), buffer));
      regions_[exposure.slot] = *std::move(region);
      return Errno::ok;
    });
  }

  void withdraw(Exposure& exposure, Outcome /*outcome*/) override {
    regions_[exposure.slot].deregister();
    room_.leave();
  }

 private:
  ProtectionDomain& pd_;
  ModeRole role_;
  std::uint64_t max_pages_;
  TableRoom room_;
  std::vector<MemoryRegion> regions_;
};

}  // namespace

ModeInfo reg_mr_mode() {
  return {.name = "reg_mr",
          .summary = "Pins, registers and deregisters each request's buffer by its virtual address",
          .not_in_kernel = needs_a_process,
          .create = [](const ModeSetup& setup) -> std::unique_ptr<Mode> {
            return std::make_unique<RegMrMode>(setup);
          }};
}

}  // namespace hcasim
