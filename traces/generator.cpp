#include "traces/generator.hpp"

#include <algorithm>

namespace hcasim {
namespace {

class IoGenerator final : public EventSource {
 public:
  IoGenerator(GeneratorParams params, std::uint64_t seed)
      : params_(std::move(params)),
        sizes_(seed, "I/O sizes"),
        directions_(seed, "I/O directions"),
        gaps_(seed, "I/O intervals") {}

  bool next(Event& event) override {
    if (made_++ == params_.ios) return false;
    event = {.direction = directions_.chance(params_.read_share) ? Direction::read : Direction::write,
             .async = true,
             .time = time_,
             .size = std::max<std::uint64_t>(1, static_cast<std::uint64_t>(params_.size.draw(sizes_)))};
    time_ = std::min(time_ + Time::from_ps(params_.interval.draw(gaps_)), max_simulated_time);
    return true;
  }

 private:
  GeneratorParams params_;
  Random sizes_;
  Random directions_;
  Random gaps_;
  std::uint64_t made_ = 0;
  Time time_;
};

}  // namespace

GeneratorParams read_generator_params(ParamReader& p) {
  GeneratorParams params{
      .ios =
          p.count("workload.ios", "I/Os to generate; if the user sets it, also the most to take from a trace",
                  {1, 10'000'000'000}),
      .size = p.distribution("workload.size",
                             "Size of a generated I/O: fixed, or a distribution such as uniform:4KiB:1MiB",
                             Dimension::size, max_io_size),
      .read_share = p.fraction("workload.read_share", "Share of generated I/Os that are reads"),
      .interval = p.distribution("workload.interval", "Time between generated I/Os, unless the pace is max",
                                 Dimension::time, static_cast<double>(Time::from_seconds(3600).ps)),
  };
  p.require(params.size.largest() >= 1, {"workload.size"}, "an I/O needs at least one byte");
  return params;
}

std::unique_ptr<EventSource> generate_ios(const GeneratorParams& params, std::uint64_t seed) {
  return std::make_unique<IoGenerator>(params, seed);
}

}  // namespace hcasim
