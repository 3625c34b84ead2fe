#include "host_driver/verbs/srq.hpp"

#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

/// Two connections from `a` to `b`, where they share a receive queue. A receive's id numbers its buffer.
struct SharedReceives {
  static constexpr std::uint32_t depth = 4;
  static constexpr std::uint32_t buffer_size = 128 * kib;

  SharedReceives(WiredEnd& from, WiredEnd& to) : a(from), b(to) {
    b.on([&] { srq = (*Srq::create(*b.pd, depth)).release(); });
    for (std::size_t i = 0; i < senders.size(); ++i) {
      senders[i] = &a.new_qp();
      receivers[i] = &b.new_qp({.srq = srq});
      a.connect(*senders[i], b, *receivers[i]);
      b.connect(*receivers[i], a, *senders[i]);
    }
  }

  Errno offer(std::uint64_t id) const {
    Errno error = Errno::ok;
    b.on([&] {
      error = srq->post_receive(id, b.chunk(static_cast<std::uint32_t>(id) * buffer_size, buffer_size));
    });
    return error;
  }
  void send_on(std::uint32_t connection, std::uint32_t length, int value) const {
    const Chunk data = a.chunk(connection * buffer_size, length);
    a.fill(connection * buffer_size, length, value);
    a.on([&] { SIM_EQUAL(senders[connection]->post_send({.gather = {&data, 1}}), Errno::ok); });
  }
  /// The next completion is that of such a message, in that buffer.
  void expect(std::uint64_t id, std::uint32_t connection, std::uint32_t length, int value) const {
    const Completion received = b.next();
    SIM_CHECK(received.ok() && received.qp == receivers[connection]);
    SIM_EQUAL(received.id, id);
    SIM_EQUAL(received.byte_count, length);
    SIM_EQUAL(b.count(static_cast<std::uint32_t>(id) * buffer_size, buffer_size, value), length);
  }

  WiredEnd& a;
  WiredEnd& b;
  Srq* srq = nullptr;
  std::array<Qp*, 2> senders{};
  std::array<Qp*, 2> receivers{};
};

void on_srq(const std::function<void(SharedReceives&)>& body) {
  const std::string adapter = GENERATE("tavor", "arbel");
  CAPTURE(adapter);
  on_wired(adapter, {"sim.burst=8KiB"}, [&](WiredEnd& a, WiredEnd& b) {
    SharedReceives shared(a, b);
    body(shared);
  });
}

}  // namespace

TEST_CASE("QPs take an SRQ's receives in the order of posting, and it holds no more than its depth") {
  on_srq([](SharedReceives& shared) {
    for (std::uint64_t id = 0; id < SharedReceives::depth; ++id) SIM_EQUAL(shared.offer(id), Errno::ok);
    SIM_EQUAL(shared.offer(SharedReceives::depth), Errno::enomem);
    for (int message = 0; message < 20; ++message) {
      const std::uint32_t connection = message % 3 == 0 ? 0 : 1;
      const std::uint64_t id = message % SharedReceives::depth;
      shared.send_on(connection, 100, message + 1);
      shared.expect(id, connection, 100, message + 1);
      SIM_EQUAL(shared.offer(id), Errno::ok);
    }
  });
}

TEST_CASE("an SRQ's receives complete out of order, and their WQEs are used again") {
  on_srq([](SharedReceives& shared) {
    constexpr std::uint32_t long_message = SharedReceives::buffer_size;
    for (int round = 1; round <= 8; ++round) {
      shared.offer(0);
      shared.offer(1);
      shared.send_on(0, long_message, round);
      Cluster::pass(us(30));  // It has begun, and takes over 130 us on the link.
      shared.send_on(1, 64, round);
      shared.expect(1, 1, 64, round);
      shared.expect(0, 0, long_message, round);
    }
  });
}

TEST_CASE("a send to an empty SRQ is retried until a receive is posted") {
  on_srq([](SharedReceives& shared) {
    shared.offer(0);
    shared.send_on(0, 64, 1);
    shared.expect(0, 0, 64, 1);
    SIM_EQUAL(shared.a.node.probe.counted(Counter::rnr_retries), 0U);
    shared.send_on(1, 64, 2);
    Cluster::pass(us(20));
    SIM_EQUAL(shared.a.node.probe.counted(Counter::rnr_retries), 1U);
    shared.offer(1);
    shared.expect(1, 1, 64, 2);
  });
}

TEST_CASE("a QP that fails flushes none of the receives that are still on its SRQ") {
  on_srq([](SharedReceives& shared) {
    for (std::uint64_t id = 0; id < 3; ++id) shared.offer(id);
    shared.send_on(0, SharedReceives::buffer_size + 1, 1);
    const Completion too_long = shared.b.next();
    SIM_CHECK(too_long.id == 0 && too_long.status == Syndrome::local_length);
    for (int id = 1; id < 3; ++id) {
      shared.send_on(1, 64, id);
      shared.expect(id, 1, 64, id);
    }
  });
}

TEST_CASE("resetting a QP gives its SRQ back the WQEs of completions that were never polled") {
  on_srq([](SharedReceives& shared) {
    for (std::uint64_t id = 0; id < SharedReceives::depth; ++id) shared.offer(id);
    shared.send_on(0, 64, 1);
    Cluster::pass(us(100));
    shared.b.on([&] { shared.receivers[0]->modify(QpState::reset); });
    SIM_EQUAL(shared.offer(0), Errno::ok);
    SIM_EQUAL(shared.offer(SharedReceives::depth), Errno::enomem);
  });
}

TEST_CASE("the SRQ commands answer each mistake with its status") {
  on_srq([](SharedReceives& shared) {
    using enum Opcode;
    const WiredEnd& b = shared.b;
    const Encoded<SrqContext> context{};
    // There are 1024 numbers, of which firmware keeps 16.
    SIM_EQUAL(b.command({SW2HW_SRQ, 15}, context), Status::bad_resource);
    SIM_EQUAL(b.command({SW2HW_SRQ, 1024}, context), Status::bad_index);
    SIM_EQUAL(b.command({SW2HW_SRQ, 1023}, context), Status::ok);
    SIM_EQUAL(b.command({SW2HW_SRQ, 1023}, context), Status::bad_resource_state);
    SIM_EQUAL(b.command({HW2SW_SRQ, 1023}), Status::ok);
    SIM_EQUAL(b.command({HW2SW_SRQ, 1023}), Status::bad_resource_state);

    std::array<std::byte, qp_context_offset + QpContext::size> mailbox{};
    encode_into(
        Bytes(mailbox).subspan(qp_context_offset),
        QpContext{
            .send_cq = b.cq->number(), .receive_cq = b.cq->number(), .uses_srq = true, .srq = Srqn{1023}});
    SIM_EQUAL(b.command({RST2INIT, raw(b.new_qp().number())}, mailbox), Status::bad_resource);
  });
}

TEST_CASE("the SRQ verb refuses what it cannot do, and gives back what it took") {
  on_srq([](SharedReceives& shared) {
    WiredEnd& b = shared.b;
    b.on([&] {
      SIM_EQUAL(shared.receivers[0]->post_receive(ReceiveRequest{}), Errno::einval);
      SIM_EQUAL(Srq::create(*b.pd, 0).error(), Errno::einval);
      SIM_EQUAL(Srq::create(*b.pd, Srq::max_depth + 1).error(), Errno::einval);
      const Allocations before = b.driver->allocations();
      std::vector<std::unique_ptr<Srq>> others(63);
      for (std::unique_ptr<Srq>& other : others) other = *Srq::create(*b.pd, 1);
      SIM_EQUAL(Srq::create(*b.pd, 1).error(), Errno::enomem);
      others.clear();
      SIM_EQUAL(Srq::create(*b.pd, Srq::max_depth).error(), Errno::ok);
      SIM_CHECK(b.driver->allocations() == before);
    });
  });
}

}  // namespace hcasim::test
