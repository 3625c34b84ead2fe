// Records read a CPU second, by the pass that `inspect` makes, and the peak memory after each run.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <array>
#include <cstdio>
#include <memory>

#include "traces/trace.hpp"

namespace hcasim {
namespace {

struct Specimen {
  std::string_view format;
  std::string_view header;
  /// One I/O. The arguments: {0} microseconds, {1} the same in seconds, {2} device, {3} sector, {4} sectors,
  /// {5} bytes.
  std::string_view record;
};

constexpr std::array<Specimen, 17> specimens{{
    {"disksim", "", "{0}000 {2} {3} {4} 1\n"},
    {"fio-iolog3", "fio version 3 iolog\n", "{0} /dev/nvme{2}n1 read {3}000 {5}\n"},
    {"fio-iolog2", "fio version 2 iolog\n", "/dev/nvme{2}n1 read {3}000 {5}\n"},
    {"msr", "", "1281664{0}0,web,{2},Write,{3}000,{5},9487\n"},
    {"spc", "", "{2},{3},{5},w,{1}\n"},
    {"alibaba", "", "{2},R,{3}000,{5},157780{0}\n"},
    {"tencent", "", "1538323200,{3},{4},1,{2}\n"},
    {"csv", "time_s,device,op,offset,size\n", "{1},sd{2},read,{3},{5}\n"},
    {"native", "hcasim-trace 1\n", "{0}us {2} write {5} address=0x7f00{2}000\n"},
    {"blkparse", "", "259,{2}    3   {0}  {1}  1867  D  WS {3} + {4} [postgres]\n"},
    {"ftrace-block", "",
     "  postgres-1867  [003] d..1. {1}: block_rq_issue: 259,{2} WS {5} () {3} + {4} [postgres]\n"},
    {"ftrace-nfs", "",
     "  dd-1867  [003] ..... {1}: nfs_initiate_read: fileid=00:2{2}:2197 fhandle=0xf6927a01 offset={3} "
     "count={5}\n"},
    {"ftrace-rpcrdma", "",
     "  dd-1867  [003] {1}: xprtrdma_mr_map: task:351@5 mr.id={2} nents=2 {5}@0x8679e0c8f6f56000:0x503 "
     "(TO_DEVICE)\n"},
    {"otf2", "",
     "MPI_SEND  {2}  {0}  Receiver: 1 (\"Master thread\" <1>), Communicator: \"world\" <1>, Tag: 10, Length: "
     "{5}\n"},
    {"dumpi", "",
     "MPI_Send entering at walltime {1}, cputime 0.237398000 seconds in thread 0.\nint count={4}\n"
     "MPI_Datatype datatype=14 (MPI_DOUBLE)\nint dest={2}\nint tag=17\nMPI_Comm comm=2 (MPI_COMM_WORLD)\n"
     "MPI_Send returning at walltime {1}, cputime 0.237413000 seconds in thread 0.\n"},
    {"strace", "", "186{2} 170000{1} pread64(0x3, 0x7f00{2}000, {5:#x}, {3:#x}) = {5:#x} <0.000012>\n"},
    {"liballprof", "", "MPI_Send:123766{0}.000000:1128{2}888:{4}:11,8,8:2:6000:0,0,4:123766{0}.000000\n"},
}};

void read_trace(benchmark::State& state, const Specimen& specimen) {
  const auto records = static_cast<std::uint64_t>(state.range(0));
  const auto close = [](std::FILE* open) { std::fclose(open); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::tmpfile(), close);
  if (!file) return state.SkipWithError("cannot make a temporary file");
  fmt::print(file.get(), "{}", specimen.header);
  for (std::uint64_t i = 0; i < records; ++i) {
    const std::uint64_t time = 1'000'000'000 + (i % 16 == 0 ? i + 3 : i) * 37;  // One in 16 is out of order.
    const std::uint64_t sectors = 8 << (i % 5);
    fmt::print(file.get(), fmt::runtime(specimen.record), time,
               fmt::format("{}.{:06}", time / 1'000'000, time % 1'000'000), i % 7, i * 7919 % 500'000'000,
               sectors, sectors * 512);
  }
  std::fflush(file.get());

  const TraceInput input{.path = fmt::format("/proc/self/fd/{}", fileno(file.get()))};
  while (state.KeepRunning()) {
    const TraceSummary summary = summarize_trace(input);
    if (summary.ios() != records || summary.format != specimen.format)
      state.SkipWithError("the trace was misread");
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MiB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}

}  // namespace
}  // namespace hcasim

int main(int argc, char** argv) {
  for (const hcasim::Specimen& specimen : hcasim::specimens) {
    auto* run =
        benchmark::RegisterBenchmark(std::string(specimen.format).c_str(), hcasim::read_trace, specimen);
    run->Unit(benchmark::kMillisecond)->Iterations(1)->Arg(1'000'000);
    // The peak is the whole process's, so the pair that shows flat memory runs first.
    if (&specimen == hcasim::specimens.data()) run->Arg(10'000'000);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
