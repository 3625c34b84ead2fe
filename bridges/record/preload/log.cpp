#include "bridges/record/preload/log.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace hcasim::record {
namespace {

/// A log is written through a shared mapping of one part of its file, so the kernel keeps every entry
/// however the program ends. Parts start small, because most threads of most programs log little.
constexpr std::uint64_t first_part_bytes = 64 << 10;
constexpr std::uint64_t largest_part_bytes = 1 << 20;
/// A longer pause between two polls is computation; a shorter one is the loop around them.
constexpr std::uint64_t longest_polling_gap_ns = 5'000;

/// It lies in a page that a forked child finds zeroed.
struct ProcessState {
  std::atomic<std::uint64_t> birth;  ///< With the process ID it names an address space, even across exec.
  std::atomic<std::uint32_t> threads;
  std::atomic<std::uint64_t> heap_end;
};

struct ThreadLog {
  std::uint64_t birth = 0;  ///< Of the process that opened it.
  std::uint32_t number = 0;
  LogEntry* part = nullptr;
  std::uint64_t part_offset = 0;
  std::uint64_t part_bytes = 0;
  std::uint64_t used = 0;  ///< Entries in this part.
  std::uint64_t last_start = 0;
  bool broken = false;
  std::atomic<bool> appending = false;
};

struct ThreadCalls {
  std::uint8_t layers = 0;
  std::uint64_t outermost_start = 0;
  std::uint64_t waited = 0;  ///< In polls since the last entry.
  std::uint64_t last_poll_end = 0;
};

constinit std::atomic<ProcessState*> process_state = nullptr;
constinit std::array<char, PATH_MAX> log_folder{};
constinit pthread_key_t thread_end_key{};
constinit thread_local ThreadLog thread_log;
constinit thread_local ThreadCalls thread_calls;

std::uint64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec;
}

// System calls are made directly: the C library's may be wrapped, and are points of thread cancellation.
void* map_directly(std::uint64_t bytes, int flags, long descriptor, std::uint64_t offset) {
  const long address = syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE, flags, descriptor, offset);
  return address == -1 ? nullptr : std::bit_cast<void*>(address);
}

/// With the space reserved, a full disk is an error here and no SIGBUS later.
bool reserve(long file, std::uint64_t offset, std::uint64_t bytes) {
  // Passing the limit on a file's size would send the program SIGXFSZ.
  if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && offset + bytes > size.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  return TEMP_FAILURE_RETRY(syscall(SYS_fallocate, file, 0, offset, bytes)) == 0 ||
         (errno == EOPNOTSUPP && syscall(SYS_ftruncate, file, offset + bytes) == 0);
}

/// No descriptor stays open, since programs close those that they do not know.
LogEntry* map_part(const ThreadLog& log, std::uint64_t offset, std::uint64_t bytes) {
  std::array<char, PATH_MAX + 64> path{};
  std::snprintf(path.data(), path.size(), "%s/%020lu-%d.%u", log_folder.data(), log.birth, getpid(),
                log.number);
  const long file = syscall(SYS_openat, AT_FDCWD, path.data(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return nullptr;
  void* part = reserve(file, offset, bytes) ? map_directly(bytes, MAP_SHARED, file, offset) : nullptr;
  syscall(SYS_close, file);
  if (part != nullptr) syscall(SYS_madvise, part, bytes, MADV_DONTFORK);
  return static_cast<LogEntry*>(part);
}

void unmap_part(ThreadLog& log) {
  if (log.part != nullptr) syscall(SYS_munmap, log.part, log.part_bytes);
  log.part = nullptr;
}

void store(LogEntry& slot, LogEntry entry) {
  EntryKind kind = entry.kind;
  entry.kind = EntryKind::none;
  slot = entry;
  __atomic_store(&slot.kind, &kind, __ATOMIC_RELEASE);
}

/// The next part is mapped while this one still has a place to say that there is none.
void put(ThreadLog& log, LogEntry entry) {
  entry.start = log.last_start = std::max(entry.start, log.last_start);
  LogEntry& slot = log.part[log.used++];
  if (log.used < log.part_bytes / sizeof(LogEntry)) [[likely]] {
    return store(slot, entry);
  }
  const int saved_errno = errno;
  const std::uint64_t offset = log.part_offset + log.part_bytes;
  const std::uint64_t bytes = std::min(2 * log.part_bytes, largest_part_bytes);
  LogEntry* next = map_part(log, offset, bytes);
  log.broken = next == nullptr;
  store(slot, log.broken ? LogEntry{.kind = EntryKind::lost, .start = entry.start} : entry);
  unmap_part(log);
  log.part = next;
  log.part_offset = offset;
  log.part_bytes = bytes;
  log.used = 0;
  errno = saved_errno;
}

/// For a thread's first entry, its first after a fork, and one that follows its own clean-up.
void open_log(ThreadLog& log, ProcessState& process) {
  const int saved_errno = errno;
  std::uint64_t unborn = 0;
  process.birth.compare_exchange_strong(unborn, now_ns());
  const bool is_new = log.birth != process.birth;
  if (is_new) {
    log.birth = process.birth;
    log.number = process.threads++;
    log.part_offset = log.used = 0;
    log.part_bytes = first_part_bytes;
  }
  log.part = map_part(log, log.part_offset, log.part_bytes);
  log.broken = log.part == nullptr;
  // A process that outlives the recording finds the folder gone.
  if (log.broken && errno != ENOENT)
    complain("cannot write a log, so calls are missing, in ", log_folder.data());
  if (!log.broken) pthread_setspecific(thread_end_key, &log);
  if (!log.broken && is_new) {
    put(log, {.kind = EntryKind::program,
              .number = static_cast<std::uint32_t>(getpid()),
              .on = pack_name(program_invocation_short_name)});
  }
  errno = saved_errno;
}

void append(ProcessState& process, const LogEntry& entry) {
  ThreadLog& log = thread_log;
  // Only a signal handler can get here while the thread is appending.
  if (log.appending.load(std::memory_order_relaxed)) return;
  log.appending.store(true, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  const bool is_ours = log.birth != 0 && log.birth == process.birth.load(std::memory_order_relaxed);
  if (!is_ours || (log.part == nullptr && !log.broken)) [[unlikely]] {
    open_log(log, process);
  }
  if (!log.broken) put(log, entry);
  log.appending.store(false, std::memory_order_release);
}

/// Of threads that notice the same move, one gets the new end, and the others 0.
std::uint64_t claim_new_heap_end(ProcessState& process) {
  std::uint64_t logged = process.heap_end.load(std::memory_order_acquire);
  const std::uint64_t end = as_number(HCASIM_LIBC(sbrk)(0));
  return end != logged && process.heap_end.compare_exchange_strong(logged, end) ? end : 0;
}

__attribute__((constructor)) void start_recording() {
  const char* folder = std::getenv(folder_variable);
  if (folder == nullptr || std::strlen(folder) >= log_folder.size()) return;
  std::memcpy(log_folder.data(), folder, std::strlen(folder));
  const int saved_errno = errno;
  void* page = map_directly(sizeof(ProcessState), MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // Unlike a pthread_atfork handler, this also covers _Fork and a bare clone.
  if (page == nullptr || syscall(SYS_madvise, page, sizeof(ProcessState), MADV_WIPEONFORK) != 0) {
    complain("recording needs Linux 4.14 or later");
  } else {
    pthread_key_create(&thread_end_key, [](void* /*log*/) {
      if (thread_log.birth == process_state.load()->birth) unmap_part(thread_log);
    });
    process_state = static_cast<ProcessState*>(page);
  }
  errno = saved_errno;
}

}  // namespace

Call::Call(Layer layer) : layer_(layer), outer_layers_(thread_calls.layers), start_(now_ns()) {
  if (outer_layers_ == 0) thread_calls.outermost_start = start_;
  thread_calls.layers |= static_cast<std::uint8_t>(layer);
}

Call::~Call() { thread_calls.layers = outer_layers_; }

void Call::log(LogEntry entry) {
  ProcessState* process = process_state.load(std::memory_order_acquire);
  if (process == nullptr || (layer_ != Layer::memory && is_inside(layer_))) return;
  if (end_ == 0) end_ = now_ns();
  entry.start = thread_calls.outermost_start;
  entry.duration = end_ - start_;
  if (const std::uint64_t heap_end = claim_new_heap_end(*process); heap_end != 0) {
    append(*process, {.kind = EntryKind::brk, .start = entry.start, .on = {.address = heap_end}});
  }
  if (entry.kind != EntryKind::none) append(*process, entry);
  thread_calls.waited = 0;
}

void Call::log_wait(const LogEntry& entry) {
  if (outer_layers_ == 0 && thread_calls.waited != 0) {
    if (const std::uint64_t gap = start_ - thread_calls.last_poll_end; gap < longest_polling_gap_ns)
      start_ -= gap;
    thread_calls.outermost_start = start_ -= thread_calls.waited;
  }
  log(entry);
}

void Call::log_within_wait(const LogEntry& entry) {
  const std::uint64_t waited_so_far = thread_calls.waited;
  log(entry);
  thread_calls.waited = waited_so_far;
}

void Call::waited() {
  if (outer_layers_ != 0) return;
  const std::uint64_t gap = start_ - thread_calls.last_poll_end;
  if (thread_calls.waited != 0 && gap < longest_polling_gap_ns) thread_calls.waited += gap;
  thread_calls.last_poll_end = now_ns();
  thread_calls.waited += thread_calls.last_poll_end - start_;
}

void log_heap_end() {
  const ProcessState* process = process_state.load(std::memory_order_acquire);
  if (process == nullptr) return;
  if (as_number(HCASIM_LIBC(sbrk)(0)) != process->heap_end.load(std::memory_order_relaxed)) log_now({});
}

}  // namespace hcasim::record
