#include "traces/formats/common/kernel_event.hpp"

namespace hcasim::traces {
namespace {

/// Stack frames, and what trace-cmd says about the recording.
bool is_kernel_trace_aside(std::string_view line) {
  const std::string_view word = first_word(line);
  const bool perf_frame = to_hexadecimal(word) && line.ends_with(')');
  return perf_frame || word == "=>" || is_one_of(word, {"cpu", "version"}) || begins(word, "cpus=");
}

/// From "name-PID (TGID) [CPU] FLAGS", "name PID/TID [CPU]" or "name-PID CPUFLAGS".
Origin task_origin(std::string_view task) {
  const std::size_t cpu = task.rfind(" [");
  task = stripped(task.substr(0, cpu != std::string_view::npos ? cpu : task.find_last_of(' ')));
  std::string_view group;
  if (const std::size_t open = task.rfind('('); task.ends_with(')') && open != std::string_view::npos) {
    group = stripped(before(task.substr(open + 1), ')'));
    task = stripped(task.substr(0, open));
  }
  const std::size_t id = task.find_last_of("- ") + 1;
  return {.process_id = to_integer(group) ? group : before(task.substr(id), '/'),
          .process_name = stripped(task.substr(0, id > 0 ? id - 1 : 0))};
}

/// Where the time starts in a line that is cut at the colon after it; npos if there is no time.
std::size_t start_of_time(std::string_view head) {
  std::size_t start = head.size();
  while (start > 0 && (is_digit(head[start - 1]) || head[start - 1] == '.')) --start;
  if (start == head.size()) return std::string_view::npos;
  if ((start == 0 || is_blank(head[start - 1])) && head[start] != '.') return start;
  // trace-cmd pads a counter to twelve places, and puts no blank between a longer one and the CPU or the
  // flags.
  constexpr std::size_t counter_places = 12;
  constexpr std::size_t flag_places = 5;
  start = head.find_last_not_of("0123456789") + 1;
  if (start == 0 || head[start - 1] != ']') start = std::max(start, head.rfind(' ') + 1 + flag_places);
  return start + counter_places <= head.size() ? start : std::string_view::npos;
}

}  // namespace

std::optional<KernelEvent> to_kernel_event(std::string_view line) {
  // A task's name may hold anything, so the anchor is a number with a colon and a blank after it.
  for (std::size_t colon = line.find(':'); colon != std::string_view::npos;
       colon = line.find(':', colon + 1)) {
    std::string_view rest = line.substr(colon + 1);
    if (rest.empty() || !is_blank(rest.front())) continue;
    const std::size_t start = start_of_time(line.substr(0, colon));
    if (start == std::string_view::npos) continue;
    std::string_view name = take_word(rest);
    if (to_integer(name)) name = take_word(rest);  // perf's sampling period.
    if (name.ends_with(':')) name.remove_suffix(1);
    return KernelEvent{stripped(line.substr(0, start)), line.substr(start, colon - start),
                       name.substr(name.rfind(':') + 1), rest};
  }
  return std::nullopt;
}

void KernelEventParser::parse(std::string_view line) {
  const std::optional<KernelEvent> event = to_kernel_event(line);
  if (!event) {
    if (begins(line, "cpu:") && contains(line, "events"))
      return sink().warn("the kernel lost events while recording");
    if (is_kernel_trace_aside(line)) return sink().skip("stack frames and remarks");
    bad_field(line, "TASK-PID [CPU] SECONDS: EVENT: FIELDS");
  }
  if (!counts_(event->name)) {
    note_other_event(*event);
    return sink().skip("other kernel events");
  }
  const bool by_process = !sink().recording().input.processes.empty();
  parse_event(*event, stamp_of(event->time), by_process ? task_origin(event->task) : Origin{});
}

bool KernelEventParser::resembles_record(std::string_view line) const {
  const std::string_view task = first_word(line);
  return to_kernel_event(line) || contains(line, " [0") || to_integer(task.substr(task.rfind('-') + 1));
}

Stamp KernelEventParser::stamp_of(std::string_view time) {
  const bool in_seconds = time.find('.') != std::string_view::npos;
  if (in_seconds || sink().recording().input.time_unit)
    return time_field(time, sink().time_unit(second), "a time");
  if (!warned_of_clock_)
    sink().warn("the trace clock is a counter, so times are left out; --time-unit gives its tick");
  warned_of_clock_ = true;
  return 0;
}

}  // namespace hcasim::traces
