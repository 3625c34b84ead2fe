#include <endian.h>
#include <fcntl.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "bridges/exec/front/context.hpp"

#undef ibv_query_port

namespace hcasim::exec {
namespace {

struct ListedDevice : ibv_device {
  /// Vendors' libraries look behind an ibv_device to see whether it is theirs.
  std::array<std::byte, 256> provider_data{};
  std::uint32_t index = 0;
};

std::array<ListedDevice, device_names.size()>& listed_devices() {
  static auto devices = [] {
    std::array<ListedDevice, device_names.size()> made{};
    for (std::uint32_t index = 0; index < made.size(); ++index) {
      ListedDevice& device = made[index];
      device.index = index;
      device.node_type = IBV_NODE_CA;
      device.transport_type = IBV_TRANSPORT_IB;
      std::snprintf(device.name, sizeof device.name, "%s", device_names[index]);
      std::snprintf(device.dev_name, sizeof device.dev_name, "uverbs%u", index);
    }
    return made;
  }();
  return devices;
}

std::uint32_t index_of(ibv_device* device) { return static_cast<ListedDevice*>(device)->index; }

bool has_port(ibv_context* context, std::uint32_t port) {
  return port >= 1 && port <= opened(context).description.device.phys_port_cnt;
}

ibv_gid_entry gid_entry(ibv_context* context, std::uint32_t port) {
  constexpr std::uint64_t link_local_prefix = 0xFE80ULL << 48;
  ibv_gid_entry entry{.port_num = port, .gid_type = IBV_GID_TYPE_IB};
  entry.gid.global = {htobe64(link_local_prefix), htobe64(node_guid(opened(context).index) + port)};
  return entry;
}

}  // namespace

HCASIM_VERB ibv_device** ibv_get_device_list(int* count) {
  auto list = std::make_unique<std::array<ibv_device*, device_names.size() + 1>>();
  for (ListedDevice& device : listed_devices()) (*list)[device.index] = &device;
  if (count != nullptr) *count = static_cast<int>(device_names.size());
  return list.release()->data();
}

HCASIM_VERB void ibv_free_device_list(ibv_device** list) {
  delete reinterpret_cast<std::array<ibv_device*, device_names.size() + 1>*>(list);
}

HCASIM_VERB const char* ibv_get_device_name(ibv_device* device) { return device->name; }
HCASIM_VERB int ibv_get_device_index(ibv_device* device) { return static_cast<int>(index_of(device)); }
HCASIM_VERB __be64 ibv_get_device_guid(ibv_device* device) { return htobe64(node_guid(index_of(device))); }

HCASIM_VERB ibv_context* ibv_open_device(ibv_device* device) {
  std::optional<Pipe> events = open_pipe();
  std::optional<Pipe> life = open_pipe();
  // The server reaches the program's memory through this, which needs no right to trace it.
  const Descriptor memory(::open("/proc/self/mem", O_RDWR | O_CLOEXEC));
  if (!events || !life || !memory) return nullptr;

  auto context = std::make_unique<OpenDevice>();
  context->index = index_of(device);
  const std::array files{events->reader.get(), events->writer.get(), life->reader.get(), memory.get()};
  Reply reply = call(context.get(), Verb::open_device, 0, {}, files);
  if (reply.error != 0) return no_object(reply.error);
  context->handle = reply.handle;
  context->description = reply.results.take<DeviceDescription>();
  context->device = device;
  context->cmd_fd = life->writer.release();
  context->async_fd = events->reader.release();
  context->num_comp_vectors = 1;
  context->ops = {.alloc_mw = alloc_mw,
                  .bind_mw = bind_mw,
                  .dealloc_mw = dealloc_mw,
                  .poll_cq = poll_cq,
                  .req_notify_cq = req_notify_cq,
                  .post_send = post_send,
                  .post_recv = post_recv};
  return context.release();
}

HCASIM_VERB int ibv_close_device(ibv_context* context) {
  call(context, Verb::close_device, 0);
  ::close(context->cmd_fd);
  ::close(context->async_fd);
  delete &opened(context);
  return 0;
}

HCASIM_VERB int ibv_query_device(ibv_context* context, ibv_device_attr* attributes) {
  *attributes = opened(context).description.device;
  return 0;
}

HCASIM_VERB int ibv_query_port(ibv_context* context, std::uint8_t port, _compat_ibv_port_attr* attributes) {
  constexpr std::uint8_t polling = 2;
  if (!has_port(context, port)) return status(EINVAL);
  ibv_port_attr found = opened(context).description.port;
  if (port != cabled_port) {
    found.state = IBV_PORT_DOWN;
    found.phys_state = polling;
    found.lid = found.sm_lid = 0;
  }
  // Programs built against old headers have room for no more than this.
  std::memcpy(attributes, &found, offsetof(ibv_port_attr, flags));
  return 0;
}

HCASIM_VERB int ibv_query_gid(ibv_context* context, std::uint8_t port, int index, ibv_gid* gid) {
  if (!has_port(context, port) || index != 0) return minus_one(EINVAL);
  *gid = gid_entry(context, port).gid;
  return 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): libibverbs' names
HCASIM_VERB int _ibv_query_gid_ex(ibv_context* context, std::uint32_t port, std::uint32_t index,
                                  ibv_gid_entry* entry, std::uint32_t flags, std::size_t entry_size) {
  if (!has_port(context, port) || index != 0 || flags != 0 || entry_size < sizeof *entry)
    return status(EINVAL);
  *entry = gid_entry(context, port);
  return 0;
}

HCASIM_VERB ssize_t _ibv_query_gid_table(ibv_context* context, ibv_gid_entry* entries, std::size_t room,
                                         std::uint32_t flags, std::size_t entry_size) {
  const std::uint8_t ports = opened(context).description.device.phys_port_cnt;
  if (room < ports || flags != 0 || entry_size != sizeof *entries) return -EINVAL;
  for (std::uint32_t port = 1; port <= ports; ++port) entries[port - 1] = gid_entry(context, port);
  return ports;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

/// Private to rdma-core, whose ibv_devinfo calls it. Type 0 is InfiniBand.
HCASIM_VERB int ibv_query_gid_type(ibv_context* context, std::uint8_t port, unsigned index, int* type) {
  if (!has_port(context, port) || index != 0) return minus_one(EINVAL);
  *type = 0;
  return 0;
}

HCASIM_VERB int ibv_query_pkey(ibv_context* context, std::uint8_t port, int index, __be16* pkey) {
  if (!has_port(context, port) || index != 0) return minus_one(EINVAL);
  *pkey = default_pkey;
  return 0;
}

HCASIM_VERB int ibv_get_pkey_index(ibv_context* context, std::uint8_t port, __be16 pkey) {
  if (!has_port(context, port)) return minus_one(EINVAL);
  return pkey == default_pkey ? 0 : minus_one(ENOENT);
}

}  // namespace hcasim::exec
