// The registers of BAR 0.

#include "model/adapter/commands/registers.hpp"
#include "model/adapter/core.hpp"

namespace hcasim {
namespace {

constexpr std::size_t word_size = 4;

bool is_within(std::uint64_t offset, std::uint64_t first, std::uint64_t size) {
  return offset - first < size;
}

}  // namespace

void RegisterFile::post_to_registers(std::uint64_t offset, ConstBytes data) {
  if (offset % word_size != 0 || data.size() % word_size != 0) return;
  for (std::size_t done = 0; done < data.size(); done += word_size)
    post_word(offset + done, load_be32(data, done));
}

void RegisterFile::post_word(std::uint64_t offset, std::uint32_t word) {
  // A consumer index says only what software has already done, so it can be believed before it arrives.
  const std::uint64_t into = offset - memfree_eq_consumer_index;
  if (core_.memfree && into < 8ULL * EventUnit::max_eqs && into % 8 == 0) {
    return core_.events.set_consumer(static_cast<Eqn>(into / 8), word);
  }
  Urgency urgency = offset == reg::hcr_control || offset == reg::reset ? Urgency::on_time : Urgency::none;
  if (offset == memfree_eq_arm + word_size) urgency = arming(core_.events.any_unconsumed(word));
  Payload data{};
  store_be32(data, 0, word);
  queue(Bar::control, offset, data, urgency);
  if (is_within(offset, reg::interrupt_clear, 8)) core_.events.expect_clear(last_arrival_);
}

void RegisterFile::write_control(std::uint64_t offset, std::uint32_t word) {
  EventUnit& events = core_.events;
  if (is_within(offset, reg::hcr, Hcr::size)) {
    core_.commands.write(offset - reg::hcr, word);
  } else if (is_within(offset, reg::interrupt_clear, 8)) {
    events.lower_line();
  } else if (offset == reg::reset) {
    if (word != 0) core_.reset();
  } else if (!core_.memfree) {
    if (offset == reg::event_cause_clear) events.clear_cause(word);
  } else if (offset == memfree_eq_arm + word_size) {
    for (; word != 0; word &= word - 1) events.arm(static_cast<Eqn>(std::countr_zero(word)));
  }
}

std::uint32_t RegisterFile::read_control(std::uint64_t offset) const {
  if (is_within(offset, reg::hcr, Hcr::size)) return core_.commands.read(offset - reg::hcr);
  return offset == reg::event_cause && !core_.memfree ? core_.events.cause() : 0;
}

}  // namespace hcasim
