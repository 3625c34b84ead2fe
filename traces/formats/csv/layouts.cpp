#include "traces/formats/csv/layouts.hpp"

#include <array>

namespace hcasim::traces {

std::span<const TableLayout> table_layouts() {
  static constexpr auto layouts = std::to_array<TableLayout>({
      {.about = {"biosnoop", "Block requests from BCC's biosnoop", "srp"},
       .names = "TIME(s),COMM,PID,DISK,T,SECTOR,BYTES,P and QUE(ms),LAT(ms)",
       .shape = "t*n?wnn*n",
       .mapping = "time=TIME(s),command=COMM,process=PID,device=DISK,op=T,size=BYTES,duration=LAT(ms)",
       .in_header = "commpiddisktsectorbytes"},
      {.about = {"nfsslower", "File operations from BCC's nfsslower, ext4slower and their like", "nfs"},
       .names = "TIME,COMM,PID,T,BYTES,OFF_KB,LAT(ms),FILENAME",
       .shape = "c*nl..n*",
       .mapping = "time=TIME,command=COMM,process=PID,op=T,other=O|G|C|S|F,size=BYTES,duration=LAT(ms),"
                  "device=FILENAME",
       .in_header = "commpidtbytesoffkblatms"},
      {.about = {"nfsslower-csv", "The same, as their option -j writes them", "nfs"},
       .names = "ENDTIME_us,TASK,PID,TYPE,BYTES,OFFSET_b,LATENCY_us,FILE",
       .shape = "n*nl..n*",
       .separator = ',',
       .mapping = "time=ENDTIME_us,command=TASK,process=PID,op=TYPE,other=O|G|C|S|F,size=BYTES,duration="
                  "LATENCY_us,device=FILE",
       .in_header = "endtimeustaskpidtypebytesoffsetb"},
      {.about = {"fileslower", "File reads and writes from BCC's fileslower", "nfs"},
       .names = "TIME(s),COMM,TID,D,BYTES,LAT(ms),FILENAME",
       .shape = "n*nlnn*",
       .mapping = "time=TIME(s),command=COMM,process=TID,op=D,size=BYTES,duration=LAT(ms),device=FILENAME",
       .in_header = "commtiddbyteslatmsfilename",
       .needs_header = true},
      {.about = {"fio-log", "fio's latency, bandwidth or IOPS log, with a line for each I/O", "srp"},
       .names = "time_ms,value,direction,bytes,offset and priority",
       .shape = "nndn*",
       .separator = ',',
       .mapping = "time=time_ms,op=direction,read=0,write=1,other=2,size=bytes",
       .kinds_of_file = "_lat. _clat. _slat. _bw. _iops."},
      // The operations are SCSI's READ and WRITE of 6, 10, 12 and 16 bytes, and WRITE AND VERIFY.
      {.about = {"cloudphysics", "CloudPhysics block traces, as CSV", "srp"},
       .names = "version,time,op,size,lbn",
       .shape = "n...*",
       .separator = ',',
       .mapping = "time=time:s,op=op,read=8|08|28|a8|88,write=a|0a|2a|aa|8a|2e|ae|8e,other=*,size=size:bytes",
       .in_header = "versiontimeopsizelbn",
       .needs_header = true},
      {.about = {"fiu", "Florida International University block traces", "srp"},
       .names = "time_ns,pid,process,sector,sectors,op,major,minor,hashes",
       .shape = "nn*nnwnn*",
       .mapping = "time=time_ns,process=pid,command=process,size=sectors,op=op,device=minor"},
      {.about = {"darshan-dxt", "File I/O of MPI programs, from darshan-dxt-parser", "nfs"},
       .names = "Module,Rank,Wt/Rd,Segment,Offset,Length,Start(s),End(s),OST and thread",
       .shape = "wnwn.nnn*",
       .mapping = "rank=Rank,op=Wt/Rd,size=Length:bytes,time=Start(s)",
       .in_header = "modulerankwtrdsegmentoffsetlength",
       .counted_layer = "x_posix",
       .is_in_time_order = false},
  });
  return layouts;
}

}  // namespace hcasim::traces
