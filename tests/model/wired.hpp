#pragma once

#include "host_driver/verbs/qp.hpp"
#include "host_driver/verbs/region.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {

inline constexpr Access all_rights =
    Access::local_write | Access::remote_read | Access::remote_write | Access::bind;

/// A node that is up, with a QP and a buffer under an all-memory key. Its methods are for the director.
struct WiredEnd {
  WiredEnd(Node& host, const Config& config);

  void on(const std::function<void()>& body) const { node.call(body); }
  Chunk chunk(std::uint32_t offset, std::uint32_t length) const {
    return {region.key(), {buffer.address().value + offset}, length};
  }
  void fill(std::uint32_t offset, std::uint32_t length, int value) const;
  /// How many bytes of a range have that value.
  std::size_t count(std::uint32_t offset, std::uint32_t length, int value) const;

  QpAttributes path_to(const WiredEnd& peer, const Qp& remote) const;
  /// A further QP on the same CQ. It lasts to the end of the process.
  Qp& new_qp(const QpCapacity& capacity = {}) const;
  void connect(Qp& own, const WiredEnd& peer, const Qp& remote) const;

  void post(const std::vector<SendRequest>& requests) const;
  void receive(Chunk into, std::uint64_t id = 0) const;
  /// Polls until there is a completion.
  Completion next() const;
  /// One signalled RDMA between the start of this end's buffer and `remote`; returns how it ended.
  Syndrome rdma(WqeOpcode opcode, Chunk remote) const;
  Status command(const Command& command, ConstBytes input = {}, Bytes output = {}) const;

  Node& node;
  Driver* driver = nullptr;
  std::unique_ptr<ProtectionDomain> pd;
  std::unique_ptr<Cq> cq;
  std::unique_ptr<Qp> qp;
  DmaMemory buffer;
  MemoryRegion region;
  std::vector<EventType> events;
};

/// An end on each node, with its QP not yet connected.
std::vector<WiredEnd*> bring_up(Cluster& nodes, const Config& config);
void rewire(WiredEnd& a, WiredEnd& b, const std::function<void(QpAttributes&)>& adjust = {});
void on_wired(const std::string& adapter, const std::vector<std::string>& overrides,
              const std::function<void(WiredEnd&, WiredEnd&)>& body);

}  // namespace hcasim::test
