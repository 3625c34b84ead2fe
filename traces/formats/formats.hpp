#pragma once

#include <vector>

#include "traces/reading/format.hpp"

namespace hcasim::traces {

Format blkparse_format();
Format blktrace_format();
Format fio_iolog2_format();
Format fio_iolog3_format();
Format msr_format();
Format spc_format();
Format disksim_format();
Format alibaba_format();
Format tencent_format();
Format ftrace_block_format();
Format ftrace_nvme_format();
Format ftrace_nfs_format();
Format ftrace_rpcrdma_format();
Format strace_format();
Format liballprof_format();
Format dumpi_format();
Format otf2_format();
Format csv_format();
Format native_format();
/// One for each row of the table in `csv/layouts.cpp`.
std::vector<Format> layout_formats();

}  // namespace hcasim::traces
