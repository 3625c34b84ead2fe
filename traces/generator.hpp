#pragma once

#include <memory>

#include "base/params/reader.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// I/Os that are made up.
struct GeneratorParams {
  std::uint64_t ios = 0;
  Distribution size;
  double read_share = 0;
  Distribution interval;
};

GeneratorParams read_generator_params(ParamReader& p);

/// I/Os without addresses, on one stream that does not wait for them.
std::unique_ptr<EventSource> generate_ios(const GeneratorParams& params, std::uint64_t seed);

}  // namespace hcasim
