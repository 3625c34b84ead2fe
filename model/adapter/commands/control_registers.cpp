#include "model/adapter/commands/control_registers.hpp"

#include <array>
#include <bit>

namespace hcasim {
namespace {

constexpr std::size_t word_size = 4;
constexpr std::size_t interrupt_clear_size = 8;
constexpr std::size_t consumer_index_size = 8;
constexpr std::uint64_t eq_arm_mask = memfree_eq_arm + word_size;

bool is_within(std::uint64_t offset, std::uint64_t first, std::uint64_t size) {
  return offset - first < size;
}

}  // namespace

[[gnu::noinline]] void ControlRegisters::post(std::uint64_t offset, ConstBytes data) {
  if (data.size() == word_size) return post_word(offset, load_be32(data));
  for (std::size_t done = 0; done < data.size(); done += word_size)
    post_word(offset + done, load_be32(data, done));
}

[[gnu::always_inline]] inline void ControlRegisters::post_word(std::uint64_t offset, std::uint32_t word) {
  using Timing = PostedWrites::Timing;
  // A consumer index says only what software has already done, so it can be believed before it arrives.
  if (chip_.has_records() && offset % consumer_index_size == 0 &&
      is_within(offset, memfree_eq_consumer_index, consumer_index_size * EventUnit::max_eqs)) {
    const auto eqn = static_cast<Eqn>((offset - memfree_eq_consumer_index) / consumer_index_size);
    return events_.set_consumer(eqn, word);
  }
  Timing timing = Timing::lazy;
  if (offset == reg::hcr_control || offset == reg::reset) timing = Timing::on_time;
  if (offset == eq_arm_mask) timing = PostedWrites::timing_of_arming(events_.any_unconsumed(word));
  PostedWrites::Write write{Bar::control, static_cast<std::uint32_t>(offset)};
  store_be32(write.data, 0, word);
  posted_.push(write, timing);
  if (is_within(offset, reg::interrupt_clear, interrupt_clear_size))
    events_.expect_clear(posted_.last_arrival());
}

void ControlRegisters::apply(std::uint64_t offset, std::uint32_t word) {
  if (is_within(offset, reg::hcr, Hcr::size)) {
    commands_.write(offset - reg::hcr, word);
  } else if (is_within(offset, reg::interrupt_clear, interrupt_clear_size)) {
    events_.lower_line();
  } else if (offset == reg::reset && word != 0) {
    commands_.reset_card();
    events_.lower_line();
  } else if (offset == reg::event_cause_clear && !chip_.has_records()) {
    events_.clear_cause(word);
  } else if (offset == eq_arm_mask && chip_.has_records()) {
    for (; word != 0; word &= word - 1) events_.arm(static_cast<Eqn>(std::countr_zero(word)));
  }
}

void ControlRegisters::read(std::uint64_t offset, Bytes into) const {
  if (into.size() == word_size && offset % word_size == 0) return store_be32(into, 0, read_word(offset));
  std::array<std::byte, word_size> word{};
  for (std::size_t done = 0; done < into.size(); ++done) {
    const std::size_t place = (offset + done) % word_size;
    if (done == 0 || place == 0) store_be32(word, 0, read_word(offset + done - place));
    into[done] = word[place];
  }
}

std::uint32_t ControlRegisters::read_word(std::uint64_t offset) const {
  if (is_within(offset, reg::hcr, Hcr::size)) return commands_.read(offset - reg::hcr);
  return offset == reg::event_cause && !chip_.has_records() ? events_.cause() : 0;
}

}  // namespace hcasim
