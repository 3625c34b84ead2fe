#include "traces/formats/strace/descriptor_names.hpp"

#include "traces/formats/strace/arguments.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

void DescriptorNames::learn(const std::string& pid, const SystemCall& call) {
  if (is(call.name, "close")) {
    if (const std::optional<std::uint64_t> closed = Descriptor(nth_argument(call.arguments, 0)).number)
      paths_.erase({pid, *closed});
  }
  // A path follows the number at once. After a blank, the brackets hold the call's duration.
  if (first_word(call.result_text).find('<') == std::string_view::npos) return;
  Descriptor opened(call.result_text);
  if (opened.number && !opened.path.empty() && paths_.size() < max_trace_streams)
    paths_[{pid, *opened.number}] = std::move(opened.path);
}

std::string_view DescriptorNames::name_of(const std::string& pid, std::string_view argument) {
  const std::vector<std::string>& wanted = sink_.recording().input.devices;
  const Descriptor descriptor(argument);
  name_ = descriptor.number ? std::to_string(*descriptor.number) : "";
  if (std::find(wanted.begin(), wanted.end(), name_) != wanted.end()) return name_;
  if (!descriptor.path.empty()) return name_ = descriptor.path;
  if (const auto known = paths_.find({pid, descriptor.number.value_or(0)});
      descriptor.number && known != paths_.end())
    return known->second;
  if (std::any_of(wanted.begin(), wanted.end(), [](const std::string& name) { return !to_integer(name); })) {
    sink_.warn(
        "some I/Os are left out because the trace does not show the path behind their descriptor; record "
        "with -y and without -e raw=, or give --device a number");
  }
  return name_;
}

}  // namespace hcasim::traces
