#pragma once

#include <array>

#include "base/fifo.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "model/kernel.hpp"

namespace hcasim {

struct AdapterCore;

/// The three BARs. A posted write waits here until it is due; most need no event of their own, because
/// whatever could notice them calls `catch_up` first.
class RegisterFile {
 public:
  explicit RegisterFile(AdapterCore& core) : core_(core) {}

  /// False if nothing is at that address. Registers ignore writes that are not of whole words.
  bool post_write(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival);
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
  struct PostedWrite {
    Time due;
    Bar bar = Bar::control;
    Urgency urgency = Urgency::none;
    std::uint32_t offset = 0;
    std::array<std::byte, 8> data{};
  };

  void queue(Bar bar, std::uint64_t offset, ConstBytes data);
  Urgency urgency_of(const PostedWrite& write) const;
  bool take_consumer_index(Bar bar, std::uint64_t offset, ConstBytes data);

  void apply_due();
  void write_control(std::uint64_t offset, std::uint32_t word);
  void ring_doorbell(std::uint32_t offset, ConstBytes data);

  AdapterCore& core_;
  Fifo<PostedWrite> posted_;
  Time last_arrival_;
  std::uint32_t idle_armings_ = 0;
  Timer timer_{[this] { apply_due(); }};
};

}  // namespace hcasim
