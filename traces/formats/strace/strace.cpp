#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "traces/formats/formats.hpp"
#include "traces/formats/strace/aio.hpp"
#include "traces/formats/strace/arguments.hpp"
#include "traces/formats/strace/descriptor_names.hpp"
#include "traces/formats/strace/family.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

std::string_view call_argument(const SystemCall& call, int index) {
  return first_word(nth_argument(call.arguments, index));
}

VirtualAddress address_argument(const SystemCall& call, int index) {
  const std::string_view text = call_argument(call, index);
  return {is(text, "null") ? 0 : integer_field(text, "an address")};
}

/// The kernel works in whole pages.
std::uint64_t length_argument(const SystemCall& call, int index) {
  return saturated_product(ceil_div(integer_field(call_argument(call, index), "a length"), page_size),
                           page_size);
}

std::optional<Event> to_transfer(const SystemCall& call) {
  std::string_view name = call.name;
  if (begins(name, "p")) name.remove_prefix(1);
  const bool read = begins(name, "read");
  if (!read && !begins(name, "write")) return std::nullopt;
  name.remove_prefix(read ? 4 : 5);
  if (!is_one_of(name, {"", "64", "v", "v2"})) return std::nullopt;
  Event io{.direction = read ? Direction::read : Direction::write, .size = call.result.value_or(0)};
  // With -e raw=, the buffer's address stands in place of its content.
  std::string_view rest = call.arguments;
  take_argument(rest);
  const std::string_view address = stripped(before(rest, ','));
  if (!begins(name, "v") && begins(address, "0x"))
    io.address = VirtualAddress{integer_field(address, "an address")};
  return io;
}

std::optional<Event> to_memory_event(const SystemCall& call) {
  // Another thread may be given the range before munmap is seen to return, so it counts where it starts.
  if (is(call.name, "munmap") && !call.entered && (call.unfinished || call.result)) {
    return Event{
        .kind = EventKind::unmap, .size = length_argument(call, 1), .address = address_argument(call, 0)};
  }
  if (!call.result || call.arguments.empty()) return std::nullopt;
  const VirtualAddress result{*call.result};
  if (is_one_of(call.name, {"mmap", "mmap2"})) {
    return Event{.kind = EventKind::map, .size = length_argument(call, 1), .address = result};
  }
  if (is(call.name, "brk")) return Event{.kind = EventKind::brk, .address = result};
  if (is(call.name, "mremap") && length_argument(call, 2) > 0) {
    return Event{.kind = EventKind::remap,
                 .size = length_argument(call, 1),
                 .address = address_argument(call, 0),
                 .new_address = result,
                 .new_size = length_argument(call, 2)};
  }
  if (is(call.name, "madvise") &&
      is_one_of(call_argument(call, 2), {"madv_dontneed", "madv_free", "madv_remove", "madv_dontneed_locked",
                                         "0x4", "0x8", "0x9", "0x18", "4", "8", "9", "24"})) {
    return Event{
        .kind = EventKind::discard, .size = length_argument(call, 1), .address = address_argument(call, 0)};
  }
  return std::nullopt;
}

/// Counts a call that gives no event.
void skip_call(Sink& sink, const SystemCall& call) {
  const bool moved_data = call.result > 0U;
  if (is_one_of(call.name, {"io_uring_setup", "io_uring_enter"})) {
    sink.skip_possible_io("calls of io_uring", "strace cannot see their I/Os, but blktrace and ftrace can");
  } else if (moved_data && is_one_of(call.name, {"send", "sendto", "sendmsg", "sendmmsg", "recv", "recvfrom",
                                                 "recvmsg", "recvmmsg"})) {
    sink.skip_possible_io("transfers by the send and recv calls");
  } else if (moved_data &&
             is_one_of(call.name, {"sendfile", "sendfile64", "splice", "vmsplice", "copy_file_range"})) {
    sink.skip_possible_io("transfers by sendfile, splice and copy_file_range");
  } else {
    sink.skip("other system calls");
  }
}

class StraceParser final : public LineParser {
 public:
  explicit StraceParser(Sink& sink) : LineParser(sink), descriptors_(sink) {
    if (several_files()) file_thread_ = number_in_name(sink.file());
  }

  void parse(std::string_view line) override {
    if (calls_.abandon_broken(line)) sink().damaged(call_line_, broken_cause());
    const bool continues = calls_.broken();
    const std::optional<SystemCall> call = calls_.take(line);
    if (call) return take(*call);
    if (continues || !calls_.broken()) return sink().skip("signals, remarks and the program's own output");
    call_line_ = sink().line();
    broken_text_ = quote(line);
  }

  bool resembles_record(std::string_view line) const override {
    return SystemCalls::starts_call(line) || contains(line, ") = ") || LineParser::resembles_record(line);
  }

  void finish() override {
    if (calls_.broken()) throw BadRecord(broken_cause());
  }

 private:
  struct Thread {
    std::string name;
    std::string pid;
    std::string space;
    std::uint64_t execs = 0;
    /// Its asynchronous I/Os are tagged by counting.
    std::uint64_t submitted = 0;
    std::uint64_t reaped = 0;
  };

  const std::vector<std::string>& wanted_devices() const { return sink().recording().input.devices; }
  bool several_files() const { return sink().recording().files.size() > 1; }
  std::string broken_cause() const {
    return fmt::format("found {}, expected it to end ') = RESULT'", broken_text_);
  }

  void take(const SystemCall& call) {
    Thread& thread = thread_named(call.thread);
    if (replaces_image(call)) enter(thread, {thread.name, ++thread.execs});
    if (!wanted_devices().empty()) descriptors_.learn(thread.pid, call);
    std::optional<Event> event = call.unfinished ? std::nullopt : to_transfer(call);
    if (event && event->size == 0) return sink().skip("reads and writes that failed or moved nothing");
    if (!event) event = to_memory_event(call);
    if (!event) return take_other_call(thread, call);
    if (event->kind == EventKind::io && call.entered && *call.entered < call.stamp) {
      // The I/O is stamped where it returned. The time before that was not compute.
      sink().emit(*call.entered, origin_of(thread),
                  {.kind = EventKind::wait, .duration = as_duration(call.stamp - *call.entered)});
    }
    Origin origin = origin_of(thread);
    if (event->kind == EventKind::io && !wanted_devices().empty())
      origin.device = descriptors_.name_of(thread.pid, nth_argument(call.arguments, 0));
    if (!call.entered) event->duration = call.duration;
    sink().emit(call.stamp, origin, std::move(*event));
  }

  void take_other_call(Thread& thread, const SystemCall& call) {
    if (call.unfinished || is(call.name, "munmap")) return;
    if (call.result > 0U && is(call.name, "io_submit")) return submit(thread, call);
    if (call.result > 0U && thread.reaped < thread.submitted &&
        is_one_of(call.name, {"io_getevents", "io_pgetevents"}))
      return reap(thread, call);
    skip_call(sink(), call);
  }

  void submit(Thread& thread, const SystemCall& call) {
    AioBatch batch = read_aio_batch(call);
    if (batch.other_requests > 0)
      sink().recording().skip("flushes and polls by io_submit", batch.other_requests);
    if (batch.unseen > 0) {
      sink().skip_possible_io("requests of io_submit that strace did not print",
                              "it prints all with -v, and without -e raw=io_submit", batch.unseen);
    }
    for (AioBatch::Transfer& transfer : batch.transfers) {
      Origin origin = origin_of(thread);
      if (!wanted_devices().empty()) origin.device = descriptors_.name_of(thread.pid, transfer.descriptor);
      transfer.io.tag = ++thread.submitted;
      if (&transfer == &batch.transfers.back()) transfer.io.duration = call.duration;
      sink().emit(call.entered.value_or(call.stamp), origin, std::move(transfer.io));
    }
  }

  /// The trace does not link an event to its request, so the thread's oldest are taken.
  void reap(Thread& thread, const SystemCall& call) {
    const std::uint64_t last =
        thread.reaped + std::min(call.result.value_or(0), thread.submitted - thread.reaped);
    while (thread.reaped < last) {
      const std::uint64_t tag = ++thread.reaped;
      sink().emit(call.entered.value_or(call.stamp), origin_of(thread),
                  {.kind = EventKind::wait, .duration = tag == last ? call.duration : Time{}, .tag = tag});
    }
  }

  Origin origin_of(const Thread& thread) const {
    Origin origin{
        .stream = thread.name, .space = thread.space, .process_id = thread.pid, .process_name = thread.name};
    // Filtering by file must keep the address space's history, so other events pass as the first file named.
    if (!wanted_devices().empty()) origin.device = wanted_devices().front();
    return origin;
  }

  Thread& thread_named(std::string_view id) {
    if (const auto found = threads_.find(std::string(id)); found != threads_.end()) return found->second;
    if (threads_.size() == max_trace_streams) throw BadRecord("more threads than the limit of 250000");
    // On a terminal, the first thread gains a "[pid N]" once there are others.
    if (threads_.contains("") && family().is_first_thread(id)) return threads_[""];
    Thread thread{.name = id.empty() ? file_thread_ : std::string(id)};
    const bool alone = threads_.empty() && !several_files();
    enter(thread, alone ? ProcessImage{thread.name} : family().first_image(thread.name));
    return threads_.emplace(id, std::move(thread)).first->second;
  }

  void enter(Thread& thread, const ProcessImage& image) const {
    thread.pid = image.pid;
    const bool nameless = image.pid.empty();
    thread.space = fmt::format("{}.{}", nameless ? sink().own_space() : image.pid, image.execs);
  }

  const ThreadFamily& family() {
    Recording& recording = sink().recording();
    if (!recording.format_state.has_value()) recording.format_state = ThreadFamily(recording.files);
    return std::any_cast<const ThreadFamily&>(recording.format_state);
  }

  SystemCalls calls_;
  DescriptorNames descriptors_;
  std::unordered_map<std::string, Thread> threads_;
  std::string file_thread_;
  std::uint64_t call_line_ = 0;
  std::string broken_text_;
};

bool claims_strace(std::string_view line) {
  try {
    // A thread's file may hold nothing but its exit.
    return (SystemCalls::starts_call(line) && SystemCalls().take(line)) || line.ends_with(" +++");
  } catch (const BadRecord&) {
    return false;
  }
}

}  // namespace

Format strace_format() {
  return {.about = {"strace", "A program's reads, writes and address-space calls", "sdp"},
          .is_program = true,
          .claims_line = claims_strace,
          .make_parser = new_parser<StraceParser>};
}

}  // namespace hcasim::traces
