#pragma once

#include <array>

#include <optional>

#include "base/fifo.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "model/kernel.hpp"

namespace hcasim {

struct AdapterCore;

/// The three BARs. A posted write waits here until it is due; most need no event of their own, because
/// whatever could notice them calls `catch_up` first.
class RegisterFile {
 public:
  explicit RegisterFile(AdapterCore& core);

  /// Whether there is a BAR of that number, and it reaches as far as `end`.
  bool contains(std::uint64_t bar, std::uint64_t end) const {
    return bar < sizes_.size() && end <= sizes_[bar];
  }

  /// False if nothing is at that address. Registers ignore writes that are not of whole words.
  bool post_write(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival) {
    last_arrival_ = std::max(last_arrival_, arrival);
    if (bar == Bar::ddr) return post_to_ddr(offset, data);
    bar == Bar::uar ? post_doorbells(offset, data) : post_to_registers(offset, data);
    return true;
  }
  /// A read does not pass earlier writes.
  Time last_arrival() const { return last_arrival_; }
  bool read(Bar bar, std::uint64_t offset, Bytes into);

  void catch_up() {
    if (!posted_.empty() && posted_.front().due <= sim_now()) apply_due();
  }

  /// An arming that would find nothing is given no event. Call this when it might now find something.
  void expect_news() {
    if (idle_armings_ != 0) wake_all();
  }
  /// Has every write on its way applied on time: a QP has failed, so a receive posted to it must be flushed.
  void wake_all();

 private:
  enum class Urgency : std::uint8_t {
    none,
    idle_arming,  ///< It starts something only if an entry comes first.
    on_time,
  };
  using Payload = std::array<std::byte, 8>;
  struct PostedWrite {
    Time due;
    Bar bar = Bar::control;
    Urgency urgency = Urgency::none;
    std::uint32_t offset = 0;
    Payload data{};
  };

  static Urgency arming(bool finds_entries) {
    return finds_entries ? Urgency::on_time : Urgency::idle_arming;
  }

  bool post_to_ddr(std::uint64_t offset, ConstBytes data);
  void queue(Bar bar, std::uint64_t offset, const Payload& data, Urgency urgency);
  void apply_due();

  // BAR 0: control_registers.cpp.
  void post_to_registers(std::uint64_t offset, ConstBytes data);
  void post_word(std::uint64_t offset, std::uint32_t word);
  void write_control(std::uint64_t offset, std::uint32_t word);
  std::uint32_t read_control(std::uint64_t offset) const;

  // BAR 2: doorbells.cpp.
  void post_doorbells(std::uint64_t offset, ConstBytes data);
  /// Nothing if the doorbell has been dealt with.
  std::optional<Urgency> meet_doorbell(std::uint64_t offset, ConstBytes data);
  void ring_doorbell(std::uint32_t offset, ConstBytes data);

  AdapterCore& core_;
  std::array<std::uint64_t, 3> sizes_;
  Fifo<PostedWrite> posted_;
  Time last_arrival_;
  std::uint32_t idle_armings_ = 0;
  Timer timer_{[this] { apply_due(); }};
};

}  // namespace hcasim
