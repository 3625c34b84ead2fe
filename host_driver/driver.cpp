#include "host_driver/driver.hpp"

#include "host_driver/core/event_queues.hpp"
#include "host_driver/verbs/pd.hpp"

namespace hcasim {
namespace {

constexpr std::uint32_t only_port = 1;
/// The doorbell records of one UAR serve the CQs first, then the QPs, and then the SRQs.
constexpr std::uint32_t max_qps =
    (icm_chunk_size / doorbell_record_size - Driver::max_srqs) / 2 - EventQueues::max_cqs;

template <typename Table>
Table queue_numbers(unsigned log_reserved, unsigned log_table, std::uint32_t most) {
  return {1U << log_reserved, std::min(1U << log_table, (1U << log_reserved) + most)};
}

}  // namespace

Driver::Driver(Platform& platform, const DriverParams& params)
    : platform_(platform),
      probe_(platform.probe()),
      params_(params),
      dma_(platform, params.iommu),
      frames_(platform, dma_, params.os.fragmentation),
      commands_(platform, frames_, params.costs.command),
      firmware_(platform, frames_, commands_, params_),
      table_memory_(platform, frames_, commands_, device(), params.costs.table_store),
      mtt_(platform, commands_, table_memory_, device(), params_),
      mpt_(platform, commands_, table_memory_, device()),
      multicast_(platform, commands_, table_memory_, device().layout),
      pds_(device().limits.reserved_pds, pd_count),
      cqs_(queue_numbers<decltype(cqs_)>(device().limits.log_reserved_cqs, device().layout.log_cqs,
                                         EventQueues::max_cqs)),
      qps_(queue_numbers<decltype(qps_)>(device().limits.log_reserved_qps, device().layout.log_qps, max_qps)),
      srqs_(queue_numbers<decltype(srqs_)>(device().limits.log_reserved_srqs, device().limits.log_max_srqs,
                                           max_srqs)) {
  open_adapter();
  event_queues_ = std::make_unique<EventQueues>(*this);
  platform_.on_interrupt([this] {
    if (event_queues_) event_queues_->on_interrupt();
  });
  commands_.open_event_slots(1U << device().firmware.log_max_commands);
  commands_.use_events(!params_.poll_commands);
  invariant(nop() == Errno::ok, "the NOP that tests the interrupt failed");
  commands_.require({Opcode::INIT_IB, only_port});
}

Driver::~Driver() { abandon(); }

void Driver::open_adapter() {
  if (table_memory_.hold(device().doorbell_records(), icm_chunk_size) != Errno::ok) {
    throw InputError({"host.memory"}, "too small to lend the adapter its doorbell records");
  }
  commands_.require({Opcode::INIT_HCA}, encode(device().layout));
  Encoded<AdapterInfo> adapter{};
  commands_.require({Opcode::QUERY_ADAPTER}, {}, adapter);
  adapter_info_ = decode<AdapterInfo>(adapter);

  own_pd_ = pds_.add(nullptr).value_or(Pd{});
  own_region_ = *install_physical_region(*this, own_pd_, Access::local_write);
}

void Driver::shut_down() {
  if (!running()) return;
  commands_.require({Opcode::CLOSE_IB, only_port});
  commands_.use_events(false);
  event_queues_.reset();
  own_region_.remove();
  own_region_ = {};
  commands_.require({Opcode::CLOSE_HCA});
  table_memory_.drop_all();
  firmware_.stop();
  abandon();
}

Errno Driver::nop() { return commands_.run({Opcode::NOP, 0x1F}).error(); }

Allocations Driver::allocations() const {
  return {mpt_.allocated(), mtt_.allocated_segments(), table_memory_.mapped_chunks(),    pds_.allocated(),
          cqs_.allocated(), qps_.allocated(),          probe_.level(Gauge::pinned_bytes)};
}

void Driver::charge_system_call() const {
  if (!running()) return;
  platform_.spend(costs().system_call);
  probe_.count(Counter::system_calls);
}

void Driver::charge_copy(std::uint64_t bytes) const {
  platform_.spend_copying(bytes, costs().copy_rate.time_for(bytes));
  probe_.count(Counter::copied_bytes, bytes);
}

std::uint32_t Driver::first_record(Cqn cqn) const { return 2 * cqs_.position(cqn); }

std::uint32_t Driver::first_record(Qpn qpn) const { return 2 * (EventQueues::max_cqs + qps_.position(qpn)); }

std::uint32_t Driver::record_of(Srqn srqn) const {
  return 2 * (EventQueues::max_cqs + max_qps) + srqs_.position(srqn);
}

void Driver::write_record(std::uint32_t record, std::uint32_t counter) const {
  platform_.store(table_memory_.host_address(device().doorbell_records() + record * doorbell_record_size),
                  be32(counter));
}

void Driver::notify_page_fault(const Eqe& fault) const {
  for (PageFaultListener* listener : fault_listeners_) listener->on_page_fault(fault);
}

void Driver::notify_reconnect() const {
  for (ReconnectListener* listener : reconnect_listeners_) listener->before_reconnect();
}

}  // namespace hcasim
