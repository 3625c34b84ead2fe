#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/probe_listener.hpp"

namespace hcasim::exec {

/// The frames of one node that their program has unmapped. A region that pins one still reaches it, and no
/// longer the program's memory. That is nearly always a bug of a registration cache, so such DMA is counted.
class LostPages final : public AdapterListener {
 public:
  void add(BusAddress frame, std::int32_t process, VirtualAddress was_at) {
    pages_[frame] = {process, was_at};
  }
  /// The frame has a new owner.
  void remove(BusAddress frame) { pages_.erase(frame); }

  /// Nothing if there was no such DMA.
  std::optional<std::string> remark(std::string_view device) const;

 private:
  struct Page {
    std::int32_t process = 0;
    VirtualAddress was_at;
  };

  void on_payload(const Touch& touch) override;

  std::map<BusAddress, Page> pages_;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  Page first_page_;
  Key first_key_;
};

}  // namespace hcasim::exec
