// SPDX-License-Identifier: MIT
// The adapter's PCI function, which is preloaded into QEMU. It holds no state of the adapter: each access
// goes to the simulation, which also says how far the guest may run. This file includes QEMU's GPL headers,
// so it is built on the user's machine, and no binary of it is distributed.

// clang-format off: QEMU wants this header first.
#include "qemu/osdep.h"
// clang-format on

#include "hw/9pfs/virtio-9p.h"
#include "hw/core/cpu.h"
#include "hw/pci/pci.h"
#include "hw/pci/pci_bridge.h"
#include "hw/qdev-properties.h"
#include "hw/virtio/virtio-pci.h"
#include "lock_step.h"
#include "qapi/error.h"
#include "qemu/timer.h"
#include "qemu_clock.h"
#include "qemu_flags.h"
#include "qemu_folders.h"

enum { bar_count = 3, mellanox = 0x15B3, infiniband_adapter = 0x0C06, tavor_bridge = 0x5A46 };

typedef struct Adapter {
  PCIDevice pci;
  MemoryRegion bars[bar_count];
  QEMUTimer limit;
  // Properties.
  int32_t socket;
  uint16_t device_id;
  uint64_t bar_sizes[bar_count];
} Adapter;

/// A guest has only one.
static Adapter* adapter;

static int64_t guest_time(void) { return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL); }

/// Returns the data of a read.
static uint64_t stop_guest(struct GuestRequest request, int64_t idle_for) {
  request.time = guest_time();
  request.idle_until = idle_for < 0 ? INT64_MAX : request.time + idle_for;
  struct GuestReply reply;
  if (TEMP_FAILURE_RETRY(write(adapter->socket, &request, sizeof request)) != sizeof request ||
      TEMP_FAILURE_RETRY(read(adapter->socket, &reply, sizeof reply)) != sizeof reply) {
    _exit(0);  // The simulation has ended.
  }
  stall_for(reply.resume - request.time);
  // The line comes first: setting a timer makes the clock of an idle guest jump to it.
  pci_set_irq(&adapter->pci, (int)reply.interrupt);
  timer_mod(&adapter->limit, reply.limit);
  return ldq_le_p(reply.data);
}

static void on_limit(void* unused) {
  (void)unused;
  const bool idle = first_cpu->halted && !cpu_has_work(first_cpu);
  const int64_t idle_for = idle ? qemu_clock_deadline_ns_all(QEMU_CLOCK_VIRTUAL, QEMU_TIMER_ATTR_ALL) : 0;
  stop_guest((struct GuestRequest){.stop = guest_reached_limit}, idle_for);
}

static struct GuestRequest access_to(const MemoryRegion* bar, enum GuestStop stop, hwaddr offset,
                                     unsigned size) {
  return (struct GuestRequest){
      .stop = stop, .bar = (uint32_t)(bar - adapter->bars), .offset = (uint32_t)offset, .size = size};
}

static uint64_t read_bar(void* bar, hwaddr offset, unsigned size) {
  return stop_guest(access_to(bar, guest_reads, offset, size), 0);
}

static void write_bar(void* bar, hwaddr offset, uint64_t data, unsigned size) {
  struct GuestRequest request = access_to(bar, guest_writes, offset, size);
  stq_le_p(request.data, data);
  stop_guest(request, 0);
}

static const MemoryRegionOps bar_accesses = {.read = read_bar,
                                             .write = write_bar,
                                             .endianness = DEVICE_LITTLE_ENDIAN,
                                             .valid = {.min_access_size = 1, .max_access_size = 8},
                                             .impl = {.min_access_size = 1, .max_access_size = 8}};

static void stop_for_folder(enum GuestStop stop) { stop_guest((struct GuestRequest){.stop = stop}, 0); }

/// Nothing else checks that this file was built for the QEMU that it runs in.
static bool layouts_agree(void) {
  return object_type_get_instance_size(TYPE_PCI_DEVICE) == sizeof(PCIDevice) &&
         object_type_get_instance_size(TYPE_PCI_BRIDGE) == sizeof(PCIBridge) &&
         object_type_get_instance_size(TYPE_VIRTIO_PCI) == sizeof(VirtIOPCIProxy) &&
         object_type_get_instance_size(TYPE_VIRTIO_9P) == sizeof(V9fsVirtioState) &&
         object_type_get_instance_size(TYPE_CPU) == sizeof(CPUState);
}

/// The shared folders must come before this device on the command line.
static void realize(PCIDevice* device, Error** error) {
  if (!layouts_agree()) {
    error_setg(error, "the adapter was built for another QEMU");
    return;
  }
  adapter = (Adapter*)device;
  pci_config_set_device_id(device->config, adapter->device_id);
  pci_config_set_interrupt_pin(device->config, 1);
  for (int bar = 0; bar < bar_count && adapter->bar_sizes[bar] != 0; ++bar) {
    MemoryRegion* region = &adapter->bars[bar];
    memory_region_init_io(region, OBJECT(device), &bar_accesses, region, "hcasim", adapter->bar_sizes[bar]);
    pci_register_bar(device, 2 * bar,
                     PCI_BASE_ADDRESS_MEM_TYPE_64 | (bar == 0 ? 0 : PCI_BASE_ADDRESS_MEM_PREFETCH), region);
  }
  guard_control_flags();
  make_clock_repeatable();
  make_folders_repeatable(pci_device_root_bus(device), stop_for_folder);
  timer_init_ns(&adapter->limit, QEMU_CLOCK_VIRTUAL, on_limit, NULL);
  timer_mod(&adapter->limit, 1);
}

static Property properties[] = {
    DEFINE_PROP_INT32("socket", Adapter, socket, -1),
    DEFINE_PROP_UINT16("device-id", Adapter, device_id, 0),
    DEFINE_PROP_UINT64("bar0", Adapter, bar_sizes[0], 0),
    DEFINE_PROP_UINT64("bar2", Adapter, bar_sizes[1], 0),
    DEFINE_PROP_UINT64("bar4", Adapter, bar_sizes[2], 0),
    DEFINE_PROP_END_OF_LIST(),
};

static void describe(ObjectClass* type, void* unused) {
  (void)unused;
  PCIDeviceClass* function = PCI_DEVICE_CLASS(type);
  function->realize = realize;
  function->vendor_id = mellanox;
  function->class_id = infiniband_adapter;
  function->revision = 0xA1;
  device_class_set_props(DEVICE_CLASS(type), properties);
}

// Tavor sits behind a PCI-X bridge of its own, and the driver warns if it finds none.

static void realize_bridge(PCIDevice* device, Error** error) {
  enum { capability_size = 16 };
  pci_bridge_initfn(device, TYPE_PCI_BUS);
  pci_add_capability(device, PCI_CAP_ID_PCIX, 0, capability_size, error);
}

static void describe_bridge(ObjectClass* type, void* unused) {
  (void)unused;
  PCIDeviceClass* function = PCI_DEVICE_CLASS(type);
  function->realize = realize_bridge;
  function->config_write = pci_bridge_write_config;
  function->is_bridge = true;
  function->vendor_id = mellanox;
  function->device_id = tavor_bridge;
}

static void register_adapter(void) {
  static InterfaceInfo interfaces[] = {{INTERFACE_CONVENTIONAL_PCI_DEVICE}, {NULL}};
  static const TypeInfo type = {.name = "hcasim",
                                .parent = TYPE_PCI_DEVICE,
                                .instance_size = sizeof(Adapter),
                                .class_init = describe,
                                .interfaces = interfaces};
  static const TypeInfo bridge = {.name = "hcasim-bridge",
                                  .parent = TYPE_PCI_BRIDGE,
                                  .class_init = describe_bridge,
                                  .interfaces = interfaces};
  type_register_static(&type);
  type_register_static(&bridge);
}

type_init(register_adapter)
