#include "model/adapter/translation/key_unit.hpp"

#include "model/adapter/translation/key_operations.hpp"

namespace hcasim {

std::string_view KeyUnit::name_of(const FetchedWqe& wqe) {
  if (wqe.self.opcode == WqeOpcode::bind)
    return decode<BindSegment>(wqe.key_segment).length == 0 ? "unbind" : "bind";
  return wqe.self.opcode == WqeOpcode::fast_register ? "fast register" : "invalidate";
}

Time KeyUnit::book(const FetchedWqe& wqe, Time ready) {
  Time cost = wqe.self.opcode == WqeOpcode::bind ? costs_.bind : costs_.invalidate;
  if (wqe.self.opcode == WqeOpcode::fast_register) {
    const std::uint64_t pages = page_list_length(decode<FastRegisterSegment>(wqe.key_segment));
    cost = costs_.fast_register +
           costs_.fast_register_per_entry * std::min<std::uint64_t>(pages, FastRegisterSegment::max_pages);
  }
  return unit_.book_ahead(sim_now(), std::max(wqe.fetched, ready), cost) + cost;
}

Flush KeyUnit::flush_for(const QpContext& qp, const FetchedWqe& wqe) const {
  if (wqe.self.opcode == WqeOpcode::bind) {
    return {tpt_.index_of(decode<BindSegment>(wqe.key_segment).new_rkey), costs_.bind_scope, qp.local_qpn,
            costs_.bind_flush};
  }
  const Key key = wqe.self.opcode == WqeOpcode::fast_register
                      ? decode<FastRegisterSegment>(wqe.key_segment).key
                      : decode<InvalidateSegment>(wqe.key_segment).key;
  return {tpt_.index_of(key), FlushScope::key};
}

bool KeyUnit::fast_register_from_host(TimedTables& tables, Pd pd, const FetchedWqe& wqe) {
  const auto request = decode<FastRegisterSegment>(wqe.key_segment);
  const std::uint64_t pages = page_list_length(request);
  if (pages == 0 || pages > FastRegisterSegment::max_pages) return false;
  const std::size_t list_size = pages * mtt_entry_size;
  if (request.list_follows) {
    return list_size <= wqe.inline_data.size() &&
           fast_register(tables, chip_, pd, request, ConstBytes(wqe.inline_data).first(list_size));
  }

  // The unit does nothing else while it waits for the list.
  std::array<std::byte, FastRegisterSegment::max_pages * mtt_entry_size> buffer;
  const Bytes list = Bytes(buffer).first(list_size);
  const bool fetched = dma_.read(request.page_list(), list, tables.time);
  unit_.book(sim_now(), tables.time - sim_now());
  return fetched && fast_register(tables, chip_, pd, request, list);
}

[[gnu::flatten, gnu::noinline]] Time KeyUnit::carry_out(const QpContext& qp, FetchedWqe& wqe) {
  const Pd pd = qp.pd;
  TimedTables tables(tables_, sim_now());
  bool allowed = false;
  if (wqe.self.opcode == WqeOpcode::bind) {
    probe_.count(Counter::binds);
    allowed = bind_window(tables, chip_, pd, decode<BindSegment>(wqe.key_segment));
  } else if (wqe.self.opcode == WqeOpcode::fast_register) {
    probe_.count(Counter::fast_registers);
    allowed = fast_register_from_host(tables, pd, wqe);
  } else {
    probe_.count(Counter::invalidates);
    allowed = invalidate_key(tables, chip_, pd, decode<InvalidateSegment>(wqe.key_segment).key);
  }
  const Time tables_written = tables.time;
  if (!allowed) {
    wqe.syndrome = Syndrome::window_bind;
    return tables_written;
  }
  const Flush flush = flush_for(qp, wqe);
  flush_.apply(flush);
  return tables_written + flush.hold;
}

bool KeyUnit::invalidate_for_peer(Pd pd, Key key, Time& time) {
  const Time cost = costs_.invalidate;
  probe_.count(Counter::invalidates);
  TimedTables tables(tables_, unit_.book(time, cost) + cost);
  if (!invalidate_key(tables, chip_, pd, key)) return false;
  time = tables.time;
  flush_.apply({tpt_.index_of(key), FlushScope::key});
  return true;
}

}  // namespace hcasim
