#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.hpp"
#include "base/memory_types.hpp"
#include "testbench/configure.hpp"
#include "testbench/results/relation.hpp"

namespace hcasim::script {

inline constexpr std::uint64_t language_version = 1;

/// Limits of one script. Each pass of a `repeat` counts.
inline constexpr std::size_t max_steps = 20'000;
inline constexpr std::uint64_t max_buffer_size = gib;
inline constexpr std::uint64_t max_moved_bytes = gib;
inline constexpr std::uint64_t max_registered_bytes = 64 * gib;

enum class Verb : std::uint8_t {
  buffer,
  slice,
  mmap,
  munmap,
  mremap,
  discard,
  brk,
  fork,
  inherited,
  exit,
  fill,
  register_buffer,
  register_all,
  deregister,
  fmr,
  pool,
  fast_region,
  window,
  free,
  map,
  unmap,
  release,
  flush,
  bind,
  unbind,
  reinstall,
  sync,
  mode,
  expose,
  prefetch,
  withdraw,
  abort,
  key,
  peer_read,
  peer_write,
  reconnect,
  wait,
  // These take no time, and act on nothing.
  mark,
  expect_status,
  expect_data,
  expect_key,
  expect_measure,
};

/// What a step can be given beside the objects that it acts on.
enum class Field : std::uint8_t {
  size,
  offset,
  length,
  byte,
  time,
  number,
  address,
  at,
  contiguous,
  rights,
  pages,
  count,
  remaps,
  watermark,
  cache,
  chunks,
  count_,
};

/// Steps are numbered from 0, and an object goes by the number of the step that makes it.
using StepId = std::size_t;

struct Measure;

struct Expectation {
  Relation relation = Relation::equal;
  std::string_view status;
  const Measure* measure = nullptr;
  double value = 0;
  /// The measure is counted from the start of this step; a level from nothing.
  StepId since = 0;
};

/// One statement, checked, with its names resolved.
struct Step {
  Verb verb = Verb::mark;
  std::uint64_t line = 0;
  std::string text;
  /// Which pass of the outermost `repeat` this belongs to, from 1; 0 outside of one.
  std::uint64_t pass = 0;
  std::uint64_t passes = 0;

  std::vector<StepId> objects;
  std::array<std::optional<std::uint64_t>, count_of<Field>> fields;
  /// Of a buffer: the pieces, each with its offset in a page as its address.
  std::vector<Extent> pieces;
  std::string_view mode;
  Expectation expectation;

  const std::optional<std::uint64_t>& operator[](Field field) const {
    return fields[static_cast<std::size_t>(field)];
  }
  std::optional<std::uint64_t>& operator[](Field field) { return fields[static_cast<std::size_t>(field)]; }
  std::uint64_t value(Field field, std::uint64_t otherwise = 0) const {
    return (*this)[field].value_or(otherwise);
  }
  std::uint32_t value32(Field field, std::uint32_t otherwise = 0) const {
    return static_cast<std::uint32_t>(value(field, otherwise));
  }
  Access rights(Access otherwise) const {
    return static_cast<Access>(value(Field::rights, static_cast<std::uint64_t>(otherwise)));
  }

  bool acts() const { return verb < Verb::mark; }
  bool expects() const { return verb > Verb::mark; }
};

struct Script {
  std::string file;
  /// What `config` names, as it was written, and where.
  std::string config = "tavor";
  Location config_origin;
  std::vector<Override> settings;
  bool user_space = false;
  std::vector<Step> steps;
};

}  // namespace hcasim::script
