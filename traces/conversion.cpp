#include "traces/conversion.hpp"

#include "base/error.hpp"
#include "traces/convert.hpp"

namespace hcasim {
namespace {

std::string checked_target(const std::string& source, const std::string& target) {
  if (is_file_of_trace(target, source)) {
    throw InputError(
        {target},
        "the trace is read from this file, and converting would lose what it skips; choose another name");
  }
  return target == "-" ? "/dev/stdout" : target;
}

}  // namespace

Conversion::Conversion(const std::string& source, const std::string& target)
    : file_(checked_target(source, target)) {}

TraceSummary Conversion::write(const TraceInput& input) {
  TraceSummary summary = convert_trace(input, file_);
  file_.commit();
  return summary;
}

}  // namespace hcasim
