#include "traces/reading/detect.hpp"

namespace hcasim::traces {

Choice choose_format(const TraceInput& /*input*/, const TraceFile& /*file*/) {
  return {all_formats().data()};
}

}  // namespace hcasim::traces
