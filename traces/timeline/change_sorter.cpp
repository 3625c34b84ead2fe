#include "traces/timeline/change_sorter.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "traces/temporary.hpp"

namespace hcasim {
namespace {

[[noreturn]] void fail_sorting() {
  const std::string cause = temporary_failure("sort the waveform");
  throw InputError({"--timeline"}, cause);
}

}  // namespace

ChangeSorter::ChangeSorter(std::size_t batch_size)
    : batch_size_(batch_size), batch_(batch_size), descriptor_(open_nameless_file()) {
  if (descriptor_ < 0) fail_sorting();
}

ChangeSorter::~ChangeSorter() { ::close(descriptor_); }

// A radix sort: it is stable, and several times as fast here as std::stable_sort.
void ChangeSorter::sort_batch() {
  constexpr unsigned digit_bits = 12;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  batch_.resize(std::exchange(used_, 0));
  Tick earliest = batch_.front().at;
  Tick latest = earliest;
  for (const SignalChange& change : batch_) {
    earliest = std::min(earliest, change.at);
    latest = std::max(latest, change.at);
  }
  spare_.resize(batch_.size());
  for (unsigned shift = 0; shift < 64 && (latest - earliest) >> shift != 0; shift += digit_bits) {
    const auto digit = [&](const SignalChange& change) {
      return static_cast<std::size_t>((change.at - earliest) >> shift) % digits;
    };
    std::array<std::uint32_t, digits> starts{};
#pragma GCC unroll 4
    for (const SignalChange& change : batch_) ++starts[digit(change)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
#pragma GCC unroll 4
    for (const SignalChange& change : batch_) spare_[starts[digit(change)]++] = change;
    batch_.swap(spare_);
  }
}

void ChangeSorter::spill() {
  sort_batch();
  for (auto bytes = std::as_bytes(std::span(batch_)); !bytes.empty();) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_sorting();
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
  runs_.push_back({.next_at = batch_.front().at, .next = spilled_, .end = spilled_ + batch_.size()});
  spilled_ += batch_.size();
}

std::span<const SignalChange> ChangeSorter::unread(Run& run) const {
  constexpr std::size_t block_size = 2048;
  if (run.next >= run.block_start + run.block.size()) {
    run.block.resize(std::min(block_size, run.end - run.next));
    run.block_start = run.next;
    const auto bytes = static_cast<ssize_t>(run.block.size() * sizeof(SignalChange));
    if (::pread(descriptor_, run.block.data(), static_cast<std::size_t>(bytes),
                static_cast<off_t>(run.next * sizeof(SignalChange))) != bytes)
      fail_sorting();
  }
  return std::span(run.block).subspan(run.next - run.block_start);
}

void ChangeSorter::drain(const std::function<void(std::span<const SignalChange>)>& take) {
  if (runs_.empty()) {
    if (used_ == 0) return;
    sort_batch();
    take(batch_);
    return;
  }
  if (used_ != 0) spill();

  constexpr std::size_t most_blocks = 64;
  std::size_t blocks = 0;
  const auto later = [](const Run& a, const Run& b) {
    return std::tie(a.next_at, a.next) > std::tie(b.next_at, b.next);
  };
  std::make_heap(runs_.begin(), runs_.end(), later);
  while (!runs_.empty()) {
    std::pop_heap(runs_.begin(), runs_.end(), later);
    Run& run = runs_.back();
    const Run& rival = runs_.front();
    if (!run.block.empty()) --blocks;
    const std::span<const SignalChange> ahead = unread(run);
    const auto stop = std::find_if(ahead.begin(), ahead.end(), [&](const SignalChange& change) {
      return &rival != &run && std::tie(change.at, run.next) > std::tie(rival.next_at, rival.next);
    });
    take({ahead.begin(), stop});
    run.next += static_cast<std::size_t>(stop - ahead.begin());
    if (run.next == run.end) {
      runs_.pop_back();
      continue;
    }
    run.next_at = unread(run).front().at;
    if (blocks < most_blocks) {
      ++blocks;
    } else {
      run.block = std::vector<SignalChange>();
    }
    std::push_heap(runs_.begin(), runs_.end(), later);
  }
}

}  // namespace hcasim
