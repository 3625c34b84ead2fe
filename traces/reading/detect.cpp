#include "traces/reading/detect.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "traces/formats/common/kernel_event.hpp"
#include "traces/formats/common/row.hpp"
#include "traces/formats/csv/columns.hpp"
#include "traces/input/line_reader.hpp"
#include "traces/reading/text_reader.hpp"

namespace hcasim::traces {
namespace {

struct ForeignFile {
  std::size_t offset;
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array<ForeignFile, 7> foreign_files{{
    {0, "\x17\x08\x44tracing", "this is trace-cmd's binary file; give the output of 'trace-cmd report'"},
    {0, "PERFILE2", "this is perf's binary file; give the output of 'perf script'"},
    {3, "DUMPI", "this is DUMPI's binary file; give the output of 'dumpi2ascii -a'"},
    {0, "PK\x03\x04", "this is a zip archive or a spreadsheet; unpack it, or save it as CSV"},
    {257, "ustar", "this is a tar archive; unpack it and give the file or folder"},
    {0, "\x04\x22\x4D\x18", "lz4 is not read; pipe it through 'lz4 -dc'"},
    {0, "\x7F\x45LF", "this is a program, not a trace; see 'hcasim record'"},
}};

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.about.name);
  return names;
}

const Format& format_named(std::string_view name) {
  for (const Format& format : all_formats()) {
    if (is(name, format.about.name)) return format;
  }
  throw InputError({"--format"}, unknown_name("format", name, format_names()));
}

using LineTest = std::function<bool(std::string_view)> Format::*;

/// How many of the first lines each format takes for its own.
struct Claims {
  std::vector<std::size_t> counts = std::vector<std::size_t>(all_formats().size());
  std::size_t total = 0;
  std::uint64_t first_line = 0;
  std::string first_text;
  std::size_t kernel_lines = 0;  ///< That look like kernel events, before any format has claimed a line.
  std::size_t other_lines = 0;

  void count(std::string_view line, LineTest test) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const auto& takes_line = all_formats()[i].*test;
      if (!takes_line || !takes_line(line)) continue;
      ++counts[i];
      ++total;
    }
  }

  /// A few damaged lines may look like another format.
  std::vector<const Format*> candidates() const {
    const std::size_t most = *std::max_element(counts.begin(), counts.end());
    std::vector<const Format*> formats;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (counts[i] * 2 > most) formats.push_back(&all_formats()[i]);
    }
    return formats;
  }
};

bool is_kernel_event_line(std::string_view line) {
  const std::optional<KernelEvent> event = to_kernel_event(line);
  return event && !event->task.empty() && !event->task.starts_with(';') && is_number(event->time);
}

Claims count_claims(const TraceFile& file, LineTest test) {
  constexpr std::size_t enough_claims = 200;
  constexpr std::size_t enough_lines = 5000;
  Claims claims;
  Claims resemblances;
  std::size_t examined = 0;
  LineReader lines(file);
  for (std::string_view line; claims.total < enough_claims && examined < enough_lines && lines.next(line);) {
    line = stripped(line);
    if (is_filler(line)) continue;
    if (claims.first_line == 0) {
      claims.first_line = lines.number();
      claims.first_text = line;
    }
    claims.count(line, test);
    ++examined;
    // A kernel trace may hold any number of other events before its first I/O.
    if (claims.total == 0 && resemblances.total == 0 && is_kernel_event_line(line)) {
      ++claims.kernel_lines;
      resemblances.count(line, &Format::resembles_line);
      examined = 0;
    } else {
      ++claims.other_lines;
    }
  }
  return claims;
}

/// Random bytes hold something like a line of some format, sooner or later.
void refuse_if_not_text(const TraceFile& file) {
  constexpr std::size_t sample = 4 * kib;
  std::size_t bytes = 0;
  std::size_t controls = 0;
  LineReader lines(file);
  for (std::string_view line; bytes < sample && lines.next(line); bytes += line.size() + 1) {
    const auto is_control = [](char c) { return c >= '\0' && c < ' ' && !is_blank(c) && c != '\x1B'; };
    controls += static_cast<std::size_t>(std::count_if(line.begin(), line.end(), is_control));
  }
  if (bytes >= sample && controls * 25 > bytes)
    throw InputError({file.name}, "unknown format: it is not text, nor a blktrace or OTF2 file");
}

const Format* format_with_header(const std::optional<CsvHeader>& header) {
  for (const Format& format : all_formats()) {
    if (header && format.claims_header && format.claims_header(header->text)) return &format;
  }
  return nullptr;
}

const Format* detect_text_format(const TraceFile& file) {
  const Claims claims = count_claims(file, &Format::claims_line);
  if (claims.first_line == 0) return nullptr;
  if (claims.total <= 2) refuse_if_not_text(file);
  std::vector<const Format*> candidates = claims.candidates();

  const auto has_columns = [](const Format* format) { return !format->header.empty(); };
  if (std::all_of(candidates.begin(), candidates.end(), has_columns)) {
    // A header says more about rows than their shape does.
    if (const std::optional<CsvHeader> header = find_csv_header(file, "")) {
      for (const Format* format : candidates) {
        if (plain_name(header->text) == plain_name(format->header)) return format;
      }
      if (const Format* known = format_with_header(header)) return known;
      if (candidates.empty() ? claims.kernel_lines == 0 : !header->doubtful) return &format_named("csv");
    }
  }
  if (candidates.empty()) candidates = count_claims(file, &Format::resembles_line).candidates();
  if (candidates.size() == 1) return candidates[0];

  std::vector<std::string> names;
  names.reserve(candidates.size());
  for (const Format* format : candidates) names.emplace_back(format->about.name);
  if (!names.empty()) {
    throw InputError({file.name},
                     fmt::format("the format could be {}; choose with --format", join(names, " or ")));
  }
  // A line of any text can look like a kernel event by chance, so a fair share of the lines must.
  constexpr std::size_t most_other_lines_per_event = 4;
  if (claims.kernel_lines != 0 && claims.other_lines <= most_other_lines_per_event * claims.kernel_lines) {
    throw InputError(
        {file.name},
        "no I/Os: this kernel trace has no block_rq_issue (ftrace-block), nvme_setup_cmd "
        "(ftrace-nvme), nfs_initiate_read or nfs_initiate_write (ftrace-nfs), or xprtrdma_mr_map "
        "(ftrace-rpcrdma) events");
  }
  throw InputError(
      {file.name, claims.first_line},
      fmt::format("unknown format: found {}, expected one of {}. --format names one, and --columns describes "
                  "a table",
                  quote(claims.first_text), join(format_names(), ", ")));
}

/// The format that reads a table for which the user gave `--columns`.
const Format& table_format(const Format* named, const TraceInput& input, const TraceFile& file) {
  if (named == nullptr) named = format_with_header(find_csv_header(file, input.columns));
  if (named == nullptr) return format_named("csv");
  if (named->about.name != "csv" && !named->claims_header)
    throw InputError({"--columns"},
                     fmt::format("the {} format does not take it, but csv does", named->about.name));
  return *named;
}

}  // namespace

Choice choose_format(const TraceInput& input, const TraceFile& file) {
  const Format* named = input.format.empty() ? nullptr : &format_named(input.format);
  if (!input.columns.empty()) named = &table_format(named, input, file);
  const std::string head = ByteReader(file).read_string(512);
  if (head.empty()) return {};
  for (const Format& format : all_formats()) {
    if (format.claims_bytes == nullptr || !format.claims_bytes(head)) continue;
    if (named == nullptr || named == &format) return {&format, true};
    throw InputError({file.name}, fmt::format("this is {}, not {}", format.about.name, named->about.name));
  }
  if (named != nullptr) return {named, named->make_parser == nullptr};
  for (const ForeignFile& foreign : foreign_files) {
    if (head.find(foreign.magic) == foreign.offset)
      throw InputError({file.name}, std::string(foreign.advice));
  }
  return {detect_text_format(file)};
}

}  // namespace hcasim::traces
