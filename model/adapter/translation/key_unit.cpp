#include "model/adapter/translation/key_unit.hpp"

#include "firmware_cmds/key_operations.hpp"
#include "model/adapter/core.hpp"

namespace hcasim {

std::string_view KeyUnit::name_of(const FetchedWqe& wqe) {
  if (wqe.self.opcode == WqeOpcode::bind)
    return decode<BindSegment>(wqe.key_segment).length == 0 ? "unbind" : "bind";
  return wqe.self.opcode == WqeOpcode::fast_register ? "fast register" : "invalidate";
}

Time KeyUnit::book(const FetchedWqe& wqe, Time ready) {
  const KeyOperationParams& costs = core_.params.keys;
  Time cost = wqe.self.opcode == WqeOpcode::bind ? costs.bind : costs.invalidate;
  if (wqe.self.opcode == WqeOpcode::fast_register) {
    const std::uint64_t pages = page_list_length(decode<FastRegisterSegment>(wqe.key_segment));
    cost = costs.fast_register +
           costs.fast_register_per_entry * std::min<std::uint64_t>(pages, FastRegisterSegment::max_pages);
  }
  return unit_.book_ahead(sim_now(), std::max(wqe.fetched, ready), cost) + cost;
}

Flush KeyUnit::flush_for(HardwareQp& qp, const FetchedWqe& wqe) const {
  const KeyOperationParams& costs = core_.params.keys;
  if (wqe.self.opcode == WqeOpcode::bind) {
    return {core_.tpt.index_of(decode<BindSegment>(wqe.key_segment).new_rkey), costs.bind_scope, &qp,
            costs.bind_flush};
  }
  const Key key = wqe.self.opcode == WqeOpcode::fast_register
                      ? decode<FastRegisterSegment>(wqe.key_segment).key
                      : decode<InvalidateSegment>(wqe.key_segment).key;
  return {core_.tpt.index_of(key), FlushScope::key};
}

bool KeyUnit::fast_register_from_host(Pd pd, const FastRegisterSegment& request) {
  const std::uint64_t pages = page_list_length(request);
  if (pages == 0 || pages > FastRegisterSegment::max_pages) return false;
  std::array<std::byte, FastRegisterSegment::max_pages * mtt_entry_size> buffer;
  const Bytes list = Bytes(buffer).first(pages * mtt_entry_size);
  return core_.dma.read(request.page_list(), list, core_.tables.clock) &&
         fast_register(core_.tables, core_.params.card.chip, pd, request, list);
}

Time KeyUnit::carry_out(HardwareQp& qp, FetchedWqe& wqe) {
  const Chip chip = core_.params.card.chip;
  const Pd pd = qp.context.pd;
  core_.tables.clock = sim_now();
  bool allowed = false;
  if (wqe.self.opcode == WqeOpcode::bind) {
    core_.probe.count(Counter::binds);
    allowed = bind_window(core_.tables, chip, pd, decode<BindSegment>(wqe.key_segment));
  } else if (wqe.self.opcode == WqeOpcode::fast_register) {
    core_.probe.count(Counter::fast_registers);
    allowed = fast_register_from_host(pd, decode<FastRegisterSegment>(wqe.key_segment));
  } else {
    core_.probe.count(Counter::invalidates);
    allowed = invalidate_key(core_.tables, chip, pd, decode<InvalidateSegment>(wqe.key_segment).key);
  }
  const Time tables_written = core_.tables.clock;
  if (!allowed) {
    wqe.syndrome = Syndrome::window_bind;
    return tables_written;
  }
  const Flush flush = flush_for(qp, wqe);
  core_.dma_flush.apply(flush);
  return tables_written + flush.hold;
}

bool KeyUnit::invalidate_for_peer(HardwareQp& qp, Key key, Time& time) {
  const Time cost = core_.params.keys.invalidate;
  core_.probe.count(Counter::invalidates);
  core_.tables.clock = unit_.book(time, cost) + cost;
  if (!invalidate_key(core_.tables, core_.params.card.chip, qp.context.pd, key)) return false;
  time = core_.tables.clock;
  core_.dma_flush.apply({core_.tpt.index_of(key), FlushScope::key});
  return true;
}

}  // namespace hcasim
