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

 private:
  struct PostedWrite {
    Time due;
    Bar bar = Bar::control;
    bool acts = false;  ///< It starts something, so it must be applied on time.
    std::uint32_t offset = 0;
    std::array<std::byte, 8> data{};
  };

  void queue(Bar bar, std::uint64_t offset, ConstBytes data);
  bool acts(const PostedWrite& write) const;
  void apply_due();
  void write_control(std::uint64_t offset, std::uint32_t word);
  void ring_doorbell(std::uint32_t offset, ConstBytes data);
  void ring_cq(ConstBytes data);
  void ring_eq(ConstBytes data);

  AdapterCore& core_;
  Fifo<PostedWrite> posted_;
  Time last_arrival_;
  Timer timer_{[this] { apply_due(); }};
};

}  // namespace hcasim
