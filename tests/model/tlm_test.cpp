// The adapter as another platform sees it.

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <optional>
#include <utility>

#include "examples/embed/bare_driver.hpp"
#include "model/fabric/link.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {
namespace {

using RawBytes = std::vector<unsigned char>;

struct BarRequest {
  tlm::tlm_command command = tlm::TLM_READ_COMMAND;
  std::uint64_t address = 0;
  RawBytes data;
  RawBytes enables;
  unsigned width = 0;  ///< 0 for all of the data.
};

struct NoPool final : tlm::tlm_mm_interface {
  void free(tlm::tlm_generic_payload* /*payload*/) override {}
};

/// A Tavor, a processor's port, and a memory that takes 5 us and notes what it is asked.
class ForeignPlatform : public sc_core::sc_module {
 public:
  static constexpr Time memory_time = Time::from_us(5);
  RawBytes ram = RawBytes(64 * kib);
  unsigned transfers = 0;
  unsigned with_stale_dmi_hint = 0;
  unsigned from_methods = 0;
  bool memory_is_waiting = false;

  ForeignPlatform(const sc_core::sc_module_name& name, DmaRules rules)
      : sc_module(name),
        rules_(rules),
        adapter_("adapter", read_params(config_, read_adapter_params), probe_, rules),
        peer_("peer", read_params(config_, read_adapter_params)),
        cable_("cable", read_params(config_, read_link_params), probe_, peer_.probe) {
    processor_.bind(adapter_.bars);
    processor_.register_nb_transport_bw(this, &ForeignPlatform::take_response);
    adapter_.dma.bind(memory_);
    adapter_.interrupt(interrupt_);
    memory_.register_b_transport(this, &ForeignPlatform::serve);
    cable_.connect(adapter_, peer_.adapter);
  }

  tlm::tlm_response_status blocking(BarRequest& request) {
    tlm::tlm_generic_payload payload;
    fill(payload, request);
    sc_core::sc_time delay;
    processor_->b_transport(payload, delay);
    return payload.get_response_status();
  }

  tlm::tlm_response_status non_blocking(BarRequest& request) {
    NoPool pool;
    tlm::tlm_generic_payload payload(&pool);
    payload.acquire();
    fill(payload, request);
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay;
    if (processor_->nb_transport_fw(payload, phase, delay) != tlm::TLM_COMPLETED) wait(response_);
    return payload.get_response_status();
  }

  tlm::tlm_response_status write(std::uint64_t address, RawBytes data, RawBytes enables = {},
                                 unsigned width = 0) {
    BarRequest request{tlm::TLM_WRITE_COMMAND, address, std::move(data), std::move(enables), width};
    return blocking(request);
  }

  /// Bytes that the read leaves alone are 0xEE.
  RawBytes read(std::uint64_t address, std::size_t length, RawBytes enables = {}, unsigned width = 0) {
    BarRequest request{tlm::TLM_READ_COMMAND, address, RawBytes(length, 0xEE), std::move(enables), width};
    SIM_CHECK(blocking(request) == tlm::TLM_OK_RESPONSE);
    return request.data;
  }

  void start_command(Opcode opcode) {
    const auto hcr = encode(Hcr{.out_param = 0x1000, .token = polled_token, .go = true, .opcode = opcode});
    const auto* bytes = reinterpret_cast<const unsigned char*>(hcr.data());
    write(Adapter::address_of(Bar::control, reg::hcr), {bytes, bytes + hcr.size()});
  }

  /// It polls the one byte that has the go bit.
  void await_command() {
    while ((read(Adapter::address_of(Bar::control, reg::hcr_control) + 1, 1).at(0) & 0x80) != 0)
      wait(100, sc_core::SC_NS);
  }

 private:
  static void fill(tlm::tlm_generic_payload& payload, BarRequest& request) {
    prepare(payload, request.command, request.address, reinterpret_cast<std::byte*>(request.data.data()),
            request.data.size());
    if (request.width != 0) payload.set_streaming_width(request.width);
    payload.set_byte_enable_ptr(request.enables.empty() ? nullptr : request.enables.data());
    payload.set_byte_enable_length(static_cast<unsigned>(request.enables.size()));
  }

  tlm::tlm_sync_enum take_response(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& phase,
                                   sc_core::sc_time& delay) {
    if (phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
    response_.notify(delay + sc_core::sc_time(1, sc_core::SC_NS));
    return tlm::TLM_COMPLETED;
  }

  void serve(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    ++transfers;
    if (payload.is_dmi_allowed()) ++with_stale_dmi_hint;
    if (sc_core::sc_get_current_process_handle().proc_kind() == sc_core::SC_METHOD_PROC_) ++from_methods;
    delay += to_sc(memory_time);
    if (rules_ == DmaRules::base_protocol) {
      memory_is_waiting = true;
      wait(std::exchange(delay, sc_core::SC_ZERO_TIME));
      memory_is_waiting = false;
    }
    if (payload.is_write())
      std::copy_n(payload.get_data_ptr(), payload.get_data_length(), &ram.at(payload.get_address()));
    payload.set_dmi_allowed(true);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  DmaRules rules_;
  Config config_ = config_of("tavor");
  Probe probe_;
  Adapter adapter_;
  example::Board peer_;
  Link cable_;
  tlm_utils::simple_initiator_socket<ForeignPlatform> processor_{"processor"};
  tlm_utils::simple_target_socket<ForeignPlatform> memory_{"memory"};
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
  sc_core::sc_event response_;
};

/// Runs `software` in a SystemC thread, and checks that it ends.
void run_in_systemc_thread(const std::function<void()>& software) {
  bool ended = false;
  sc_core::sc_spawn_options options;
  options.set_stack_size(static_cast<int>(mib));
  const auto thread = [&] {
    software();
    ended = true;
  };
  sc_core::sc_spawn(thread, "software", &options);
  sc_core::sc_start(1, sc_core::SC_SEC);
  SIM_CHECK(ended);
}

void on_foreign_platform(DmaRules rules, const std::function<void(ForeignPlatform&)>& software) {
  in_child([&] {
    ForeignPlatform platform("platform", rules);
    run_in_systemc_thread([&] { software(platform); });
  });
}

constexpr std::uint64_t hcr_address = Adapter::address_of(Bar::control, reg::hcr);
constexpr unsigned char on = TLM_BYTE_ENABLED;
constexpr unsigned char off = TLM_BYTE_DISABLED;

}  // namespace

TEST_CASE("a BAR gives any bytes that are asked for, and takes only those that are enabled") {
  on_foreign_platform(
      GENERATE(DmaRules::never_waits, DmaRules::base_protocol), [](ForeignPlatform& platform) {
        platform.write(hcr_address, {1, 2, 3, 4, 5, 6, 7, 8});
        SIM_EQUAL(platform.read(hcr_address + 2, 1), RawBytes{3});
        SIM_EQUAL(platform.read(hcr_address + 3, 2), RawBytes{4, 5});
        SIM_EQUAL(platform.read(hcr_address, 4, {on, off}), RawBytes{1, 0xEE, 3, 0xEE});
        SIM_EQUAL(platform.read(hcr_address, 6, {}, 2), RawBytes{1, 2, 1, 2, 1, 2});

        SIM_CHECK(platform.write(hcr_address, RawBytes(8, 9), {off, off, off, off, on, on, on, on}) ==
                  tlm::TLM_OK_RESPONSE);
        SIM_EQUAL(platform.read(hcr_address, 8), RawBytes{1, 2, 3, 4, 9, 9, 9, 9});
        SIM_CHECK(platform.write(hcr_address, {0, 0, 0, 1, 0, 0, 0, 2}, {}, 4) == tlm::TLM_OK_RESPONSE);
        SIM_EQUAL(platform.read(hcr_address, 8), RawBytes{0, 0, 0, 2, 9, 9, 9, 9});
      });
}

TEST_CASE("a write of part of a register or doorbell is refused, and changes nothing") {
  on_foreign_platform(DmaRules::never_waits, [](ForeignPlatform& platform) {
    SIM_CHECK(platform.write(hcr_address, {7}) == tlm::TLM_BURST_ERROR_RESPONSE);
    SIM_CHECK(platform.write(hcr_address, RawBytes(8, 7), {on, on, on, on, on, off}) ==
              tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    SIM_CHECK(platform.write(Adapter::address_of(Bar::uar, 0x10), RawBytes(4, 7)) ==
              tlm::TLM_BURST_ERROR_RESPONSE);
    SIM_CHECK(platform.write(3 * Adapter::bar_spacing, RawBytes(4, 7)) == tlm::TLM_ADDRESS_ERROR_RESPONSE);
    SIM_EQUAL(platform.read(hcr_address, 8), RawBytes(8, 0));
  });
}

TEST_CASE("the BARs answer non-blocking transport") {
  on_foreign_platform(GENERATE(DmaRules::never_waits, DmaRules::base_protocol),
                      [](ForeignPlatform& platform) {
                        BarRequest write{tlm::TLM_WRITE_COMMAND, hcr_address, {1, 2, 3, 4}};
                        BarRequest read{tlm::TLM_READ_COMMAND, hcr_address, RawBytes(4)};
                        SIM_CHECK(platform.non_blocking(write) == tlm::TLM_OK_RESPONSE);
                        SIM_CHECK(platform.non_blocking(read) == tlm::TLM_OK_RESPONSE);
                        SIM_EQUAL(read.data, write.data);
                      });
}

TEST_CASE("under the base protocol a DMA comes from a thread, and the BARs answer while its memory waits") {
  on_foreign_platform(DmaRules::base_protocol, [](ForeignPlatform& platform) {
    platform.start_command(Opcode::SYS_EN);
    platform.await_command();
    platform.start_command(Opcode::QUERY_FW);
    platform.await_command();
    platform.start_command(Opcode::QUERY_DDR);
    while (!platform.memory_is_waiting) sc_core::wait(100, sc_core::SC_NS);
    const std::uint64_t table = Adapter::address_of(Bar::ddr, mib);
    platform.write(table, {1, 2, 3, 4}, {on, off});
    SIM_EQUAL(platform.read(table, 4), RawBytes{1, 0, 3, 0});
    SIM_CHECK(platform.memory_is_waiting);
    platform.await_command();
    SIM_EQUAL(platform.read(table, 4), RawBytes{1, 0, 3, 0});
    SIM_EQUAL(platform.transfers, 2U);
    SIM_EQUAL(platform.from_methods, 0U);
    SIM_EQUAL(platform.with_stale_dmi_hint, 0U);
  });
}

TEST_CASE("two adapters write to each other at once through memories that wait for a shared bus") {
  in_child([] {
    const Config config = config_of("tavor");
    example::Board left("left", read_params(config, read_adapter_params));
    example::Board right("right", read_params(config, read_adapter_params));
    Link cable("cable", read_params(config, read_link_params), left.probe, right.probe);
    cable.connect(left.adapter, right.adapter);
    run_in_systemc_thread([&] {
      constexpr std::uint32_t length = 8 * page_size;
      constexpr std::uint64_t source = 0x10000;
      constexpr std::uint64_t target = 0x40000;
      const auto pages_from = [](std::uint64_t first) {
        std::vector<std::uint64_t> pages;
        for (std::uint64_t page = first; page < first + length; page += page_size) pages.push_back(page);
        return pages;
      };
      example::BareDriver left_driver(left);
      example::BareDriver right_driver(right);
      const Key left_source = left_driver.register_pages(pages_from(source));
      const Key right_source = right_driver.register_pages(pages_from(source));
      const Key left_target = left_driver.register_pages(pages_from(target));
      const Key right_target = right_driver.register_pages(pages_from(target));
      for (std::uint32_t i = 0; i < length; ++i) {
        left.ram[source + i] = static_cast<std::byte>(i % 251);
        right.ram[source + i] = static_cast<std::byte>(i % 241);
      }
      const Time start = sim_now();
      std::optional<Syndrome> back;
      sc_core::sc_spawn([&] { back = right_driver.rdma_write(right_source, left_target, length); });
      SIM_CHECK(left_driver.rdma_write(left_source, right_target, length) == Syndrome::none);
      SIM_CHECK(std::equal(&left.ram[source], &left.ram[source + length], &right.ram[target]));
      while (!back) sc_core::wait(100, sc_core::SC_NS);
      SIM_CHECK(back == Syndrome::none);
      SIM_CHECK(std::equal(&right.ram[source], &right.ram[source + length], &left.ram[target]));
      // Each board's bus carries both messages, at 1 ns a byte.
      SIM_CHECK(sim_now() - start > Time::from_ns(2 * length));
    });
  });
}

}  // namespace hcasim::test
