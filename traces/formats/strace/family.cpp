#include "traces/formats/strace/family.hpp"

#include "traces/formats/strace/arguments.hpp"
#include "traces/input/line_reader.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

bool creates_thread(std::string_view call) { return is_one_of(call, {"clone", "clone3", "fork", "vfork"}); }

/// The flags are named, or with `-X raw` a number. With `-e raw=` they are clone's first argument.
bool shares_memory(const SystemCall& call) {
  constexpr std::uint64_t clone_vm = 0x100;
  if (is(call.name, "vfork") || contains(call.arguments, "clone_vm")) return true;
  std::string_view arguments =
      after(call.arguments, "flags=").value_or(is(call.name, "clone") ? call.arguments : "");
  return (to_strace_number(before(take_argument(arguments), '|')).value_or(0) & clone_vm) != 0;
}

/// Most lines can be passed over on the word before their first bracket.
std::string_view quick_call_name(std::string_view line) {
  const std::string_view head = line.substr(0, line.find('('));
  const std::string_view word = head.substr(head.rfind(' ') + 1);
  return word.empty() || head.find('<') != std::string_view::npos ? SystemCalls::name_in(line) : word;
}

}  // namespace

ThreadFamily::ThreadFamily(const std::vector<TraceFile>& files) {
  for (const TraceFile& file : files) scan(file, files.size() > 1 ? number_in_name(file) : "");
}

void ThreadFamily::scan(const TraceFile& file, std::string_view file_thread) {
  std::map<std::string, std::uint64_t> execs;
  SystemCalls calls;
  LineReader lines(file);
  bool unprefixed = false;
  for (std::string_view line; births_.size() < max_trace_streams && lines.next(line);) {
    std::optional<SystemCall> call;
    try {
      calls.abandon_broken(line);
      const std::string_view name = quick_call_name(line);
      if (!calls.broken() && !creates_thread(name) && !begins(name, "execve")) continue;
      call = calls.take(stripped(line));
    } catch (const BadRecord&) {
      continue;  // The main pass reports it.
    }
    if (!call || !call->result) continue;
    unprefixed = unprefixed || call->thread.empty();
    const bool own = call->thread.empty() || (unprefixed && !births_.contains(call->thread));
    const std::string thread(own ? file_thread : call->thread);
    if (replaces_image(*call)) ++execs[thread];
    if (creates_thread(call->name)) {
      births_[std::to_string(*call->result)] = {{thread, execs[thread]}, shares_memory(*call)};
    }
  }
}

ProcessImage ThreadFamily::first_image(std::string_view thread) const {
  ProcessImage image{std::string(thread)};
  // Reused ids could make a loop.
  constexpr int most_generations = 1000;
  for (int i = 0; i < most_generations && image.execs == 0; ++i) {
    const auto birth = births_.find(image.pid);
    if (birth == births_.end() || !birth->second.shares_memory) break;
    image = birth->second.creator;
  }
  return image;
}

}  // namespace hcasim::traces
