#include "traces/generator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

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

BufferParams read_buffer_params(ParamReader& p) {
  return {
      .footprint = p.size("workload.footprint", "Memory that holds the buffers of I/Os which name none",
                          {2 * page_size, 64 * gib}),
      .reuse = p.fraction("workload.reuse", "Share of those I/Os that use one of the hot buffers"),
      .hot_buffers = p.count32("workload.hot_buffers", "Hot buffers of each size", {1, 1U << 20}),
      .offset = p.size32("workload.buffer_offset", "Where in its first page such a buffer starts",
                         {0, page_size - 1}),
      .remap_share =
          p.fraction("workload.remap_share",
                     "Share of I/Os whose buffer is unmapped and mapped afresh afterwards; user space only"),
  };
}

std::unique_ptr<EventSource> generate_ios(const GeneratorParams& params, std::uint64_t seed) {
  return std::make_unique<IoGenerator>(params, seed);
}

AssumedBuffers::AssumedBuffers(std::unique_ptr<EventSource> events, const BufferParams& params,
                               std::uint64_t seed)
    : events_(std::move(events)),
      params_(params),
      reuse_random_(seed, "buffer reuse"),
      remap_random_(seed, "buffer remaps"),
      cold_{base, params.footprint / 2 / page_size * page_size},
      hot_{base + cold_.size, cold_.size} {}

VirtualAddress AssumedBuffers::Arena::take(std::uint64_t bytes) {
  if (used + bytes > size) used = 0;
  used += bytes;
  return start + (used - bytes);
}

VirtualAddress AssumedBuffers::hot_buffer(std::uint64_t bytes) {
  const std::uint64_t stride = std::bit_ceil(bytes);
  HotSet& set = hot_sets_[static_cast<std::size_t>(std::countr_zero(stride))];
  if (set.buffers == 0) {
    set.buffers = std::clamp<std::uint64_t>(hot_.size / 2 / stride, 1, params_.hot_buffers);
    set.start = hot_.take(set.buffers * stride);
  }
  return set.start + set.uses++ % set.buffers * stride;
}

bool AssumedBuffers::next(Event& event) {
  if (!events_->next(event)) return false;
  if (event.kind != EventKind::io) return true;
  event.remap_after |= remap_random_.chance(params_.remap_share);
  if (event.address) return true;
  // Each piece of a scatter list gets pages of its own.
  const std::uint64_t bytes =
      (ceil_div(params_.offset + event.size, page_size) + 3 * event.layout.size()) * page_size;
  event.address =
      (reuse_random_.chance(params_.reuse) ? hot_buffer(bytes) : cold_.take(bytes)) + params_.offset;
  return true;
}

}  // namespace hcasim
