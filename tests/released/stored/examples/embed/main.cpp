// Two adapters inside a TLM-2.0 platform that is not hcasim's. One writes into scattered pages of the other,
// which then revokes the key.

#include <iostream>

#include "bare_driver.hpp"
#include "model/fabric/link.hpp"
#include "testbench/configure.hpp"

namespace example {
namespace {

class Platform : public sc_core::sc_module {
 public:
  bool passed = false;

  Platform(const sc_core::sc_module_name& name, const Config& config)
      : sc_module(name),
        left_("left", read_params(config, read_adapter_params)),
        right_("right", read_params(config, read_adapter_params)),
        cable_("cable", read_params(config, read_link_params), left_.probe, right_.probe) {
    cable_.connect(left_.adapter, right_.adapter);
    sc_core::sc_spawn([this] { run(); });
  }

 private:
  static bool expect(const char* what, bool holds) {
    std::cout << sc_core::sc_time_stamp().to_seconds() * 1e6 << " us: " << what
              << (holds ? "\n" : ": FAILED\n");
    return holds;
  }

  void run() {
    BareDriver sender(left_);
    BareDriver receiver(right_);
    const Key source = sender.register_pages({0x10000, 0x11000});
    const Key target = receiver.register_pages({0x50000, 0x30000});
    const auto holds = [&](std::uint64_t page, std::byte value) {
      return std::count(&right_.ram[page], &right_.ram[page + page_size], value) == page_size;
    };

    std::fill_n(&left_.ram[0x10000], page_size, std::byte{1});
    std::fill_n(&left_.ram[0x11000], page_size, std::byte{2});
    if (!expect("an RDMA write completes",
                sender.rdma_write(source, target, 2 * page_size) == Syndrome::none))
      return;
    if (!expect("its bytes are in the region's two pages",
                holds(0x50000, std::byte{1}) && holds(0x30000, std::byte{2})))
      return;

    receiver.deregister(target);
    std::fill_n(&left_.ram[0x10000], page_size, std::byte{3});
    passed = expect("after HW2SW_MPT the same write is refused",
                    sender.rdma_write(source, target, 2 * page_size) == Syndrome::remote_access) &&
             expect("and memory is untouched", holds(0x50000, std::byte{1}));
  }

  Board left_;
  Board right_;
  Link cable_;
};

}  // namespace
}  // namespace example

int sc_main(int /*argc*/, char** /*argv*/) {
  example::Platform platform("platform", hcasim::load_config({.adapter = "tavor"}));
  sc_core::sc_start(1, sc_core::SC_SEC);
  std::cout << (platform.passed ? "passed\n" : "FAILED\n");
  return platform.passed ? 0 : 1;
}
