#include "traces/formats/common/kernel_event.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

constexpr std::uint64_t most_scatter_entries = 4096;

bool is_rpcrdma_io(std::string_view name) { return is(name, "xprtrdma_mr_map"); }

/// The event gives only the number of entries and the offset into the first page. Each entry is taken to be
/// one page, and the last to hold whatever was merged.
std::vector<LayoutPiece> scatter_entries(VirtualAddress start, std::uint64_t size, std::uint64_t entries) {
  if (entries > most_scatter_entries) throw BadRecord("more scatter entries than the limit of 4096");
  std::vector<LayoutPiece> layout;
  layout.reserve(std::min(entries, size / page_size + 2));
  auto offset = static_cast<std::uint32_t>(start.page_offset());
  while (size > 0) {
    const std::uint64_t length = layout.size() + 1 >= entries ? size : std::min(size, page_size - offset);
    layout.push_back({offset, length});
    size -= length;
    offset = 0;
  }
  return layout;
}

class FtraceRpcrdmaParser final : public KernelEventParser {
 public:
  explicit FtraceRpcrdmaParser(Sink& sink) : KernelEventParser(sink, is_rpcrdma_io) {}

 private:
  /// "[nents=N] LENGTH@OFFSET:RKEY (DIRECTION)". What stands before them has changed from kernel to kernel.
  void parse_event(const KernelEvent& event, Stamp stamp, Origin origin) override {
    std::string_view rest = event.fields;
    std::optional<std::uint64_t> entries;
    std::string_view segment = take_word(rest);
    for (; !segment.empty() && !is_digit(segment.front()); segment = take_word(rest)) {
      if (begins(segment, "nents="))
        entries = integer_field(segment.substr(segment.find('=') + 1), "nents= and a number");
    }
    Event io{.size = integer_field(take_until(segment, '@'), "LENGTH@OFFSET:RKEY")};
    const std::uint64_t offset = integer_field(before(segment, ':'), "an offset after the @");
    const std::string_view direction = take_word(rest);
    if (is_one_of(direction, {"(bidir)", "(bidirectional)", "(none)"}))
      return sink().skip_possible_io("mappings without one direction");
    if (!is_one_of(direction, {"(to_device)", "(from_device)"}))
      bad_field(direction, "(TO_DEVICE) or (FROM_DEVICE)");
    io.direction = is(direction, "(to_device)") ? Direction::write : Direction::read;
    const VirtualAddress start{offset};
    const std::uint64_t pages = ceil_div(start.page_offset() + std::min(io.size, max_io_size), page_size);
    io.layout = scatter_entries(start, io.size, entries.value_or(std::min(pages, most_scatter_entries)));
    sink().emit(stamp, origin, std::move(io));
  }
};

}  // namespace

Format ftrace_rpcrdma_format() {
  return {.about = {"ftrace-rpcrdma", "RPC/RDMA registrations from ftrace, trace-cmd or perf script", "nfs"},
          .takes_time_unit = true,
          .claims_line = claims_kernel_event<is_rpcrdma_io>,
          .make_parser = new_parser<FtraceRpcrdmaParser>};
}

}  // namespace hcasim::traces
