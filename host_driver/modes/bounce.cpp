#include <algorithm>

#include "base/params/reader.hpp"
#include "host_driver/modes/table.hpp"
#include "host_driver/os/address_space.hpp"

namespace hcasim {
namespace {

std::uint64_t read_bounce_size(ParamReader& p) {
  return p.size("bounce.buffer_size",
                "Payload that one registered message buffer holds; a larger I/O becomes several requests",
                {1, 16 * mib});
}

/// It names no chunks, so the protocol copies the data through its message buffers.
class BounceMode : public Mode {
 public:
  explicit BounceMode(const ModeSetup& setup)
      : process_(setup.process), buffer_size_(read_params(setup.config, read_bounce_size)) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const override {
    return std::min(buffer.length, buffer_size_);
  }
  bool expose(Exposure& /*exposure*/) override { return true; }
  void withdraw(Exposure& exposure, Outcome outcome) override {
    // The copy out of the message takes the buffer's page faults.
    const Buffer& buffer = exposure.buffer;
    if (process_ != nullptr && buffer.direction == Direction::read && outcome == Outcome::replied)
      process_->touch(buffer.address, buffer.length);
  }

 private:
  AddressSpace* process_;
  std::uint64_t buffer_size_;
};

}  // namespace

ModeInfo bounce_mode() {
  return {.name = "bounce",
          .summary = "Copies the data through message buffers that are registered once; the peer gets no key",
          .uses_message_buffers = true,
          .read_params = [](ParamReader& p) { read_bounce_size(p); },
          .create = [](const ModeSetup& setup) -> std::unique_ptr<Mode> {
            return std::make_unique<BounceMode>(setup);
          }};
}

}  // namespace hcasim
