#include <endian.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include "bridges/exec/front/context.hpp"

#undef ibv_query_port

namespace hcasim::exec {
namespace {

constexpr std::uint16_t only_pkey = 0xFFFF;

struct ListedDevice : SafeDevice {
  std::uint32_t index = 0;
};

std::optional<std::uint32_t> number_in(const char* variable) {
  const char* text = std::getenv(variable);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return static_cast<std::uint32_t>(std::strtoul(text, nullptr, 10));
}

/// A rank of an MPI job is on one node, and the ranks go round the nodes. Any other process sees them all.
std::optional<std::uint32_t> own_node(std::uint32_t nodes) {
  for (const char* variable : {"HCASIM_NODE", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"}) {
    if (const std::optional<std::uint32_t> number = number_in(variable)) return *number % nodes;
  }
  return std::nullopt;
}

std::vector<ListedDevice>& listed_devices() {
  // Never destroyed, so that verbs still work in exit handlers.
  static auto* const devices = [] {
    const std::uint32_t nodes = std::clamp(number_in(nodes_variable).value_or(2), 1U, max_devices);
    auto* made = new std::vector<ListedDevice>;
    for (std::uint32_t index = 0; index < nodes; ++index) {
      if (own_node(nodes).value_or(index) != index) continue;
      ListedDevice& device = made->emplace_back();
      device.index = index;
      device.node_type = IBV_NODE_CA;
      device.transport_type = IBV_TRANSPORT_IB;
      std::snprintf(device.name, sizeof device.name, "mthca%u", index);
      std::snprintf(device.dev_name, sizeof device.dev_name, "uverbs%u", index);
    }
    return made;
  }();
  return *devices;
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

int query_device_ex(ibv_context* context, const ibv_query_device_ex_input* /*input*/,
                    ibv_device_attr_ex* attributes, std::size_t size) {
  ibv_device_attr_ex found{.orig_attr = opened(context).description.device};
  found.device_cap_flags_ex = found.orig_attr.device_cap_flags;
  found.phys_port_cnt_ex = found.orig_attr.phys_port_cnt;
  std::memset(attributes, 0, size);
  std::memcpy(attributes, &found, std::min(size, sizeof found));
  return 0;
}

int query_port(ibv_context* context, std::uint8_t port, ibv_port_attr* attributes, std::size_t size) {
  Reply reply = call(context, Verb::query_port, 0, Message().put(port));
  if (reply.error != 0) return status(reply.error);
  const auto found = reply.results.take<ibv_port_attr>();
  std::memset(attributes, 0, size);
  std::memcpy(attributes, &found, std::min(size, sizeof found));
  return 0;
}

void offer_verbs(ibv_context* context) {
  ibv_context_ops& verbs = context->ops;
  verbs.alloc_mw = alloc_mw;
  verbs.bind_mw = bind_mw;
  verbs.dealloc_mw = dealloc_mw;
  verbs.poll_cq = poll_cq;
  verbs.req_notify_cq = req_notify_cq;
  verbs.post_srq_recv = post_srq_recv;
  verbs.post_send = post_send;
  verbs.post_recv = post_recv;
  verbs_get_ctx(context)->query_device_ex = query_device_ex;
  verbs_get_ctx(context)->query_port = query_port;
}

}  // namespace

HCASIM_VERB ibv_device** ibv_get_device_list(int* count) {
  std::vector<ListedDevice>& devices = listed_devices();
  auto** list = new ibv_device* [devices.size() + 1] {};
  for (std::size_t i = 0; i < devices.size(); ++i) list[i] = &devices[i];
  if (count != nullptr) *count = static_cast<int>(devices.size());
  return list;
}

HCASIM_VERB void ibv_free_device_list(ibv_device** list) { delete[] list; }

HCASIM_VERB const char* ibv_get_device_name(ibv_device* device) { return device->name; }
HCASIM_VERB int ibv_get_device_index(ibv_device* device) { return static_cast<int>(index_of(device)); }
HCASIM_VERB __be64 ibv_get_device_guid(ibv_device* device) { return htobe64(node_guid(index_of(device))); }

HCASIM_VERB ibv_context* ibv_open_device(ibv_device* device) {
  std::optional<Pipe> events = open_pipe();
  std::optional<Pipe> life = open_pipe();
  // The server reaches the program's memory through this, which needs no right to trace it.
  const Descriptor memory(::open("/proc/self/mem", O_RDWR | O_CLOEXEC));
  if (!events || !life || !memory) return nullptr;

  const Descriptor unmapped(
      static_cast<int>(::syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY)));
  std::vector files{events->reader.get(), events->writer.get(), life->reader.get(), memory.get()};
  if (unmapped) files.push_back(unmapped.get());

  // NOLINTNEXTLINE(modernize-make-unique): its context cannot be moved, so it must be built in place.
  std::unique_ptr<OpenDevice> own(new OpenDevice{{device, life->writer.release()}, index_of(device)});
  ibv_context* context = own->library.context();
  if (context == nullptr) return nullptr;
  LibraryContext::owner_of(context) = own.get();
  Reply reply = call(context, Verb::open_device, 0, {}, files);
  if (reply.error != 0) return no_object(reply.error);

  own->handle = reply.handle;
  own->description = reply.results.take<DeviceDescription>();
  context->async_fd = events->reader.release();
  context->num_comp_vectors = 1;
  offer_verbs(context);
  return own.release()->library.context();
}

HCASIM_VERB int ibv_close_device(ibv_context* context) {
  call(context, Verb::close_device, 0);
  delete &opened(context);
  return 0;
}

HCASIM_VERB int ibv_query_device(ibv_context* context, ibv_device_attr* attributes) {
  *attributes = opened(context).description.device;
  return 0;
}

HCASIM_VERB int ibv_query_port(ibv_context* context, std::uint8_t port, _compat_ibv_port_attr* attributes) {
  // Programs built against old headers have room for no more than this.
  return query_port(context, port, reinterpret_cast<ibv_port_attr*>(attributes),
                    offsetof(ibv_port_attr, flags));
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
  *pkey = only_pkey;
  return 0;
}

HCASIM_VERB int ibv_get_pkey_index(ibv_context* context, std::uint8_t port, __be16 pkey) {
  if (!has_port(context, port)) return minus_one(EINVAL);
  return pkey == only_pkey ? 0 : minus_one(ENOENT);
}

}  // namespace hcasim::exec
