#include "traces/formats/formats.hpp"

namespace hcasim {

std::span<const traces::Format> traces::all_formats() {
  static const std::vector<Format> formats = [] {
    std::vector<Format> list{
        blkparse_format(),       blktrace_format(),    fio_iolog2_format(),
        fio_iolog3_format(),     msr_format(),         spc_format(),
        disksim_format(),        alibaba_format(),     tencent_format(),
        ftrace_block_format(),   ftrace_nvme_format(), ftrace_nfs_format(),
        ftrace_rpcrdma_format(), strace_format(),      liballprof_format(),
        dumpi_format(),          otf2_format(),
    };
    for (Format& layout : layout_formats()) list.push_back(std::move(layout));
    list.insert(list.end(), {csv_format(), native_format()});
    return list;
  }();
  return formats;
}

std::vector<TraceFormat> trace_formats() {
  std::vector<TraceFormat> formats;
  for (const traces::Format& format : traces::all_formats()) formats.push_back(format.about);
  return formats;
}

}  // namespace hcasim
