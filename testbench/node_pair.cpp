#include "testbench/node_pair.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

#ifdef HCASIM_SANITIZE
#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace hcasim {
namespace {

/// SystemC tells ASan of each thread's stack but not of the main one, where exceptions would then look like
/// overflows.
void return_to_main_stack() {
#ifdef HCASIM_SANITIZE
  pthread_attr_t attributes;
  void* bottom = nullptr;
  std::size_t size = 0;
  ::pthread_getattr_np(::pthread_self(), &attributes);
  ::pthread_attr_getstack(&attributes, &bottom, &size);
  ::pthread_attr_destroy(&attributes);
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, bottom, size);
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
#endif
}

const char* without_banner(const char* name) {
  ::setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
  sc_core::sc_report_handler::set_actions(sc_core::SC_WARNING, sc_core::SC_THROW);
  return name;
}

NodeParams reseeded(NodeParams params) {
  params.adapter.seed = mix_bits(params.adapter.seed + 1);
  return params;
}

std::string describe_deadlock(const NodePair& pair) {
  std::map<std::string, int> waits;
  for (const Node* node : {&pair.client, &pair.server}) {
    for (const std::string& wait : node->cpu.waiting())
      ++waits[fmt::format("on the {}, {}", node->basename(), wait)];
  }
  std::vector<std::string> lines;
  lines.reserve(waits.size());
  for (const auto& [wait, threads] : waits)
    lines.push_back(threads > 1 ? fmt::format("{} ({} threads)", wait, threads) : wait);
  return fmt::format("deadlock at {}: {}", human_time(sim_now().us()),
                     lines.empty() ? "every thread is idle" : join(lines, "; "));
}

}  // namespace

void Task::join() {
  if (!finished_) sc_core::wait(ended_);
}

Node::Node(const sc_core::sc_module_name& name, const NodeParams& params)
    : sc_module(name),
      memory("memory", params.host.memory),
      cpu("cpu", params.host, probe),
      bus("bus", params.bus, probe),
      adapter("adapter", params.adapter, probe),
      platform(cpu, memory.bytes, probe, params.adapter.card.chip, params.adapter.move_payload),
      cores_(params.host.cores) {
  cpu.mmio(bus.from_cpu);
  bus.to_adapter(adapter.bars);
  adapter.dma(bus.from_adapter);
  bus.to_memory(memory.dma);
  adapter.interrupt(interrupt_);
  cpu.interrupt(interrupt_);
  memory.on_dma_write = [this](Extent written, Time at) { cpu.notice_write(written, at); };
}

std::shared_ptr<Task> Node::start(std::string thread_name, std::function<void()> body) {
  auto task = std::make_shared<Task>();
  cpu.spawn(std::move(thread_name), [this, task, run = std::move(body)] {
    run();
    cpu.settle();
    task->finished_ = true;
    task->ended_.notify();
  });
  return task;
}

std::vector<ResourceUse> Node::resources() const {
  std::vector<ResourceUse> all = adapter.resources();
  all.insert(all.begin(), {{"cpu", cpu.working() / cores_}, {"bus", bus.busy()}});
  return all;
}

NodePair::NodePair(const NodeParams& params)
    : client(without_banner("client"), params),
      server("server", reseeded(params)),
      link("link", params.link, client.probe, server.probe) {
  link.connect(client.adapter, server.adapter);
}

void NodePair::run(const std::function<void()>& director) {
  bool finished = false;
  std::exception_ptr failure;
  sc_core::sc_spawn_options options;
  options.set_stack_size(4 * mib);
  sc_core::sc_spawn(
      [&] {
        try {
          director();
        } catch (const sc_core::sc_unwind_exception&) {
          throw;
        } catch (...) {
          failure = std::current_exception();
        }
        finished = true;
        sc_core::sc_pause();
      },
      sc_core::sc_gen_unique_name("director"), &options);
  sc_core::sc_start();
  return_to_main_stack();

  for (const std::exception_ptr& thrown : {client.cpu.failure(), server.cpu.failure(), failure}) {
    if (thrown) std::rethrow_exception(thrown);
  }
  if (!finished) throw SimulationError(describe_deadlock(*this));
}

std::vector<ResourceUse> NodePair::resources() const {
  std::vector<ResourceUse> all{{"link", std::max(link.a_to_b.busy(), link.b_to_a.busy())}};
  for (const Node* node : {&client, &server}) {
    for (const ResourceUse& use : node->resources())
      all.push_back({fmt::format("{}_{}", node->basename(), use.name), use.busy});
  }
  return all;
}

}  // namespace hcasim
