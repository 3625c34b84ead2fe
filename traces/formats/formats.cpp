#include "traces/formats/formats.hpp"

namespace hcasim {

std::span<const traces::Format> traces::all_formats() {
  static const std::vector<Format> formats{
      native_format(),
  };
  return formats;
}

std::vector<TraceFormat> trace_formats() {
  std::vector<TraceFormat> formats;
  for (const traces::Format& format : traces::all_formats()) formats.push_back(format.about);
  return formats;
}

}  // namespace hcasim
