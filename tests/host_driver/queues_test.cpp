// Endpoints, and the verbs that are work for a send queue.

#include "host_driver/verbs/fast_region.hpp"
#include "host_driver/verbs/fmr.hpp"
#include "host_driver/verbs/window.hpp"
#include "tests/host_driver/bench.hpp"

namespace hcasim::test {
namespace {

struct RevocationLog : AuditListener {
  void on_share(IoId /*io*/, Key /*key*/, std::span<const Extent> /*pages*/) override {}
  void on_return(IoId /*io*/, Time /*at*/) override {}
  void on_grant(const Grant& grant) override { granted_bytes.push_back(grant.bytes); }
  void on_revoke(GrantId /*id*/, Key last, Time /*at*/) override { revoked.push_back(last); }
  void on_touch(const Touch& /*touch*/) override {}

  std::vector<std::uint64_t> granted_bytes;
  std::vector<Key> revoked;
};

RevocationLog& start_log(Bench& bench) {
  static RevocationLog log;
  bench.driver().probe().set_audit(log);
  return log;
}

MemoryRegion bindable_page(Bench& bench) {
  return *reg_phys_mr(bench.pd(), std::array{Extent{bench.page(1), page_size}}, {0},
                      Access::local_write | Access::bind);
}

std::size_t send_doorbells(Bench& bench) {
  const auto writes = bench.take_writes(Bar::uar);
  return std::count_if(writes.begin(), writes.end(), [](const Bench::Write& write) {
    return write.offset % page_size == SendDoorbell::offset;
  });
}

}  // namespace

TEST_CASE("gathered, inline and immediate sends arrive in order, by interrupt or by polling") {
  const ProgressKind progress = GENERATE(ProgressKind::interrupt, ProgressKind::polled);
  on_bench({.adapter = GENERATE(from_range(all_adapters)), .progress = progress}, [](Bench& bench) {
    std::vector<Completion> received;
    bench.endpoint().on_receive([&](const Completion& completion) { received.push_back(completion); });
    // Three rounds wrap the receive ring.
    for (std::uint32_t round = 0; round < 3; ++round) {
      for (std::uint32_t i = 0; i < 3; ++i)
        bench.endpoint().post_receive(i, {bench.pd().local_key(), {bench.page(i).value}, 64});
      const Data text = pattern(28, round);
      bench.on_server([&] {
        Platform& platform = bench.server->driver.platform();
        platform.store(bench.page(0), text);
        const Key key = bench.server->pd->local_key();
        const std::array halves{Chunk{key, {bench.page(0).value}, 20},
                                Chunk{key, {bench.page(0).value + 20}, 8}};
        Endpoint& peer = *bench.server->endpoints[0];
        peer.post(std::array{SendRequest{.gather = halves}, SendRequest{.inline_data = text},
                             SendRequest{.opcode = WqeOpcode::send_immediate, .immediate = 77}});
        peer.drain();
      });
      bench.platform().sleep_for(Time::from_us(50));
      SIM_EQUAL(received.size(), 3U);
      SIM_CHECK(bench.load(bench.page(0), 28) == text && bench.load(bench.page(1), 28) == text);
      SIM_CHECK(received.at(1).id == 1 && received[1].byte_count == 28 &&
                received[1].opcode == WqeOpcode::send);
      SIM_CHECK(received.at(2).opcode == WqeOpcode::send_immediate && received[2].immediate == 77);
      received.clear();
    }
  });
}

TEST_CASE("a batch has one doorbell, or on mem-free chips one for every 255 WQEs") {
  const auto [adapter, doorbells] = GENERATE(table<std::string, std::size_t>({{"tavor", 1}, {"arbel", 2}}));
  on_bench({.adapter = adapter, .send_depth = 512}, [expected = doorbells](Bench& bench) {
    bench.take_writes(Bar::uar);
    const Ticket last =
        bench.endpoint().post(std::vector<SendRequest>(300, {.opcode = WqeOpcode::rdma_write}));
    SIM_EQUAL(send_doorbells(bench), expected);
    SIM_CHECK(bench.endpoint().wait(last));
  });
}

TEST_CASE("a batch longer than the send queue waits for room, or is queued, and keeps its order") {
  on_bench({.adapter = GENERATE("tavor", "sinai"), .send_depth = GENERATE(1U, 5U)}, [](Bench& bench) {
    MemoryRegion target;
    bench.on_server([&] { target = *get_dma_mr(*bench.server->pd, read_and_write); });
    int calls = 0;
    const SendCallback count{[](void* counter, const Completion&) { ++*static_cast<int*>(counter); }, &calls};
    for (unsigned value = 1; value <= 20; ++value) {
      const Data data = filled(4, value);
      const std::vector<SendRequest> writes(3, {.opcode = WqeOpcode::rdma_write,
                                                .inline_data = data,
                                                .key = target.key(),
                                                .address = {bench.page(0).value}});
      if (value % 10 == 5) {
        bench.endpoint().post(writes, count);
      } else {
        bench.endpoint().post_or_queue(writes, count);
      }
    }
    bench.endpoint().drain();
    SIM_EQUAL(calls, 20);
    SIM_CHECK(bench.counted(Counter::resource_waits) > 0);
    bench.on_server([&] {
      Data last(4);
      bench.server->driver.platform().load(bench.page(0), last);
      SIM_CHECK(last == filled(4, 20));
      target.deregister();
    });
  });
}

TEST_CASE("a QP checks its transitions and its work, and leaves nothing behind") {
  on_bench({GENERATE("tavor", "arbel")}, [](Bench& bench) {
    const Allocations before = bench.driver().allocations();
    std::unique_ptr<Cq> cq;
    std::unique_ptr<Qp> qp;
    SIM_EQUAL(bench.commands_of([&] { cq = *Cq::create(bench.driver(), 8); }),
              Names{"WRITE_MTT", "SW2HW_MPT", "SW2HW_CQ"});
    SIM_EQUAL(Qp::create(bench.pd(), *cq, *cq, {.max_gather = 60}).error(), Errno::einval);
    SIM_EQUAL(bench.commands_of(
                  [&] { qp = *Qp::create(bench.pd(), *cq, *cq, {.send_depth = 2, .receive_depth = 1}); }),
              Names{"WRITE_MTT", "SW2HW_MPT"});
    const QpAttributes attributes = default_qp_attributes(bench.driver().params(), qp->number());
    SIM_EQUAL(qp->modify(QpState::rts, attributes), Errno::einval);
    SIM_EQUAL(qp->post_send(SendRequest{}), Errno::einval);
    SIM_EQUAL(bench.commands_of([&] { qp->connect(attributes); }), Names{"RST2INIT", "INIT2RTR", "RTR2RTS"});
    SIM_EQUAL(qp->query()->state, QpState::rts);

    SIM_EQUAL(qp->post_receive(ReceiveRequest{7}), Errno::ok);
    SIM_EQUAL(qp->post_receive(ReceiveRequest{8}), Errno::enomem);
    const std::array<Chunk, 2> two{};
    SIM_EQUAL(qp->post_send(SendRequest{.gather = two}), Errno::einval);
    qp->modify(QpState::error);
    const PostResult posted = qp->post_send(std::vector<SendRequest>(3, {.id = 9}));
    SIM_CHECK(posted.posted == 2 && posted.error == Errno::enomem);
    bench.platform().sleep_for(Time::from_us(50));
    std::array<Completion, 2> flushed;
    SIM_EQUAL(cq->poll(flushed), 2U);
    SIM_CHECK(flushed[0].id == 7 && flushed[0].status == Syndrome::flushed && flushed[1].id == 9 &&
              flushed[1].is_send);

    SIM_EQUAL(bench.commands_of([&] { qp.reset(); }), Names{"ERR2RST", "HW2SW_MPT"});
    SIM_EQUAL(cq->poll(flushed), 0U);
    cq.reset();
    SIM_CHECK(bench.driver().allocations() == before);
  });
}

TEST_CASE("the owner of a QP hears of the peer's access violation") {
  on_bench({}, [](Bench& bench) {
    std::vector<EventType> events;
    bench.endpoint().qp().on_event([&](EventType event) { events.push_back(event); });
    SIM_EQUAL(bench.peer_write({0x1234}, {0}, filled(4, 1)), Syndrome::remote_access);
    SIM_EQUAL(events, std::vector{EventType::access_violation});
  });
}

TEST_CASE("a window opens exactly its bytes, and holds its region until it is unbound") {
  on_bench({GENERATE(from_range(all_adapters))}, [](Bench& bench) {
    MemoryRegion region = bindable_page(bench);
    std::optional<Window> window;
    SIM_EQUAL(bench.commands_of([&] { window = *Window::allocate(bench.pd()); }), Names{"SW2HW_MPT"});
    SIM_EQUAL(bench.commands_of([&] {
      SIM_CHECK(bench.execute(window->bind(region.key(), {100}, 10, Access::remote_write)));
    }),
              Names{});
    const Key first = window->key();
    SIM_CHECK(bench.peer_can_write(first, {109}));
    SIM_CHECK(!bench.peer_can_write(first, {110}));
    SIM_CHECK(!bench.peer_read(first, {100}, 1));
    SIM_EQUAL(region.deregister(), Errno::ebusy);

    bench.execute(window->bind(region.key(), {100}, 10, Access::remote_write));
    SIM_CHECK(!bench.peer_can_write(first, {100}));
    SIM_CHECK(bench.peer_can_write(window->key(), {100}));
    bench.execute(window->unbind());
    SIM_CHECK(!bench.peer_can_write(window->key(), {100}));
    SIM_EQUAL(region.deregister(), Errno::ok);
    SIM_EQUAL(bench.commands_of([&] { window.reset(); }), Names{"HW2SW_MPT"});
  });
}

TEST_CASE("a bind to an FMR fails, and the window goes back to its old key") {
  on_bench({}, [](Bench& bench) {
    Fmr fmr =
        *Fmr::allocate(bench.pd(), {.max_pages = 1, .max_maps = 1, .rights = read_and_write | Access::bind});
    fmr.map(std::array{bench.page(1)}, {0});
    Window window = *Window::allocate(bench.pd());
    const Key old = window.key();
    SIM_CHECK(!bench.execute(window.bind(fmr.key(), {0}, 8, Access::remote_write)));
    SIM_EQUAL(window.recover_key(), Errno::ok);
    SIM_EQUAL(window.key(), old);
  });
}

TEST_CASE("an unsignalled unbind revokes its key only when a later completion is seen") {
  on_bench({}, [](Bench& bench) {
    const MemoryRegion region = bindable_page(bench);
    Window window = *Window::allocate(bench.pd());
    const RevocationLog& log = start_log(bench);
    bench.execute(window.bind(region.key(), {0}, 10, Access::remote_write));
    bench.endpoint().post(window.unbind());
    bench.platform().sleep_for(Time::from_us(200));
    SIM_EQUAL(log.granted_bytes, std::vector<std::uint64_t>{10});
    SIM_CHECK(log.revoked.empty());
    bench.endpoint().drain();
    SIM_EQUAL(log.revoked, std::vector{window.key()});
  });
}

TEST_CASE("a flushed unbind revokes nothing, and neither does remapping an FMR") {
  on_bench({}, [](Bench& bench) {
    const MemoryRegion region = bindable_page(bench);
    Window window = *Window::allocate(bench.pd());
    Fmr fmr = *Fmr::allocate(bench.pd(), {.max_pages = 1, .max_maps = 2});
    const RevocationLog& log = start_log(bench);
    bench.execute(window.bind(region.key(), {0}, 10, Access::remote_write));
    bench.endpoint().qp().modify(QpState::error);
    SIM_CHECK(!bench.execute(window.unbind()));
    for (int map = 0; map < 2; ++map) fmr.map(std::array{bench.page(1)}, {0});
    SIM_CHECK(log.revoked.empty());
    SIM_CHECK(bench.peer_can_write(window.key(), {0}));
    window.reinstall();
    fmr.unmap();
    SIM_EQUAL(log.revoked, std::vector{window.key(), fmr.key()});
    SIM_EQUAL(log.granted_bytes, std::vector<std::uint64_t>{10, page_size, page_size});
  });
}

TEST_CASE("a fast-register region is opened and ended by WQEs, the peer's included") {
  on_bench({GENERATE(from_range(all_adapters)), {"adapter.fast_register=true"}}, [](Bench& bench) {
    FastRegion region = *FastRegion::allocate(bench.pd(), 2);
    const RevocationLog& log = start_log(bench);
    const auto open = [&] {
      return bench.execute(
          *region.fast_register(std::array{bench.page(1), bench.page(2)}, {0xFF0}, 0x20, read_and_write));
    };
    SIM_EQUAL(bench.commands_of([&] { SIM_CHECK(open()); }), Names{});
    SIM_EQUAL(bench.peer_write(region.key(), {0x1000}, filled(0x10, 5)), Syndrome::none);
    SIM_CHECK(bench.load(bench.page(2), 0x10) == filled(0x10, 5));
    SIM_CHECK(bench.execute(region.invalidate()));
    SIM_CHECK(!bench.peer_can_write(region.key(), {0x1000}));

    SIM_CHECK(open());
    bench.endpoint().post_receive(0, {bench.pd().local_key(), {bench.page(3).value}, 8});
    bench.on_server([&] {
      bench.server->endpoints[0]->post({.opcode = WqeOpcode::send_invalidate, .key = region.key()});
      bench.server->endpoints[0]->drain();
    });
    SIM_CHECK(!bench.peer_can_write(region.key(), {0x1000}));
    SIM_CHECK(log.revoked.size() == 2 && log.revoked.back() == region.key());
  });
}

TEST_CASE("a real card has neither fast registration nor on-demand paging") {
  on_bench({}, [](Bench& bench) {
    SIM_EQUAL(FastRegion::allocate(bench.pd(), 1).error(), Errno::enosys);
    AddressSpace process(bench.driver());
    const auto pd = *ProtectionDomain::create(bench.driver(), &process);
    SIM_EQUAL(reg_mr(*pd, {0}, page_size, Access::on_demand).error(), Errno::enosys);
  });
}

}  // namespace hcasim::test
