#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/cache_counts.hpp"
#include "base/probe_listener.hpp"

namespace hcasim {

/// The adapter's side of a command.
struct CommandExecution {
  std::uint16_t token = 0;
  Time accepted;
  Time started;
  Time executed;
  Time flushed;
};

/// The driver's side of a command.
struct CommandCall {
  std::string_view name;
  std::uint16_t token = 0;
  std::uint8_t status = 0;
  Time called;
  Time noticed;  ///< The interrupt handler, or the last poll, saw that it was done.
  Time returned;
};

/// What the components of one node report to. It keeps their counts and passes the rest on to listeners.
class Probe {
 public:
  void listen(ProbeListener& listener);
  void set_audit(AuditListener& audit) { audit_ = &audit; }
  void set_adapter_listener(AdapterListener& listener) { adapter_listener_ = &listener; }
  /// Null if there is none.
  AdapterListener* adapter_listener() const { return adapter_listener_; }

  void count(Counter counter, std::uint64_t amount = 1) {
    counts_[static_cast<std::size_t>(counter)] += amount;
  }
  std::uint64_t counted(Counter counter) const { return counts_[static_cast<std::size_t>(counter)]; }

  CacheCounts& cache(CacheId id) { return caches_[static_cast<std::size_t>(id)]; }
  const CacheCounts& cache(CacheId id) const { return caches_[static_cast<std::size_t>(id)]; }

  void set_level(Gauge gauge, std::int64_t value, Time at) {
    Level& kept = levels_[static_cast<std::size_t>(gauge)];
    kept.now = value;
    kept.peak = std::max(kept.peak, value);
    if (recording()) [[unlikely]]
      tell_level(gauge, value, at);
  }
  void add_level(Gauge gauge, std::int64_t change, Time at) { set_level(gauge, level(gauge) + change, at); }
  std::int64_t level(Gauge gauge) const { return levels_[static_cast<std::size_t>(gauge)].now; }
  /// The highest level so far, above the one at `start_peak` if that was called.
  std::int64_t peak(Gauge gauge) const {
    const Level& kept = levels_[static_cast<std::size_t>(gauge)];
    return kept.peak - kept.floor;
  }
  void start_peak(Gauge gauge) {
    Level& kept = levels_[static_cast<std::size_t>(gauge)];
    kept.floor = kept.peak = kept.now;
  }

  /// The driver ran into a limit. The clause names its parameter, as in "the MTT (driver.mtt_segments) is
  /// full".
  void note_limit(std::string_view clause) { last_limit_ = clause; }
  /// The limit that the driver last ran into, which explains an I/O that fails. Empty if there was none.
  std::string_view last_limit() const { return last_limit_; }

  /// Whether anybody wants spans.
  bool recording() const { return recording_; }
  /// The track of that name, made if it is new.
  TrackId track(std::string_view name);
  void span(TrackId track, std::string_view name, Time begin, Time end, IoId io = IoId::none,
            std::uint64_t bytes = 0) const {
    if (recording()) [[unlikely]]
      tell_span({track, name, begin, end, io, bytes});
  }

  /// The two sides of a command are joined by its token.
  void command_executed(const CommandExecution& execution);
  void command_returned(const CommandCall& call);
  void io_finished(const IoRecord& io) const;
  void served(const ServiceRecord& service) const {
    for (ProbeListener* listener : listeners_) listener->on_service(service);
  }

  /// For the rarer reports. Null if nothing audits this node.
  AuditListener* audit() const { return audit_; }
  void share(IoId io, Key key, std::span<const Extent> pages) const {
    if (audit_ != nullptr) audit_->on_share(io, key, pages);
  }
  void returned(IoId io, Time at) const {
    if (audit_ != nullptr) audit_->on_return(io, at);
  }
  void grant(const Grant& grant) const {
    if (audit_ != nullptr) audit_->on_grant(grant);
  }
  void revoke(GrantId id, Key last, Time at) const {
    if (audit_ != nullptr) audit_->on_revoke(id, last, at);
  }
  void touch(const Touch& touch) const {
    if (audit_ != nullptr) audit_->on_touch(touch);
    if (adapter_listener_ != nullptr) adapter_listener_->on_payload(touch);
  }

 private:
  struct Level {
    std::int64_t now = 0;
    std::int64_t peak = 0;
    std::int64_t floor = 0;
  };

  void tell_span(const Span& span) const;
  void tell_level(Gauge gauge, std::int64_t value, Time at) const;

  std::array<std::uint64_t, count_of<Counter>> counts_{};
  std::array<Level, count_of<Gauge>> levels_{};
  std::array<CacheCounts, count_of<CacheId>> caches_{};
  std::vector<ProbeListener*> listeners_;
  std::vector<ProbeListener*> timelines_;
  bool recording_ = false;
  AuditListener* audit_ = nullptr;
  AdapterListener* adapter_listener_ = nullptr;
  std::vector<std::string> tracks_;
  std::vector<CommandExecution> executions_;
  std::string last_limit_;
};

}  // namespace hcasim
