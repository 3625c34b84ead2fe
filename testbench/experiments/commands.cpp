// Each firmware command, given as the driver gives it.

#include <fmt/core.h>

#include <algorithm>

#include "base/params/reader.hpp"
#include "firmware_cmds/command.hpp"
#include "host_driver/verbs/port.hpp"
#include "host_driver/verbs/srq.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/spare_qp.hpp"

namespace hcasim {
namespace {

/// An MPT entry over the client's buffer, not installed yet.
Mpt entry_over_buffer(CallBench& bench) {
  Mpt entry = region_entry(bench.pd.number(), Access::local_write | Access::remote_write);
  entry.start = bench_iova;
  entry.length = bench.size;
  entry.mtt_address = bench.client.region.mtt().address();
  return entry;
}

void time_sync_tpt(CallBench& bench) {
  bench.warm_caches();
  bench.timed_ok([&] { return bench.driver.mpt().sync(); });
}

void time_sw2hw_mpt(CallBench& bench) {
  const MptSlot slot = expect_made(bench.driver.mpt().allocate(), "allocating an MPT entry");
  bench.timed_ok([&] { return slot.install(entry_over_buffer(bench)); });
  expect_done(slot.remove(), "HW2SW_MPT");
}

void time_hw2sw_mpt(CallBench& bench) {
  const MptSlot slot = expect_made(bench.driver.mpt().install(entry_over_buffer(bench)), "SW2HW_MPT");
  bench.timed_ok([&] { return slot.remove(); });
}

void time_query_mpt(CallBench& bench) {
  bench.timed_made([&] { return bench.driver.mpt().query(bench.client.region.index()); });
}

void time_write_mtt(CallBench& bench) {
  const MttRange range =
      expect_made(bench.driver.mtt().allocate(bench.pages.size()), "allocating MTT entries");
  bench.timed_ok([&] { return bench.driver.mtt().fill(range, bench.pages, MttPath::command); });
}

void time_read_mtt(CallBench& bench) {
  std::vector<MttEntry> entries(bench.pages.size());
  bench.timed_ok([&] { return bench.driver.mtt().read(bench.client.region.mtt().address(), entries); });
}

/// Maps and unmaps the far end of the MTT, which nothing else has reached.
template <bool TimesMapping>
void time_icm(CallBench& bench) {
  const std::uint64_t table = bench.driver.params().mtt_segments * mtt_segment_size;
  if (bench.size > table / 2) throw InputError({}, "the size may be at most half of the MTT table's");
  const CardAddress first = bench.driver.device().layout.mtt_base + (table - bench.size);
  const auto map = [&] { expect_done(bench.driver.table_memory().hold(first, bench.size), "MAP_ICM"); };
  const auto unmap = [&] { bench.driver.table_memory().drop(first, bench.size); };
  if (TimesMapping) {
    bench.timed(map);
    unmap();
  } else {
    map();
    bench.timed(unmap);
  }
}

void time_nop(CallBench& bench) {
  bench.timed_ok([&] { return bench.driver.nop(); });
}

template <Opcode Query, std::size_t AnswerSize>
void time_query(CallBench& bench) {
  std::array<std::byte, AnswerSize> answer{};
  bench.timed_ok([&] { return bench.driver.commands().run({Query}, {}, answer).error(); });
}

/// A CQ's or SRQ's ring is registered first and deregistered last, so these hold more commands than the one.
void time_sw2hw_cq(CallBench& bench) {
  bench.timed_made([&] { return Cq::create(bench.driver, 64); });
}

void time_hw2sw_cq(CallBench& bench) {
  std::unique_ptr<Cq> cq = expect_made(Cq::create(bench.driver, 64), "create_cq");
  bench.timed([&] { cq.reset(); });
}

void time_sw2hw_srq(CallBench& bench) {
  bench.timed_made([&] { return Srq::create(bench.pd, 64); });
}

void time_hw2sw_srq(CallBench& bench) {
  std::unique_ptr<Srq> srq = expect_made(Srq::create(bench.pd, 64), "create_srq");
  bench.timed([&] { srq.reset(); });
}

void time_resize_cq(CallBench& bench) {
  const std::unique_ptr<Cq> cq = expect_made(Cq::create(bench.driver, 64), "create_cq");
  bench.timed_ok([&] { return cq->resize(256); });
}

void time_query_srq(CallBench& bench) {
  const std::unique_ptr<Srq> srq = expect_made(Srq::create(bench.pd, 64), "create_srq");
  bench.timed_made([&] { return srq->query(); });
}

void time_arm_srq(CallBench& bench) {
  const std::unique_ptr<Srq> srq = expect_made(Srq::create(bench.pd, 64), "create_srq");
  bench.timed_ok([&] { return srq->arm(8); });
}

/// Joining a group takes each of the three multicast commands once.
void time_joining(CallBench& bench) {
  constexpr Gid group{0xFF12'401B'FFFF'0000, 1};
  const Qpn member = bench.client.qp->number();
  bench.timed_ok([&] { return bench.driver.multicast().attach(group, member); });
  expect_done(bench.driver.multicast().detach(group, member), "detach_mcast");
}

void time_mad_ifc(CallBench& bench) {
  bench.timed_made([&] { return query_port(bench.driver, 1); });
}

void time_set_ib(CallBench& bench) {
  const PortSettings settings{.capabilities =
                                  expect_made(query_port(bench.driver, 1), "MAD_IFC").capabilities};
  bench.timed_ok([&] { return bench.driver.commands().run({Opcode::SET_IB, 1}, encode(settings)).error(); });
}

/// Our driver has no special QPs, so this is the call that takes them away.
void time_conf_special_qp(CallBench& bench) {
  bench.timed_ok([&] { return bench.driver.commands().run({Opcode::CONF_SPECIAL_QP}).error(); });
}

/// A UC send under a key that does not exist stops the send queue.
void time_sqerr2rts(CallBench& bench) {
  const std::unique_ptr<Cq> cq = expect_made(Cq::create(bench.driver, 64), "create_cq");
  const std::unique_ptr<Qp> qp =
      expect_made(Qp::create(bench.pd, *cq, *cq, {.transport = Transport::uc}), "create_qp");
  expect_done(qp->connect(spare_qp_attributes(bench)), "modify_qp");
  const Chunk nowhere{.length = 1};
  expect_done(qp->post_send({.gather = {&nowhere, 1}}), "post_send");
  for (Completion failure; cq->poll({&failure, 1}) == 0;)
    bench.driver.platform().spin_on(cq->memory(), "a send to fail");
  bench.timed_ok([&] { return qp->modify(QpState::rts, spare_qp_attributes(bench)); });
}

template <QpState From, QpState To>
void time_transition(CallBench& bench) {
  const std::unique_ptr<Qp> qp = spare_qp_in(bench, From);
  bench.timed_ok([&] { return qp->modify(To, spare_qp_attributes(bench)); });
}

void time_query_qp(CallBench& bench) {
  bench.timed_made([&] { return bench.client.qp->query(); });
}

/// Starts and stops the driver again and again, and listens for one command.
class Restarts : public ProbeListener {
 public:
  explicit Restarts(const Trial& trial) : name_(trial.experiment->name), samples_(trial) {}

  static Observation run(const Trial& trial) {
    Cluster& nodes = make_bench_nodes(trial.config);
    const DriverParams params = read_params(trial.config, read_driver_params);
    Restarts restarts(trial);
    nodes.client().probe.listen(restarts);
    nodes.run([&] {
      nodes.client().call([&] {
        while (!restarts.samples_.enough()) {
          Driver(nodes.client().platform, params).shut_down();
          if (!restarts.heard_) broken_invariant(fmt::format("no experiment gives {}", restarts.name_));
        }
      });
    });
    return restarts.samples_.observation();
  }

 private:
  void on_command(const CommandRecord& command) override {
    if (command.name != name_) return;
    heard_ = true;
    samples_.note_command(name_);
    samples_.add(command.total, command.phases);
  }

  std::string_view name_;
  TimeSamples samples_;
  bool heard_ = false;
};

template <CallBench::Scenario Scenario>
Experiment command_by(Opcode opcode, std::vector<std::uint64_t> sizes = {}) {
  return {name_of(opcode), ExperimentKind::command,
          [](const Trial& trial) { return CallBench::run(trial, Scenario); }, std::move(sizes)};
}

}  // namespace

std::vector<Experiment> command_experiments() {
  using enum Opcode;
  using enum QpState;
  std::vector<Experiment> experiments{
      command_by<time_sync_tpt>(SYNC_TPT, region_sizes()),
      command_by<time_sw2hw_mpt>(SW2HW_MPT, region_sizes()),
      command_by<time_hw2sw_mpt>(HW2SW_MPT, region_sizes()),
      command_by<time_write_mtt>(WRITE_MTT, region_sizes()),
      command_by<time_read_mtt>(READ_MTT, region_sizes()),
      command_by<time_query_mpt>(QUERY_MPT),
      command_by<time_icm<true>>(MAP_ICM, {icm_chunk_size, 4 * icm_chunk_size}),
      command_by<time_icm<false>>(UNMAP_ICM, {icm_chunk_size, 4 * icm_chunk_size}),
      command_by<time_nop>(NOP),
      command_by<time_query<QUERY_FW, FirmwareInfo::size>>(QUERY_FW),
      command_by<time_query<QUERY_DDR, DdrInfo::size>>(QUERY_DDR),
      command_by<time_query<QUERY_DEV_LIM, DeviceLimits::size>>(QUERY_DEV_LIM),
      command_by<time_query<QUERY_ADAPTER, AdapterInfo::size>>(QUERY_ADAPTER),
      command_by<time_sw2hw_cq>(SW2HW_CQ),
      command_by<time_hw2sw_cq>(HW2SW_CQ),
      command_by<time_sw2hw_srq>(SW2HW_SRQ),
      command_by<time_hw2sw_srq>(HW2SW_SRQ),
      command_by<time_transition<reset, init>>(RST2INIT),
      command_by<time_transition<init, init>>(INIT2INIT),
      command_by<time_transition<init, rtr>>(INIT2RTR),
      command_by<time_transition<rtr, rts>>(RTR2RTS),
      command_by<time_transition<rts, rts>>(RTS2RTS),
      command_by<time_transition<rts, error>>(TO_ERR),
      command_by<time_transition<rts, reset>>(ERR2RST),
      command_by<time_query_qp>(QUERY_QP),
      command_by<time_sqerr2rts>(SQERR2RTS),
      command_by<time_transition<rts, drained>>(RTS2SQD),
      command_by<time_transition<drained, drained>>(SQD2SQD),
      command_by<time_transition<drained, rts>>(SQD2RTS),
      command_by<time_resize_cq>(RESIZE_CQ),
      command_by<time_query_srq>(QUERY_SRQ),
      command_by<time_arm_srq>(ARM_SRQ),
      command_by<time_joining>(MGID_HASH),
      command_by<time_joining>(READ_MGM),
      command_by<time_joining>(WRITE_MGM),
      command_by<time_mad_ifc>(MAD_IFC),
      command_by<time_set_ib>(SET_IB),
      command_by<time_conf_special_qp>(CONF_SPECIAL_QP),
  };
  // Every other command belongs to starting or stopping the adapter.
  for (const FirmwareCommand& command : firmware_commands()) {
    const std::string_view name = name_of(command.opcode);
    if (std::none_of(experiments.begin(), experiments.end(),
                     [&](const Experiment& known) { return known.name == name; })) {
      experiments.push_back({name, ExperimentKind::command, Restarts::run, {}, true});
    }
  }
  return experiments;
}

}  // namespace hcasim
