// SPDX-License-Identifier: MIT
// Keeps the host's timing, dates and inode numbers out of the shared folders, by which they would change what
// a guest executes. This file is built and loaded with qemu_device.c.

// clang-format off: QEMU wants this header first.
#include "qemu/osdep.h"
// clang-format on

#include "qemu_folders.h"
#include "block/aio.h"
#include "hw/9pfs/virtio-9p.h"
#include "hw/virtio/virtio-pci.h"
#include "qemu/main-loop.h"

static bool has_tag(const V9fsState* folder, const char* tag) { return strcmp(folder->tag, tag) == 0; }

// QEMU serves the folders on other threads, so a guest would get its files at an instruction that differs
// from run to run. Instead it waits, in no time of its own, until each request has been served.

static const MemoryRegionOps* qemus_doorbell;
static MemoryRegionOps waiting_doorbell;
static void (*stop_for)(enum GuestStop);

static void ring_and_wait(void* opaque, hwaddr offset, uint64_t data, unsigned size) {
  VirtIOPCIProxy* proxy = opaque;
  const V9fsState* folder = &VIRTIO_9P(virtio_bus_get_device(&proxy->bus))->state;
  if (has_tag(folder, "current")) stop_for(guest_wants_current_folder);
  qemus_doorbell->write(opaque, offset, data, size);
  while (!QLIST_EMPTY(&folder->active_list)) aio_poll(qemu_get_aio_context(), true);
  if (has_tag(folder, "exchange")) stop_for(guest_wrote_to_us);
}

// Linux hashes inode numbers, and takes a file whose time has changed for another file. So files are numbered
// in the order in which the guest meets them, and only the user's older files keep their dates. Folders all
// look alike, whatever other programs put in them.

static const FileOperations* qemus_operations;
static FileOperations steady_operations;
static struct timespec host_start;
static GMutex numbers_lock;
static GHashTable* numbers;

/// A file's handle tells it from a deleted file that had the same inode number. The result is empty on a file
/// system that has no handles. An empty `path` means the open file `descriptor` itself.
static char* handle_of(int descriptor, const char* path) {
  g_autofree struct file_handle* handle = g_malloc0(sizeof *handle + MAX_HANDLE_SZ);
  handle->handle_bytes = MAX_HANDLE_SZ;
  int mount = 0;
  const bool found = name_to_handle_at(descriptor, path, handle, &mount, AT_EMPTY_PATH) == 0;
  return g_base64_encode(handle->f_handle, found ? handle->handle_bytes : 0);
}

static ino_t steady_number(const struct stat* file, const char* handle) {
  char* name = g_strdup_printf("%ju %ju %s", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino, handle);
  g_mutex_lock(&numbers_lock);
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
  if (number == 0) number = g_hash_table_size(numbers) + 1;
  g_hash_table_replace(numbers, name, GUINT_TO_POINTER(number));
  g_mutex_unlock(&numbers_lock);
  return number;
}

static bool is_older_than_guest(const struct stat* file) {
  const struct timespec written = file->st_mtim;
  return written.tv_sec != host_start.tv_sec ? written.tv_sec < host_start.tv_sec
                                             : written.tv_nsec < host_start.tv_nsec;
}

static void make_steady(FsContext* context, struct stat* file, const char* handle) {
  static const struct timespec guest_start = {.tv_sec = 1577836800};  // 1 January 2020
  const V9fsState* folder = container_of(context, V9fsState, ctx);
  const bool belongs_to_user = has_tag(folder, "host") || has_tag(folder, "current");
  file->st_ino = steady_number(file, handle);
  const bool keeps_date = belongs_to_user && is_older_than_guest(file) && !S_ISDIR(file->st_mode);
  if (!keeps_date) file->st_mtim = guest_start;
  file->st_atim = file->st_ctim = file->st_mtim;
  if (S_ISDIR(file->st_mode)) {
    file->st_nlink = 1;
    file->st_size = file->st_blocks = 0;
  }
}

static int steady_lstat(FsContext* context, V9fsPath* path, struct stat* file) {
  const int result = qemus_operations->lstat(context, path, file);
  if (result != 0) return result;
  g_autofree char* whole_path = g_build_filename(context->fs_root, path->data, NULL);
  g_autofree char* handle = handle_of(AT_FDCWD, whole_path);
  make_steady(context, file, handle);
  return 0;
}

static int steady_fstat(FsContext* context, int type, V9fsFidOpenState* open_file, struct stat* file) {
  const int result = qemus_operations->fstat(context, type, open_file, file);
  if (result != 0) return result;
  g_autofree char* handle = handle_of(type == P9_FID_DIR ? dirfd(open_file->dir.stream) : open_file->fd, "");
  make_steady(context, file, handle);
  return 0;
}

static void take_over(PCIBus* bus, PCIDevice* device, void* unused) {
  (void)bus;
  (void)unused;
  if (object_dynamic_cast(OBJECT(device), "virtio-9p-pci") == NULL) return;
  VirtIOPCIProxy* proxy = VIRTIO_PCI(device);
  qemus_doorbell = proxy->notify.mr.ops;
  waiting_doorbell = *qemus_doorbell;
  waiting_doorbell.write = ring_and_wait;
  proxy->notify.mr.ops = &waiting_doorbell;

  V9fsState* folder = &VIRTIO_9P(virtio_bus_get_device(&proxy->bus))->state;
  qemus_operations = folder->ops;
  steady_operations = *qemus_operations;
  steady_operations.lstat = steady_lstat;
  steady_operations.fstat = steady_fstat;
  folder->ops = &steady_operations;
}

void make_folders_repeatable(PCIBus* bus, void (*stop_guest)(enum GuestStop)) {
  stop_for = stop_guest;
  clock_gettime(CLOCK_REALTIME, &host_start);
  numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  pci_for_each_device_under_bus(bus, take_over, NULL);
}
