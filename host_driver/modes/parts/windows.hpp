#pragma once

#include <memory>

#include "host_driver/modes/table.hpp"

namespace hcasim {

struct WindowParams {
  std::uint32_t count = 0;
  bool allocate_per_io = false;
};

WindowParams read_window_params(ParamReader& p);

/// What windows are bound into, with local rights only: all of memory in the kernel, and the process's
/// mappings, registered once, in user space. A server uses it as it is.
std::unique_ptr<Mode> make_region_beneath(const ModeSetup& setup);

enum class Unbind : std::uint8_t { waited_for, launched };

/// A window is bound to each chunk of the region beneath, and unbound when the reply arrives.
std::unique_ptr<Mode> make_windows(const ModeSetup& setup, Unbind unbind);

}  // namespace hcasim
