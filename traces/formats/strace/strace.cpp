#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "traces/formats/formats.hpp"
#include "traces/formats/strace/family.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

std::string_view call_argument(const SystemCall& call, int index) {
  std::string_view rest = call.arguments;
  for (int i = 0; i < index; ++i) take_until(rest, ',');
  return first_word(before(before(rest, ','), ')'));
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
  std::string_view buffer = call.arguments;
  take_until(buffer, ',');
  const std::string_view address = stripped(before(buffer, ','));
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
                                         "0x4", "0x8", "0x9", "0x18"})) {
    return Event{
        .kind = EventKind::discard, .size = length_argument(call, 1), .address = address_argument(call, 0)};
  }
  return std::nullopt;
}

/// The descriptor, or with -y the file behind it.
std::string_view file_of_transfer(const SystemCall& call) {
  std::string_view argument = before(call.arguments, ',');
  std::string_view descriptor = take_until(argument, '<');
  if (begins(descriptor, "0x") && descriptor.size() == 3 && is_digit(descriptor[2]))
    descriptor.remove_prefix(2);
  return argument.empty() ? descriptor : argument.substr(0, argument.rfind('>'));
}

class StraceParser final : public LineParser {
 public:
  explicit StraceParser(Sink& sink) : LineParser(sink) {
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
  };

  bool several_files() const { return sink().recording().files.size() > 1; }
  std::string broken_cause() const {
    return fmt::format("found {}, expected it to end ') = RESULT'", broken_text_);
  }

  void take(const SystemCall& call) {
    Thread& thread = thread_named(call.thread);
    if (replaces_image(call)) enter(thread, {thread.name, ++thread.execs});
    std::optional<Event> event = call.unfinished ? std::nullopt : to_transfer(call);
    if (event && event->size == 0) return sink().skip("reads and writes that failed or moved nothing");
    if (!event) event = to_memory_event(call);
    if (!event) {
      if (!call.unfinished && !is(call.name, "munmap")) sink().skip("other system calls");
      return;
    }
    Origin origin{
        .stream = thread.name, .space = thread.space, .process_id = thread.pid, .process_name = thread.name};
    // Filtering by file must keep the address space's history, so other events pass as the first file named.
    const std::vector<std::string>& devices = sink().recording().input.devices;
    if (!devices.empty()) origin.device = devices.front();
    if (event->kind == EventKind::io && call.entered && *call.entered < call.stamp) {
      // The I/O is stamped where it returned. The time before that was not compute.
      sink().emit(*call.entered, origin,
                  {.kind = EventKind::wait, .duration = as_duration(call.stamp - *call.entered)});
    }
    if (event->kind == EventKind::io && !devices.empty()) origin.device = file_of_transfer(call);
    if (!call.entered) event->duration = call.duration;
    sink().emit(call.stamp, origin, std::move(*event));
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
