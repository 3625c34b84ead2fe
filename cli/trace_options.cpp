#include "cli/trace_options.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "traces/reading/fields.hpp"

namespace hcasim {
namespace {

Time trace_time_unit(const std::string& text) {
  if (const std::optional<Time> unit = traces::to_time_unit(text)) return *unit;
  const bool numbered = !text.empty() && traces::is_digit(text.front());
  const Time unit = numbered ? parse_time(text, {"--time-unit"}) : Time{};
  if (unit == Time{}) throw InputError({"--time-unit"}, text, "s, ms, us, ns, or a tick such as 100ns");
  return unit;
}

std::uint64_t trace_sector_size(const std::string& text) {
  const std::optional<std::uint64_t> bytes = traces::to_integer(text);
  const std::uint64_t size = bytes ? *bytes : parse_size(text, {"--sector-size"});
  if (size == 0 || size > mib) throw InputError({"--sector-size"}, text, "a size from 1B to 1MiB");
  return size;
}

std::vector<std::string> listed_values(const Arguments& arguments, std::string_view option) {
  std::vector<std::string> entries;
  for (const std::string& list : arguments.values(option)) {
    for (std::string& entry : split(list, ',')) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

void declare_trace_options(OptionSet& options) {
  options.value("format", "NAME", "The trace's format, if it is not detected; see 'hcasim list formats'");
  options.value("columns", "MAP",
                "Which CSV columns to use, and their units: time=ts:us,op=rw,size=len:sectors");
  options.value("time-unit", "UNIT", "The unit of the trace's times: s, ms, us, ns, or a tick such as 100ns");
  options.value("sector-size", "SIZE",
                "The unit of sizes that the trace counts in sectors, such as 4KiB; 1B if they are bytes");
  options.flag("skip-bad-lines", "Count damaged records and go on");
  options.repeatable("device", "NAME", "Keep only this device, volume or file; repeatable");
  options.repeatable("process", "A,B", "Keep only these processes, by id or name");
  options.repeatable("rank", "A,B", "Keep only these MPI ranks");
  options.value("from", "TIME", "Leave out the trace before this time, such as 90s");
  options.value("to", "TIME", "Leave out the trace from this time on");
}

std::string first_trace_option(const Arguments& arguments) {
  OptionSet options;
  declare_trace_options(options);
  for (const OptionSpec& spec : options.specs()) {
    if (arguments.has(spec.name)) return "--" + spec.name;
  }
  return {};
}

TraceInput trace_input_from(const Arguments& arguments, const std::string& path) {
  TraceInput input{.path = path,
                   .format = arguments.value("format").value_or(""),
                   .columns = arguments.value("columns").value_or(""),
                   .skip_bad_lines = arguments.has("skip-bad-lines"),
                   .devices = arguments.values("device"),  // A device's name may hold a comma: 8,0.
                   .processes = listed_values(arguments, "process"),
                   .ranks = listed_values(arguments, "rank")};
  if (const auto unit = arguments.value("time-unit")) input.time_unit = trace_time_unit(*unit);
  if (const auto size = arguments.value("sector-size")) input.sector_size = trace_sector_size(*size);
  if (const auto from = arguments.value("from")) input.from = parse_time(*from, {"--from"});
  if (const auto to = arguments.value("to")) {
    input.to = parse_time(*to, {"--to"});
    if (input.to <= input.from) throw InputError({"--to"}, *to, "a time after --from");
  }
  spool_if_pipe(input);
  input.name = input.shown_name();
  return input;
}

void declare_io_limit(OptionSet& options) { options.value("ios", "N", "Stop after this many I/Os"); }

TraceInput limited_trace_input(const Arguments& arguments) {
  std::optional<std::uint64_t> limit;
  if (const auto ios = arguments.value("ios")) {
    limit = parse_count(*ios, {"--ios"});
    if (limit == 0U) throw InputError({"--ios"}, *ios, "at least 1");
  }
  TraceInput input =
      trace_input_from(arguments, arguments.required_operand("a trace, or - for standard input"));
  input.io_limit = limit;
  return input;
}

void print_trace_warnings(const TraceReport& report) { print_warnings(report.warnings); }

}  // namespace hcasim
