#include "firmware_cmds/abi/doorbells.hpp"
#include "firmware_cmds/command.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

struct CommandLog : ProbeListener {
  void on_command(const CommandRecord& command) override { records.push_back(command); }
  std::vector<CommandRecord> records;
};

Time phase_of(const CommandRecord& record, CommandPhase phase) {
  return record.phases[static_cast<std::size_t>(phase)];
}

/// Random bytes, most of them zero or small, which get past more checks than noise does.
void scramble(Bytes bytes, Random& random) {
  const double density = random.uniform();
  for (std::byte& byte : bytes) {
    if (random.chance(density))
      byte = static_cast<std::byte>(random.chance(0.5) ? random.below(4) : random.next());
  }
}

}  // namespace

TEST_CASE("commands answer each mistake with its status") {
  using enum Opcode;
  const std::string adapter = GENERATE("tavor", "arbel");
  on_wired(adapter, {}, [&](WiredEnd& a, WiredEnd& /*b*/) {
    SIM_EQUAL(a.command({static_cast<Opcode>(0x7F)}), Status::bad_opcode);
    SIM_EQUAL(a.command({SYNC_TPT, 0, 1}), Status::bad_opcode);
    SIM_EQUAL(a.command({adapter == "tavor" ? UNMAP_ICM : QUERY_DDR}), Status::bad_opcode);
    SIM_EQUAL(a.command({INIT_HCA}), Status::bad_system_state);
    SIM_EQUAL(a.command({HW2SW_MPT, 1U << 17, 1}), Status::bad_index);
    SIM_EQUAL(a.command({HW2SW_MPT, 15, 1}), Status::bad_resource);
    SIM_EQUAL(a.command({HW2SW_MPT, 1000, 1}), Status::bad_resource_state);
    SIM_EQUAL(a.command({WRITE_MTT, 511}), Status::bad_parameter);
    SIM_EQUAL(a.command({WRITE_MTT, 2}, std::array<std::byte, 32>{std::byte{0xFF}}), Status::bad_segment);
    SIM_EQUAL(a.command({RTR2RTS, raw(a.qp->number())}, std::array<std::byte, 264>{}), Status::bad_qp_state);
    SIM_EQUAL(a.command({SW2HW_CQ, raw(a.cq->number())}, encode(CqContext{})), Status::bad_resource_state);
    SIM_EQUAL(a.command({INIT_IB, 3}), Status::bad_parameter);
    if (adapter == "arbel")
      SIM_EQUAL(a.command({UNMAP_ICM, 64, 0, std::uint64_t{1} << 40}), Status::bad_resource_state);

    const Mpt entry{
        .memory_io = true, .physical = true, .region = true, .key = {0x20000 | 1000}, .length = 4096};
    SIM_EQUAL(a.command({SW2HW_MPT, 1001}, encode(entry)), Status::bad_parameter);
    SIM_EQUAL(a.command({SW2HW_MPT, 1000}, encode(entry)), Status::ok);
    SIM_EQUAL(a.command({SW2HW_MPT, 1000}, encode(entry)), Status::bad_resource_state);
    Encoded<Mpt> copy{};
    SIM_EQUAL(a.command({HW2SW_MPT, 1000}, {}, copy), Status::ok);
    SIM_CHECK(copy == encode(entry));
    SIM_EQUAL(a.command({QUERY_MPT, 1000}, {}, copy), Status::bad_resource_state);
  });
}

TEST_CASE("MAP_ICM may repeat a mapping, but not change it") {
  on_wired("arbel", {}, [](WiredEnd& a, WiredEnd& /*b*/) {
    constexpr CardAddress first{std::uint64_t{1} << 40};
    const auto map = [&](const std::vector<IcmRecord>& records) {
      std::vector<std::byte> mailbox;
      for (const IcmRecord& record : records) std::ranges::copy(encode(record), std::back_inserter(mailbox));
      return a.command({Opcode::MAP_ICM, static_cast<std::uint32_t>(records.size())}, mailbox);
    };
    const auto unmap = [&](CardAddress page) { return a.command({Opcode::UNMAP_ICM, 1, 0, page.value}); };
    const IcmRecord kept{first, a.buffer.address()};
    const IcmRecord next{first + page_size, kept.host + page_size};
    const IcmRecord moved{first, next.host};

    SIM_EQUAL(map({kept}), Status::ok);
    SIM_EQUAL(map({kept}), Status::ok);
    // A refused command takes back only what it added.
    SIM_EQUAL(map({kept, next, moved}), Status::bad_resource_state);
    SIM_EQUAL(unmap(next.icm), Status::bad_resource_state);
    SIM_EQUAL(unmap(first), Status::ok);
    SIM_EQUAL(unmap(first), Status::bad_resource_state);
  });
}

TEST_CASE("outstanding commands queue for the firmware processors") {
  const int processors = GENERATE(1, 2);
  on_wired("tavor", {"firmware.NOP.base=100us", "firmware.processors=" + std::to_string(processors)},
           [&](WiredEnd& a, WiredEnd& /*b*/) {
             CommandLog log;
             a.node.probe.listen(log);
             const Time start = sim_now();
             std::vector<std::shared_ptr<Task>> callers(4);
             for (std::shared_ptr<Task>& caller : callers)
               caller = a.node.start("caller", [&] { a.driver->nop(); });
             for (const std::shared_ptr<Task>& caller : callers) caller->join();
             SIM_EQUAL((sim_now() - start).ps / Time::from_us(100).ps, 4 / processors);
             for (const CommandRecord& record : log.records)
               SIM_EQUAL(phase_of(record, CommandPhase::execute), Time::from_us(100));
             SIM_CHECK(phase_of(log.records.back(), CommandPhase::queue) > Time::from_us(80));
           });
}

TEST_CASE("a polled command takes no interrupt") {
  const bool polled = GENERATE(false, true);
  on_wired("arbel", {polled ? "driver.poll_commands=true" : "driver.poll_commands=false"},
           [&](WiredEnd& a, WiredEnd& /*b*/) {
             Cluster::pass(Time::from_us(100));
             const std::uint64_t before = a.node.probe.counted(Counter::interrupts);
             SIM_EQUAL(a.command({Opcode::SYNC_TPT}), Status::ok);
             SIM_EQUAL(a.node.probe.counted(Counter::interrupts) - before, polled ? 0U : 1U);
           });
}

TEST_CASE("random mailboxes get a status, and the card still answers") {
  const std::uint64_t seed = GENERATE(range(0, 6));
  on_wired(seed % 2 == 0 ? "tavor" : "arbel",
           {"driver.poll_commands=true", "firmware.*.base=0", "firmware.*.per_entry=0"},
           [&](WiredEnd& a, WiredEnd& /*b*/) {
             Random random(seed, "mailboxes");
             a.on([&] {
               a.node.platform.on_interrupt(
                   {});  // The driver would not survive what its card is about to be told.
               int refused = 0;
               for (int i = 0; i < 3000; ++i) {
                 std::array<std::byte, mailbox_size> input{};
                 std::array<std::byte, mailbox_size> output{};
                 scramble(Bytes(input).first(512), random);
                 const std::array<std::uint64_t, 5> modifiers{random.below(40), 128 + random.below(4),
                                                              1024 + random.below(4), random.below(600),
                                                              random.next()};
                 const Command command{firmware_commands()[random.below(firmware_commands().size())].opcode,
                                       static_cast<std::uint32_t>(modifiers[random.below(modifiers.size())]),
                                       static_cast<std::uint8_t>(random.chance(0.9) ? 0 : random.below(16)),
                                       random.chance(0.5) ? random.next() : random.below(64) * page_size};
                 if (command.opcode == Opcode::CLOSE_HCA && i < 2000) continue;
                 refused +=
                     a.driver->commands()
                                 .run(command, random.chance(0.9) ? ConstBytes(input) : ConstBytes{}, output)
                                 .status != Status::ok
                         ? 1
                         : 0;
               }
               SIM_CHECK(refused > 1000);
               SIM_EQUAL(a.driver->nop(), Errno::ok);
             });
           });
}

TEST_CASE("random register writes leave a card that a reset brings back") {
  const std::uint64_t seed = GENERATE(range(0, 6));
  const std::string adapter = seed % 2 == 0 ? "tavor" : "sinai";
  on_wired(adapter, {}, [&](WiredEnd& a, WiredEnd& b) {
    Random random(seed, "registers");
    Platform& platform = a.node.platform;
    b.node.platform.on_interrupt({});
    a.on([&] {
      platform.on_interrupt({});
      const std::array<std::pair<Bar, std::uint64_t>, 6> places{
          {{Bar::control, reg::hcr},
           {Bar::control, reg::event_cause},
           {Bar::control, memfree_eq_arm},
           {Bar::control, memfree_eq_consumer_index},
           {Bar::uar, a.driver->device().doorbell_page() + 0x10},
           {Bar::ddr, (a.driver->device().layout.mpt_base.value + 1024) % (256 * mib)}}};
      for (int i = 0; i < 20'000; ++i) {
        auto [bar, offset] = places[random.below(places.size())];
        std::array<std::byte, 8> data{};
        scramble(data, random);
        if (bar == Bar::uar && random.chance(0.5))
          store_be32(data, 4, raw(a.qp->number()) << 8 | static_cast<std::uint32_t>(random.below(64)));
        offset = random.chance(0.05) ? random.next() : offset + 4 * random.below(bar == Bar::ddr ? 256 : 8);
        platform.mmio_write(
            bar, offset,
            ConstBytes(data).first(random.chance(0.9) ? 4 + 4 * random.below(2) : 1 + random.below(8)));
        if (i % 16 == 0) platform.mmio_read32(bar, offset);
      }
      platform.clear_pages({{}, 64 * mib});  // As after a reboot.
      auto* again = new Driver(platform, a.driver->params());
      SIM_EQUAL(again->nop(), Errno::ok);
    });
  });
}

TEST_CASE("a random WQE always ends in a CQE") {
  const std::uint64_t seed = GENERATE(range(0, 4));
  on_wired(seed % 2 == 0 ? "tavor" : "arbel", {"adapter.fast_register=true"}, [&](WiredEnd& a, WiredEnd& b) {
    Random random(seed, "WQEs");
    // A QP of its own, whose ring the test can write to.
    a.node.platform.on_interrupt({});
    a.driver->commands().use_events(false);
    const Ring* ring = nullptr;
    a.on([&] { ring = new Ring(*Ring::create(*a.driver, a.pd->number(), page_size, Access::local_write)); });
    const QpContext context{.uar = a.driver->device().uar(),
                            .pd = a.pd->number(),
                            .ring_lkey = ring->lkey(),
                            .send_cq = a.cq->number(),
                            .receive_cq = a.cq->number(),
                            .signal_every_send = true,
                            .mtu_code = 3,
                            .remote_qpn = b.qp->number(),
                            .ack_timeout = 1};
    std::array<std::byte, qp_context_offset + QpContext::size> mailbox{};
    encode_into(Bytes(mailbox).subspan(qp_context_offset), context);
    const std::array<std::uint8_t, 10> opcodes{0x00, 0x01, 0x08, 0x09, 0x0A, 0x10, 0x11, 0x18, 0x19, 0x1B};

    for (std::uint32_t i = 0; i < 150; ++i) {
      a.command({Opcode::ERR2RST, raw(a.qp->number()), 3});
      for (const Opcode step : {Opcode::RST2INIT, Opcode::INIT2RTR, Opcode::RTR2RTS})
        a.command({step, raw(a.qp->number())}, mailbox);
      b.on([&] {
        b.qp->modify(QpState::reset),
            b.qp->connect(default_qp_attributes(b.driver->params(), a.qp->number()));
      });

      std::array<std::byte, max_wqe_size> wqe{};
      scramble(Bytes(wqe).subspan(WqeLink::size, 56), random);
      for (const std::size_t key : {24U, 28U, 36U}) {
        if (random.chance(0.5)) store_be32(wqe, key, a.region.key().value);
      }
      for (const std::size_t length : {16U, 32U}) wqe[length] &= std::byte{0x80}, wqe[length + 1] = {};
      const SendDoorbell doorbell{a.qp->number(),
                                  static_cast<WqeOpcode>(opcodes[random.below(opcodes.size())]),
                                  random.chance(0.5),
                                  static_cast<std::uint8_t>(random.below(6)),
                                  0,
                                  1};
      const BusAddress entry = a.cq->memory().address + i * Cqe::size;
      Encoded<Cqe> cqe{};
      a.on([&] {
        a.node.platform.store(ring->extent().address, wqe);
        a.driver->ring_doorbell(doorbell, a.driver->device().chip);
        a.node.platform.spin_on({entry, Cqe::size}, "a CQE");
        a.node.platform.load(entry, cqe);
      });
      SIM_EQUAL(decode<Cqe>(cqe).qpn, a.qp->number());
    }
  });
}

}  // namespace hcasim::test
