#pragma once

#include "model/adapter/adapter_params.hpp"
#include "model/fabric/bus_params.hpp"
#include "model/fabric/link_params.hpp"
#include "model/host/host_params.hpp"

namespace hcasim {

/// No simulation may have more nodes.
inline constexpr std::uint32_t max_nodes = 4096;

/// The hardware of a node and of its cable, and the switch if there is one.
struct NodeParams {
  AdapterParams adapter;
  BusParams bus;
  LinkParams link;
  HostParams host;
  SwitchParams crossbar;
};

inline std::uint64_t read_seed(ParamReader& p) {
  return p.as(ParamKind::workload)
      .count("workload.seed", "Seed of every random choice in a run", {0, std::uint64_t{1} << 53});
}

inline NodeParams read_node_params(ParamReader& p) {
  NodeParams node{read_adapter_params(p), read_bus_params(p), read_link_params(p), read_host_params(p),
                  read_switch_params(p)};
  node.adapter.seed = read_seed(p);
  return node;
}

}  // namespace hcasim
