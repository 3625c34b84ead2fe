#include "bridges/exec/server/run_trace.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hcasim::exec {

RunTrace::RunTrace(OutputFile* file) {
  if (file == nullptr) return;
  writer_.emplace(*file, "mpi", "dependent");
  writer_->note("recorded by hcasim exec, in simulated time, with no compute between calls");
  writer_->note("left out: changes to address spaces, and RDMA as its target sees it");
}

void RunTrace::add(ThreadName who, Event event, Time begin, Time end) {
  if (!writer_) return;
  event.process = static_cast<std::uint32_t>(who.process);
  event.stream = static_cast<std::uint32_t>(who.thread);
  event.time = begin;
  event.duration = end - begin;
  writer_->write(event);
  last_ends_[who.thread] = end;
}

void RunTrace::add_awaited(ThreadName who, Event event, Time end) {
  if (!writer_) return;
  add(who, std::move(event), std::min(last_ends_.try_emplace(who.thread, end).first->second, end), end);
}

void RunTrace::finish() {
  if (writer_ && inline_messages_ != 0) {
    writer_->note(fmt::format("left out inline messages, which need no registration: {}", inline_messages_));
  }
}

}  // namespace hcasim::exec
