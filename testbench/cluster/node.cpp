#include "testbench/cluster/node.hpp"

namespace hcasim {

void Task::join() {
  if (!finished_) ended_.wait();
}

Node::Node(const sc_core::sc_module_name& name, const NodeParams& params, Lid own_lid)
    : sc_module(name),
      lid(own_lid),
      memory(params.host.memory),
      memory_bus(params.host.memory_rate),
      cpu("cpu", params.host, memory_bus, probe),
      bus("bus", params.bus, memory, memory_bus, probe),
      adapter("adapter", params.adapter, probe, bus),
      platform(cpu, memory.bytes, bus, probe, params.adapter.card.traits, params.adapter.move_payload),
      cores_(params.host.cores) {
  cpu.mmio(bus.from_cpu);
  bus.to_adapter(adapter.bars);
  bus.post_writes_to(adapter.posted_writes());
  adapter.dma(bus.from_adapter);
  adapter.interrupt(interrupt_line);
  if (!params.adapter.identity.awaits_manager) {
    adapter.assign_lid(lid);
    adapter.interrupt_edges(cpu);
  }
  memory.on_dma_write = [this](Extent written, Time at) { cpu.notice_write(written, at); };
}

std::shared_ptr<Task> Node::start(std::string thread_name, std::function<void()> body) {
  auto task = std::make_shared<Task>();
  cpu.spawn(std::move(thread_name), [this, task, run = std::move(body)] {
    run();
    cpu.settle();
    task->finished_ = true;
    task->ended_.notify_at(sim_now());
  });
  return task;
}

std::vector<ResourceUse> Node::resources() const {
  std::vector<ResourceUse> all = adapter.resources();
  all.insert(all.begin(), {{"cpu", cpu.working() / cores_}, {"bus", bus.busy()}});
  return all;
}

}  // namespace hcasim
