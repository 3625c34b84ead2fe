#pragma once

#include "base/flat_map.hpp"
#include "base/probe_listener.hpp"
#include "base/random.hpp"

namespace hcasim {

/// Keeps what the far end's probe said of each request, until the near end joins it to its own phases.
class ServiceTimes final : public ProbeListener {
 public:
  void on_service(const ServiceRecord& service) override {
    records_[key_of(service.transfer, service.offset)] = service;
  }

  ServiceRecord take(TransferId transfer, std::uint32_t offset) {
    const std::uint64_t key = key_of(transfer, offset);
    const ServiceRecord service = records_[key];
    records_.erase(key);
    return service;
  }

 private:
  static std::uint64_t key_of(TransferId transfer, std::uint32_t offset) {
    return mix_bits(static_cast<std::uint64_t>(transfer)) + offset;
  }

  FlatMap<ServiceRecord> records_;
};

}  // namespace hcasim
