// The verbs that make, change and destroy something, each timed from its call until its effect is there.
#include "bridges/measure/experiment.hpp"

namespace hcasim::measure {
namespace {

constexpr std::uint32_t queue_depth = 64;

enum class Life : std::uint8_t { making, ending };

template <Life Part>
std::vector<double> time_life(auto make) {
  return repeat([&] {
    decltype(make()) made;
    const double making = time_of([&] { made = make(); });
    const double ending = time_of([&] { made.reset(); });
    return Part == Life::making ? making : ending;
  });
}

template <Life Part>
Samples time_region(const Device& device, FarEnd& /*far*/, const Trial& trial) {
  const Buffer buffer(trial.size, trial.pages);
  Samples samples{time_life<Part>([&] { return buffer.register_in(device); })};
  if (trial.pages == Pages::huge) samples.settings = {"os.huge_pages=true"};
  return samples;
}

Owned<ibv_mw> make_window(const Device& device) {
  if ((device.attributes().device_cap_flags & IBV_DEVICE_MEM_WINDOW) == 0)
    throw Lacking("the device, or its driver, has no memory windows of type 1");
  return own(ibv_alloc_mw(device.pd(), IBV_MW_TYPE_1), "ibv_alloc_mw");
}

template <Life Part>
Samples time_window(const Device& device, FarEnd& /*far*/, const Trial& /*trial*/) {
  return {time_life<Part>([&] { return make_window(device); })};
}

template <Life Part>
Samples time_bind(const Device& device, FarEnd& far, const Trial& trial) {
  const std::uint64_t length = std::max<std::uint64_t>(trial.size, 1);
  const Buffer buffer(length);
  Owned<ibv_mr> region;  // It must outlive the window.
  const Owned<ibv_mw> window = make_window(device);
  region = buffer.register_in(device, IBV_ACCESS_MW_BIND);
  Connection connection(device, far, {.message = 1}, {.message = 1});
  const auto bind_to = [&](std::uint64_t bytes) {
    ibv_mw_bind bind{0, IBV_SEND_SIGNALED, {region.get(), buffer.address(), bytes, IBV_ACCESS_REMOTE_WRITE}};
    return time_of([&] {
      require(ibv_bind_mw(connection.near.first_qp(), window.get(), &bind), "ibv_bind_mw");
      spin_until([&] { return connection.near.take_send_completions() != 0; });
    });
  };
  return {repeat([&] {
    const double binding = bind_to(length);
    const double unbinding = bind_to(0);
    return Part == Life::making ? binding : unbinding;
  })};
}

template <Life Part>
Samples time_cq(const Device& device, FarEnd& /*far*/, const Trial& /*trial*/) {
  return {time_life<Part>([&] { return device.create_cq(queue_depth); })};
}

enum class QpStep : std::uint8_t { create, connect, destroy };

/// The QP is connected to itself, and carries nothing.
template <QpStep Step>
Samples time_qp(const Device& device, FarEnd& /*far*/, const Trial& /*trial*/) {
  const PortAddress own_port = device.address();
  const Owned<ibv_cq> cq = device.create_cq(queue_depth);
  return {repeat([&] {
    Owned<ibv_qp> qp;
    const std::array times{
        time_of([&] { qp = device.create_qp(cq.get(), cq.get(), queue_depth, queue_depth); }),
        time_of([&] { device.connect(qp.get(), own_port, qp->qp_num); }), time_of([&] { qp.reset(); })};
    return times[static_cast<std::size_t>(Step)];
  })};
}

}  // namespace

std::vector<Experiment> call_experiments() {
  using enum Life;
  const std::vector<std::uint64_t> regions{4 << 10, 32 << 10, 256 << 10, 2 << 20, 16 << 20};
  const std::vector<std::uint64_t> no_size{0};
  return {
      {"reg_mr",
       Kind::registration,
       time_region<making>,
       regions,
       {"firmware.SW2HW_MPT.base", "os.pin_page"}},
      {"dereg_mr",
       Kind::registration,
       time_region<ending>,
       regions,
       {"firmware.HW2SW_MPT.base", "os.unpin_page"}},
      {"mw_alloc", Kind::call, time_window<making>},
      {"mw_bind", Kind::call, time_bind<making>, {4 << 10, 2 << 20}, {"bind.execute"}},
      {"mw_unbind", Kind::call, time_bind<ending>},
      {"mw_dealloc", Kind::call, time_window<ending>},
      {"create_cq", Kind::call, time_cq<making>, no_size, {"firmware.SW2HW_CQ.base"}},
      {"destroy_cq", Kind::call, time_cq<ending>, no_size, {"firmware.HW2SW_CQ.base"}},
      {"create_qp", Kind::call, time_qp<QpStep::create>},
      {"connect_qp", Kind::call, time_qp<QpStep::connect>, no_size, {"firmware.INIT2RTR.base"}},
      {"destroy_qp", Kind::call, time_qp<QpStep::destroy>, no_size, {"firmware.ERR2RST.base"}},
  };
}

}  // namespace hcasim::measure
