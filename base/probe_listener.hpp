#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/counters.hpp"
#include "base/memory_types.hpp"
#include "base/units.hpp"

namespace hcasim {

/// Numbers the I/Os of a run from 1.
enum class IoId : std::uint64_t { none = 0 };
/// Names an I/O alike at both of its ends.
enum class TransferId : std::uint64_t {};
/// A row of a timeline, numbered from 0 on each node.
enum class TrackId : std::uint32_t {};
/// A region, FMR or window: whatever has keys that are revoked together. The driver uses its MPT index.
enum class GrantId : std::uint32_t {};

/// Something that took time. Resources book ahead, so spans come roughly in order, and may overlap.
struct Span {
  TrackId track{};
  std::string_view name;  ///< Stays valid and unchanged for the whole run.
  Time begin;
  Time end;
  IoId io = IoId::none;
  std::uint64_t bytes = 0;
};

struct CommandRecord {
  std::string_view name;  ///< Stays valid for the whole run.
  Time called;
  std::array<Time, count_of<CommandPhase>> phases{};
  Time total;
  std::uint8_t status = 0;
};

struct IoRecord {
  IoId io = IoId::none;
  std::uint32_t stream = 0;
  Direction direction = Direction::read;
  std::uint64_t bytes = 0;
  Time issued;
  Time finished;
  std::array<Time, count_of<Phase>> phases{};
  bool failed = false;
};

/// The far end's share in one request of an I/O.
struct ServiceRecord {
  TransferId transfer{};
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  bool is_last = false;  ///< No other request of the I/O is still to come.
  Time arrived;
  Time transfer_began;
  Time transfer_ended;  ///< Not known for data that the reply follows on the wire.
  bool failed = false;
};

/// Hears what one node does and when. Listening changes no result.
class ProbeListener {
 public:
  virtual ~ProbeListener() = default;

  /// Whether to be told of tracks, spans and levels, which slow the run. Commands and I/Os are always told.
  virtual bool wants_timeline() const { return false; }
  virtual void on_track(TrackId /*track*/, std::string_view /*name*/) {}
  virtual void on_span(const Span& /*span*/) {}
  virtual void on_level(Gauge /*gauge*/, Time /*at*/, std::int64_t /*level*/) {}
  virtual void on_command(const CommandRecord& /*command*/) {}
  virtual void on_io(const IoRecord& /*io*/) {}
  virtual void on_service(const ServiceRecord& /*service*/) {}
};

/// A key that starts to work.
struct Grant {
  GrantId id{};
  Key key;
  std::uint64_t bytes = 0;  ///< How much memory the key reaches.
  Access rights = Access::local_read;
  Time at;
};

/// Payload that the adapter read or wrote.
struct Touch {
  Key key;
  std::span<const Extent> ranges;
  bool write = false;
  bool remote = false;  ///< The peer named the key.
  Time at;
};

struct CommandCall;

/// Hears what the adapter of one node does, for software that reports nothing itself.
class AdapterListener {
 public:
  virtual ~AdapterListener() = default;
  /// The call lasts from accepting the command until it was done. Its name stays valid for the whole run.
  virtual void on_command_done(const CommandCall& /*call*/) {}
  /// From the doorbell of a signalled WQE until it had succeeded. The opcode is a WqeOpcode.
  virtual void on_work_done(std::uint8_t /*opcode*/, Time /*rung*/, Time /*done*/) {}
  virtual void on_payload(const Touch& touch) = 0;
};

/// Memory that the driver maps in the IOMMU, or unmaps.
struct DmaMapping {
  enum class Life : std::uint8_t { one_io, lasting };

  std::span<const Extent> memory;
  Life life = Life::lasting;
};

/// Hears what the audit of one node needs.
class AuditListener {
 public:
  virtual ~AuditListener() = default;

  /// What the application means: `pages` are to be reached, through `key`, until the I/O returns.
  /// Told once for each chunk of the I/O.
  virtual void on_share(IoId io, Key key, std::span<const Extent> pages) = 0;
  /// The same for a key that stays with its pages for good, so that only their number matters.
  virtual void on_share_of_standing_key(IoId /*io*/, Key /*key*/, std::uint64_t /*bytes*/) {}
  virtual void on_return(IoId io, Time at) = 0;
  /// What the driver grants. A new key does not end the earlier keys of the same id.
  virtual void on_grant(const Grant& grant) = 0;
  /// The driver declares `last` dead, and every key that `id` was granted before it.
  virtual void on_revoke(GrantId id, Key last, Time at) = 0;
  virtual void on_touch(const Touch& touch) = 0;

  /// Told only under an IOMMU. Pages whose unmap is deferred may be reached until the next wipe.
  virtual void on_map(const DmaMapping& /*mapping*/) {}
  virtual void on_unmap(const DmaMapping& /*mapping*/, bool /*deferred*/) {}
  virtual void on_iotlb_wipe(Time /*at*/) {}
};

}  // namespace hcasim
