#include "traces/formats/common/kernel_event.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

bool is_nfs_io(std::string_view name) {
  return is(name, "nfs_initiate_read") || is(name, "nfs_initiate_write");
}

class FtraceNfsParser final : public KernelEventParser {
 public:
  explicit FtraceNfsParser(Sink& sink) : KernelEventParser(sink, is_nfs_io) {}

 private:
  void parse_event(const KernelEvent& event, Stamp stamp, Origin origin) override {
    std::string_view file;  // MAJOR:MINOR:INODE
    std::string_view count;
    for (std::string_view rest = event.fields; !rest.empty();) {
      const std::string_view field = take_word(rest);
      if (begins(field, "fileid=")) file = field.substr(field.find('=') + 1);
      if (begins(field, "count=")) count = field.substr(field.find('=') + 1);
    }
    origin.stream = origin.device = file.substr(0, file.rfind(':'));
    const std::uint64_t size = integer_field(count, "count= and a number of bytes");
    sink().io(stamp, origin, ends(event.name, "read") ? Direction::read : Direction::write, size);
  }
};

}  // namespace

Format ftrace_nfs_format() {
  return {.about = {"ftrace-nfs", "NFS client reads and writes from ftrace, trace-cmd or perf script", "nfs"},
          .takes_time_unit = true,
          .claims_line = claims_kernel_event<is_nfs_io>,
          .make_parser = new_parser<FtraceNfsParser>};
}

}  // namespace hcasim::traces
