#include "testbench/script/language/measures.hpp"

#include <vector>

#include "base/counters.hpp"
#include "firmware_cmds/abi/completions.hpp"
#include "host_driver/result.hpp"

namespace hcasim::script {
namespace {

std::vector<Measure> list_measures() {
  using Source = Measure::Source;
  std::vector<Measure> measures{
      {"elapsed", Dimension::time, Source::elapsed},
      {"commands", Dimension::count, Source::commands},
      {"violations", Dimension::count, Source::violations},
      {"wrong_page_accesses", Dimension::count, Source::wrong_page_accesses},
      {"excess_bytes_max", Dimension::size, Source::excess_bytes, false},
      {"linger_max", Dimension::time, Source::linger, false},
      {"mpt_entries", Dimension::count, Source::mpt_entries, false},
  };
  const auto add = [&](std::span<const MetricSpec> specs, Source source) {
    for (std::size_t i = 0; i < specs.size(); ++i) {
      measures.push_back({specs[i].name, specs[i].unit == "bytes" ? Dimension::size : Dimension::count,
                          source, source == Source::counter, i});
    }
  };
  add(counter_specs(), Source::counter);
  add(gauge_specs(), Source::gauge);
  constexpr unsigned opcodes = 1U << 12;
  for (unsigned opcode = 0; opcode < opcodes; ++opcode) {
    const std::string_view name = name_of(static_cast<Opcode>(opcode));
    if (name != "UNKNOWN") measures.push_back({name, Dimension::count, Source::command});
  }
  return measures;
}

std::vector<std::string> list_statuses() {
  std::vector<std::string> statuses{std::string(status_too_big), std::string(status_no_key),
                                    std::string(status_disconnected)};
  using enum Errno;
  for (const Errno error : {eperm, eio, enxio, ebadf, eagain, enomem, efault, ebusy, einval, enosys})
    statuses.emplace_back(name_of(error));
  for (unsigned syndrome = 0; syndrome <= 0xFF; ++syndrome) {
    const std::string_view name = completion_status(static_cast<std::uint8_t>(syndrome));
    if (!name.empty()) statuses.emplace_back(name);
  }
  return statuses;
}

}  // namespace

std::span<const Measure> all_measures() {
  static const std::vector<Measure> measures = list_measures();
  return measures;
}

std::string_view completion_status(std::uint8_t syndrome) {
  switch (static_cast<Syndrome>(syndrome)) {
    case Syndrome::none:
      return status_ok;
    case Syndrome::local_length:
      return "local_length_error";
    case Syndrome::local_qp_operation:
      return "local_operation_error";
    case Syndrome::local_protection:
      return "local_protection_error";
    case Syndrome::flushed:
      return "flushed";
    case Syndrome::window_bind:
      return "bind_error";
    case Syndrome::bad_response:
      return "bad_response";
    case Syndrome::local_access:
      return "local_access_error";
    case Syndrome::remote_invalid_request:
      return "remote_invalid_request";
    case Syndrome::remote_access:
      return "remote_access_error";
    case Syndrome::remote_operation:
      return "remote_operation_error";
    case Syndrome::retries_exhausted:
      return "retries_exhausted";
    case Syndrome::rnr_retries_exhausted:
      return "rnr_retries_exhausted";
  }
  return {};
}

std::span<const std::string> all_statuses() {
  static const std::vector<std::string> statuses = list_statuses();
  return statuses;
}

}  // namespace hcasim::script
