#include "traces/formats/strace/calls.hpp"

#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

struct StracePrefix {
  std::string_view thread;
  std::string_view time;
  std::string_view rest;
};

StracePrefix split_strace_prefix(std::string_view line) {
  constexpr std::size_t longest_pid = 7;
  StracePrefix prefix;
  if (begins(line, "[pid ")) {
    line.remove_prefix(4);
    prefix.thread = stripped(before(take_until(line, ']'), '<'));
  } else {
    std::size_t digits = 0;
    while (digits < line.size() && is_digit(line[digits])) ++digits;
    if (digits > 0 && digits <= longest_pid && digits < line.size() &&
        (is_blank(line[digits]) || line[digits] == '<')) {
      prefix.thread = line.substr(0, digits);
      line.remove_prefix(digits);
      if (line.starts_with('<')) take_until(line, '>');  // The command's name, from -Y.
    }
  }
  line = stripped(line);
  if (!line.empty() && is_digit(line.front())) prefix.time = take_word(line);
  // The gap from -r beside another clock, the call's number from -n, the instruction pointer from -i.
  for (line = stripped(line); line.starts_with("(+") || line.starts_with('['); line = stripped(line)) {
    take_until(line, line.starts_with('[') ? ']' : ')');
  }
  prefix.rest = line;
  return prefix;
}

/// Empty unless `text` starts "name(".
std::string_view system_call_name(std::string_view text) {
  std::size_t end = 0;
  const auto in_name = [](char c) { return is_alphanumeric(c) || c == '_' || c == '?'; };
  while (end < text.size() && in_name(text[end])) ++end;
  return text.substr(end).starts_with('(') ? text.substr(0, end) : std::string_view{};
}

/// Reads ") = result <duration>" from the end, because quoted data may look the same.
bool read_strace_result(std::string_view tail, SystemCall& call) {
  for (std::size_t equals = tail.rfind('='); equals != std::string_view::npos && equals > 0;
       equals = tail.rfind('=', equals - 1)) {
    if (!is_blank(tail[equals - 1]) || !stripped(tail.substr(0, equals)).ends_with(')')) continue;
    const std::string_view word = before(first_word(tail.substr(equals + 1)), '<');
    call.result = to_integer(word);
    call.result_text = tail.substr(equals + 1);
    if (!call.result && word != "?" && !(word.starts_with('-') && to_integer(word.substr(1)))) return false;
    if (tail.ends_with('>')) {
      const std::string_view spent = before(tail.substr(tail.rfind('<') + 1), '>');
      call.duration = as_duration(to_scaled(spent, second.ps).value_or(0));
    }
    return true;
  }
  return false;
}

/// Signals, exits, stack frames (-k), data dumps (-e read=) and strace's own remarks.
bool is_strace_aside(std::string_view text) {
  return text.starts_with("---") || text.starts_with("+++") || text.starts_with("> ") ||
         text.starts_with("| ") || text.starts_with("* ") || begins(text, "strace:") ||
         begins(text, "process ") || text.empty();
}

}  // namespace

std::string_view SystemCalls::name_in(std::string_view line) {
  const std::string_view rest = split_strace_prefix(line).rest;
  return rest.starts_with("<... ") ? first_word(rest.substr(4)) : system_call_name(rest);
}

bool SystemCalls::abandon_broken(std::string_view line) {
  if (!broken_ || !starts_call(line)) return false;
  const auto [thread, time, rest] = split_strace_prefix(line);
  SystemCall call;
  if (thread.empty() && time.empty() && !rest.ends_with(" ...>") && !read_strace_result(rest, call))
    return false;
  broken_.reset();
  return true;
}

std::optional<SystemCall> SystemCalls::take(std::string_view line) {
  if (broken_) {
    current_ = std::move(*broken_);
    broken_.reset();
    return end_line({.thread = current_.thread,
                     .name = current_.name,
                     .arguments = current_.arguments,
                     .stamp = current_.stamp,
                     .entered = current_.entered},
                    line);
  }
  const auto [thread, time, rest] = split_strace_prefix(line);
  SystemCall call{.thread = thread, .name = system_call_name(rest)};
  const bool resumes = rest.starts_with("<... ");
  if (call.name.empty() && !resumes) {
    in_summary_ = in_summary_ || begins(line, "% time");
    if (in_summary_) return std::nullopt;
    if (!is_strace_aside(rest) || (rest.empty() && !line.starts_with("[ ")))
      bad_field(line, "name(arguments) = result");
    stamp_of(time);
    return std::nullopt;
  }
  in_summary_ = false;
  call.stamp = stamp_of(time);
  if (!resumes) {
    call.arguments = rest.substr(call.name.size() + 1);
    return end_line(call, rest);
  }
  call.name = first_word(rest.substr(4));
  call.entered = call.stamp;
  // On a terminal, a thread has its "[pid N]" only while it is not alone.
  auto begun = unfinished_.find(thread);
  if (begun == unfinished_.end()) begun = thread.empty() ? unfinished_.begin() : unfinished_.find("");
  if (begun != unfinished_.end() && begun->second.name == call.name) {
    current_ = std::move(unfinished_.extract(begun).mapped());
    call.arguments = current_.arguments;
    call.entered = current_.stamp;
  }
  return end_line(call, rest);
}

std::optional<SystemCall> SystemCalls::end_line(SystemCall call, std::string_view tail) {
  if (ends(tail, "<detached ...>")) return call;
  if (tail.ends_with(" ...>")) {
    if (unfinished_.size() == max_trace_streams)
      throw BadRecord("more unfinished calls than the limit of 250000");
    unfinished_.insert_or_assign(std::string(call.thread), keep(call));
    call.unfinished = true;
    return call;
  }
  if (read_strace_result(tail, call)) return call;
  broken_ = keep(call);
  return std::nullopt;
}

SystemCalls::Begun SystemCalls::keep(const SystemCall& call) {
  // A path may be as long as a page, and all that io_submit is given comes before it blocks.
  const std::size_t arguments_kept = is(call.name, "io_submit") ? max_trace_line : 8 * kib;
  return {std::string(call.thread), std::string(call.name),
          std::string(call.arguments.substr(0, arguments_kept)), call.stamp, call.entered};
}

Stamp SystemCalls::stamp_of(std::string_view time) {
  if (time.empty()) return clock_;
  if (time.find(':') != std::string_view::npos) {
    const std::optional<Stamp> time_of_day = to_time_of_day(time);
    if (!time_of_day) bad_field(time, "a time of day");
    return clock_ = day_(*time_of_day);
  }
  // Seconds since 1970 (-ttt) are past the limit on a trace's length, and a gap (-r) is not.
  const Stamp seconds = time_field(time, second, "a time in seconds");
  return clock_ = seconds > max_simulated_time.ps ? seconds : clock_ + seconds;
}

}  // namespace hcasim::traces
