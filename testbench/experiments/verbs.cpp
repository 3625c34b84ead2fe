// Each verb, from the call until its effect is there: for work on a send queue, until its completion is
// polled.

#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/fast_region.hpp"
#include "host_driver/verbs/fmr_pool.hpp"
#include "host_driver/verbs/window.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/spare_qp.hpp"

namespace hcasim {
namespace {

constexpr Access bench_rights = Access::local_write | Access::remote_write;

/// Times the making of something, or its end.
enum class Life : std::uint8_t { making, ending };

template <Life Part, auto Make>
void time_life(CallBench& bench) {
  if constexpr (Part == Life::making) {
    bench.timed_made([&] { return Make(bench); });
  } else {
    std::optional made = expect_made(Make(bench), "making what is to be destroyed");
    bench.timed([&] { made.reset(); });
  }
}

std::uint32_t page_count(const CallBench& bench) { return static_cast<std::uint32_t>(bench.pages.size()); }

auto make_region(CallBench& bench) { return reg_phys_mr(bench.pd, bench.buffer, bench_iova, bench_rights); }
auto make_dma_region(CallBench& bench) { return get_dma_mr(bench.pd, bench_rights); }
auto make_window(CallBench& bench) { return Window::allocate(bench.pd); }
auto make_fast_region(CallBench& bench) { return FastRegion::allocate(bench.pd, page_count(bench)); }
auto make_pd(CallBench& bench) { return ProtectionDomain::create(bench.driver); }
auto make_cq(CallBench& bench) { return Cq::create(bench.driver, 64); }
auto make_fmr(CallBench& bench) {
  return Fmr::allocate(
      bench.pd,
      {.max_pages = page_count(bench), .max_maps = bench.driver.max_remaps(), .rights = bench_rights});
}

/// The pages are present already, as those of a buffer in use are.
template <Life Part>
void time_user_region(CallBench& bench) {
  AddressSpace process(bench.driver);
  const auto pd = expect_made(ProtectionDomain::create(bench.driver, &process), "alloc_pd");
  const VirtualAddress start = expect_made(process.map(bench.size), "mmap");
  expect_done(process.touch(start, bench.size), "touching the buffer");
  const auto make = [&] { return reg_mr(*pd, start, bench.size, bench_rights); };
  MemoryRegion region = Part == Life::making ? bench.timed_made(make) : expect_made(make(), "reg_mr");
  if (Part == Life::ending) bench.timed_ok([&] { return region.deregister(); });
}

void time_fmr_map(CallBench& bench) {
  Fmr fmr = expect_made(make_fmr(bench), "fmr_alloc");
  bench.timed_ok([&] { return fmr.map(bench.pages, bench_iova); });
}

void time_fmr_unmap(CallBench& bench) {
  Fmr fmr = expect_made(make_fmr(bench), "fmr_alloc");
  expect_done(fmr.map(bench.pages, bench_iova), "fmr_map");
  bench.warm_caches();
  bench.timed_ok([&] { return fmr.unmap(); });
}

/// A map that misses the pool's cache, or a release that starts no flush.
template <Life Part>
void time_pooled_fmr(CallBench& bench) {
  const auto pool = expect_made(
      FmrPool::create(bench.pd,
                      {.size = 1, .max_pages = page_count(bench), .watermark = 1, .rights = bench_rights}),
      "creating an FMR pool");
  const auto map = [&] { return pool->map(bench.pages, bench_iova); };
  PooledFmr* fmr = Part == Life::making ? bench.timed_made(map) : expect_made(map(), "fmr_pool_map");
  const auto release = [&] { pool->release(*fmr); };
  Part == Life::ending ? bench.timed(release) : release();
}

/// Posts the work that opens a key and the work that closes it, and times one of them.
void time_key_work(CallBench& bench, Life part, const std::function<SendRequest()>& open,
                   const std::function<SendRequest()>& close) {
  for (const Life step : {Life::making, Life::ending}) {
    const auto execute = [&] {
      bench.client.post(step == Life::making ? open() : close());
      bench.client.await_completion(*bench.client.send_cq);
    };
    step == part ? bench.timed(execute) : execute();
  }
}

template <Life Part>
void time_bind(CallBench& bench) {
  Window window = expect_made(make_window(bench), "mw_alloc");
  time_key_work(
      bench, Part,
      [&] { return window.bind(bench.client.region.key(), bench_iova, bench.size, Access::remote_write); },
      [&] { return window.unbind(); });
}

template <Life Part>
void time_fast_register(CallBench& bench) {
  FastRegion region = expect_made(make_fast_region(bench), "frwr_alloc");
  time_key_work(
      bench, Part,
      [&] {
        return expect_made(region.fast_register(bench.pages, bench_iova, bench.size, bench_rights),
                           "fast_register");
      },
      [&] { return region.invalidate(); });
}

void time_connect_qp(CallBench& bench) {
  const std::unique_ptr<Qp> qp = spare_qp_in(bench, QpState::reset);
  bench.timed_ok([&] { return qp->connect(spare_qp_attributes(bench)); });
}

void time_destroy_qp(CallBench& bench) {
  std::unique_ptr<Qp> qp = spare_qp_in(bench, QpState::rts);
  bench.timed([&] { qp.reset(); });
}

void post_small_write(CallBench& bench) {
  bench.client.post(WqeOpcode::rdma_write, bench.client.chunk(0, 1), bench.server.chunk(0, 1));
}

void time_post_send(CallBench& bench) {
  bench.timed([&] { post_small_write(bench); });
  bench.client.await_completion(*bench.client.send_cq);
}

void time_post_recv(CallBench& bench) {
  const std::unique_ptr<Qp> qp = spare_qp_in(bench, QpState::init);
  const Chunk buffer = bench.client.chunk(0, 1);
  bench.timed_ok([&] { return qp->post_receive(ReceiveRequest{.scatter = {&buffer, 1}}); });
}

/// Of a completion that is there already.
void time_poll_cq(CallBench& bench) {
  post_small_write(bench);
  bench.timed([&] { bench.client.await_completion(*bench.client.send_cq); });
}

void time_arm_cq(CallBench& bench) {
  const std::unique_ptr<Cq> cq = expect_made(make_cq(bench), "create_cq");
  bench.timed([&] { cq->arm(); });
}

template <CallBench::Scenario Scenario>
Experiment verb_by(std::string_view name, std::vector<std::uint64_t> sizes = {}) {
  return {name, ExperimentKind::verb, [](const Trial& trial) { return CallBench::run(trial, Scenario); },
          std::move(sizes)};
}

/// On a card without these verbs they switch on the hardware that they need, as the frwr mode does.
template <CallBench::Scenario Scenario>
Experiment what_if_verb_by(std::string_view name, std::vector<std::uint64_t> sizes = {}) {
  const auto run = [](const Trial& trial) {
    Trial changed = trial;
    changed.config.set("adapter.fast_register", "true", {});
    return CallBench::run(changed, Scenario);
  };
  return {name, ExperimentKind::verb, run, std::move(sizes)};
}

}  // namespace

std::vector<Experiment> verb_experiments() {
  using enum Life;
  return {
      verb_by<time_life<making, make_region>>("reg_phys_mr", region_sizes()),
      verb_by<time_life<ending, make_region>>("dereg_phys_mr", region_sizes()),
      verb_by<time_user_region<making>>("reg_mr", region_sizes()),
      verb_by<time_user_region<ending>>("dereg_mr", region_sizes()),
      verb_by<time_life<making, make_dma_region>>("get_dma_mr"),
      verb_by<time_life<making, make_fmr>>("fmr_alloc", region_sizes()),
      verb_by<time_fmr_map>("fmr_map", region_sizes()),
      verb_by<time_fmr_unmap>("fmr_unmap", region_sizes()),
      verb_by<time_life<ending, make_fmr>>("fmr_dealloc"),
      verb_by<time_pooled_fmr<making>>("fmr_pool_map", region_sizes()),
      verb_by<time_pooled_fmr<ending>>("fmr_pool_unmap"),
      verb_by<time_life<making, make_window>>("mw_alloc"),
      verb_by<time_bind<making>>("mw_bind", region_sizes()),
      verb_by<time_bind<ending>>("mw_unbind"),
      verb_by<time_life<ending, make_window>>("mw_dealloc"),
      what_if_verb_by<time_life<making, make_fast_region>>("frwr_alloc"),
      what_if_verb_by<time_fast_register<making>>("fast_register", {4 * kib, 32 * kib, 256 * kib}),
      what_if_verb_by<time_fast_register<ending>>("local_invalidate"),
      what_if_verb_by<time_life<ending, make_fast_region>>("frwr_dealloc"),
      verb_by<time_life<making, make_pd>>("alloc_pd"),
      verb_by<time_life<ending, make_pd>>("dealloc_pd"),
      verb_by<time_life<making, make_cq>>("create_cq"),
      verb_by<time_life<ending, make_cq>>("destroy_cq"),
      verb_by<time_life<making, create_spare_qp>>("create_qp"),
      verb_by<time_connect_qp>("connect_qp"),
      verb_by<time_destroy_qp>("destroy_qp"),
      verb_by<time_post_send>("post_send"),
      verb_by<time_post_recv>("post_recv"),
      verb_by<time_poll_cq>("poll_cq"),
      verb_by<time_arm_cq>("arm_cq"),
  };
}

}  // namespace hcasim
