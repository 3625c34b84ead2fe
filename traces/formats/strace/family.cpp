#include "traces/formats/strace/family.hpp"

#include "traces/input/line_reader.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

ThreadFamily::ThreadFamily(const std::vector<TraceFile>& files) {
  for (const TraceFile& file : files) scan(file, files.size() > 1 ? number_in_name(file) : "");
}

void ThreadFamily::scan(const TraceFile& file, std::string_view file_thread) {
  std::map<std::string, std::uint64_t> execs;
  SystemCalls calls;
  LineReader lines(file);
  bool unprefixed = false;
  for (std::string_view line; births_.size() < max_trace_streams && lines.next(line);) {
    // The name of a call is near the start of its line.
    const std::string_view start = line.substr(0, std::min<std::size_t>(line.find(','), 100));
    const auto has = [&](std::string_view word) { return start.find(word) != std::string_view::npos; };
    std::optional<SystemCall> call;
    try {
    calls.abandon_broken(line);
    if (!calls.broken() && !has("clone") && !has("fork") && !has("execve")) continue;
      call = calls.take(stripped(line));
    } catch (const BadRecord&) {
      continue;  // The main pass reports it.
    }
    if (!call || !call->result) continue;
    unprefixed = unprefixed || call->thread.empty();
    const bool own = call->thread.empty() || (unprefixed && !births_.contains(call->thread));
    const std::string thread(own ? file_thread : call->thread);
    if (replaces_image(*call)) ++execs[thread];
    if (is_one_of(call->name, {"clone", "clone3", "fork", "vfork"})) {
      births_[std::to_string(*call->result)] = {
          {thread, execs[thread]}, is(call->name, "vfork") || contains(call->arguments, "clone_vm")};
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
