#include "model/adapter/adapter_params.hpp"

namespace hcasim {
namespace {

TptParams read_tpt_params(ParamReader& p) {
  TptParams tpt{
      .mpt_cache = read_cache_params(p, "tpt.mpt_cache"),
      .mtt_cache = read_cache_params(p, "tpt.mtt_cache"),
      .lookup = p.time("tpt.lookup", "Time of each lookup in the MPT cache or the MTT cache"),
      .sync_stall = p.time("tpt.sync_stall", "How long SYNC_TPT stops all traffic, once DMA has drained"),
      .drains_all =
          p.flag("tpt.hw2sw_drains_all", "HW2SW_MPT waits for all DMA, and not only for its own key's"),
      .broken_sync =
          p.flag("tpt.broken_sync", "A fault for testing the audit: SYNC_TPT leaves the caches as they are"),
      .ddr_latency = p.time("adapter.ddr_latency", "Time to reach Tavor's DDR"),
      .ddr_rate = p.rate("adapter.ddr_rate", "Data rate of Tavor's DDR"),
      .hw2sw_wipes =
          p.flag("tpt.hw2sw_wipes", "HW2SW_MPT stops all traffic and wipes the caches, as SYNC_TPT does"),
  };
  tpt.mtt_cache.line =
      p.count32("tpt.mtt_cache.line", "MTT entries in a line, all fetched by one miss", {1, 64, true});
  return tpt;
}

EngineParams read_engine_params(ParamReader& p) {
  return {
      .doorbell = p.time("adapter.doorbell", "Send engine time to take up a queue after its doorbell"),
      .send_wqe = p.time("adapter.send_wqe", "Send engine time to start each WQE"),
      .receive_message = p.time("adapter.receive_message", "Receive engine time to start each message"),
      .read_response = p.time("adapter.read_response", "Send engine time to start answering an RDMA read"),
      .completion = p.time("adapter.completion", "Time to make a CQE or an EQE, before its DMA"),
      .prefetch_packets = p.count32("adapter.send_buffer",
                                    "Packets of a message that are fetched ahead of the link", {1, 64}),
      .send_quantum = p.size32("adapter.send_quantum",
                               "Bytes of a message that the send engine sends before it turns to another QP",
                               {256, mib, true}),
      .shared =
          p.count32("adapter.engines",
                    "Engines that sending and receiving share, each free again once it has looked a burst "
                    "up; 0 for one send and one receive engine, held until the burst has moved",
                    {0, 256}),
      .wqe_prefetch = p.count32("adapter.wqe_prefetch",
                                "WQEs of each queue that are fetched before they are needed", {0, 256}),
      .read_delay = p.time("adapter.read_delay",
                           "From accepting an RDMA read until an engine can start on its response"),
  };
}

KeyOperationParams read_key_operation_params(ParamReader& p) {
  return {
      .bind =
          p.time("bind.execute", "Time to check and carry out a window bind, apart from its table accesses"),
      .bind_flush = p.time("bind.dma_flush", "How long a bind holds its queue once DMA has drained"),
      .bind_scope = p.choice<FlushScope>(
          "bind.flush_scope", "Whose DMA a bind waits for; with adapter, all DMA also stops during the flush",
          {"key", "qp", "adapter"}),
      .bind_fence = p.choice<ImplicitFence>("bind.implicit_fence",
                                            "Which earlier WQEs a bind waits for even without its fence bit",
                                            {"none", "reads", "all"}),
      .fast_register = p.time("fast_register.execute", "Time of a fast-register WQE, apart from its DMA"),
      .fast_register_per_entry =
          p.time("fast_register.per_entry", "Further time for each page of a fast-register WQE"),
      .invalidate = p.time("fast_register.invalidate", "Time to invalidate a key"),
      .invalidate_fence = p.choice<ImplicitFence>("fast_register.invalidate_fence",
                                                  "Which earlier WQEs a local invalidate waits for",
                                                  {"none", "reads", "all"}),
  };
}

}  // namespace

AdapterParams read_adapter_params(ParamReader& p) {
  return {
      .card = read_card_profile(p),
      .cycle = p.period("adapter.clock", "The adapter's clock, which sets the length of the unit cy"),
      .firmware_processors = p.count32("firmware.processors", "Commands that can execute at once", {1, 64}),
      .command_costs = read_command_costs(p),
      .tpt = read_tpt_params(p),
      .engines = read_engine_params(p),
      .keys = read_key_operation_params(p),
      .burst = p.as(ParamKind::setting)
                   .size32("sim.burst", "Payload that one simulation step moves, but at least one packet",
                           {256, mib, true}),
      .context_cache = read_cache_params(p, "adapter.context_cache"),
      .failed_qp_poll =
          p.as(ParamKind::choice)
              .time(
                  "firmware.failed_qp_poll",
                  "How often a card with doorbell records looks for receives posted to a QP that has failed"),
  };
}

}  // namespace hcasim
