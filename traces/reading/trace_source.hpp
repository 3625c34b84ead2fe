#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "traces/mpi/pairing.hpp"
#include "traces/reading/format.hpp"

namespace hcasim::traces {

/// Merges the files of a trace by time, cuts out the window, and numbers what is left from 0.
class TraceSource final : public EventSource {
 public:
  explicit TraceSource(const TraceInput& input);

  bool next(Event& event) override;

  /// Whole once `next` has returned false.
  const Recording& recording() const { return recording_; }
  /// Between the earliest and the latest I/O handed out, by their recorded times.
  Time io_span() const { return {static_cast<std::int64_t>(latest_io_ - earliest_io_)}; }
  /// Of a process that has been handed out.
  std::optional<Rank> rank_of(std::uint32_t process) const { return ranks_[process]; }
  std::uint64_t unmatched() const { return pairing_.unmatched(); }

 private:
  struct OpenFile {
    Sink sink;
    std::unique_ptr<Reader> reader;  ///< Null once the file has ended.
  };

  /// Numbers in order of appearance.
  class Renumbering {
   public:
    std::uint32_t operator()(std::uint32_t old) {
      if (old >= numbers_.size()) numbers_.resize(std::size_t{old} + 1);
      std::optional<std::uint32_t>& number = numbers_[old];
      if (!number) number = count_++;
      return *number;
    }

   private:
    std::vector<std::optional<std::uint32_t>> numbers_;
    std::uint32_t count_ = 0;
  };

  void open_files();
  /// Reads ahead by the window; false if the file has no more records.
  bool fill(OpenFile& file) const;
  bool take_earliest();
  void pair_up(Event& event);
  /// Moves the record out, with the time and numbers that it has within the window.
  void hand_out(Event& event, Time elapsed);
  bool finish();

  Recording recording_;
  std::vector<std::unique_ptr<OpenFile>> files_;
  std::vector<std::pair<Stamp, std::size_t>> next_of_file_;  ///< A heap, the earliest on top.
  std::size_t window_ = 0;
  Record record_;
  std::size_t record_file_ = 0;
  std::optional<Stamp> start_;
  std::optional<Time> zero_;
  Stamp now_ = 0;
  Stamp earliest_io_ = 0;
  Stamp latest_io_ = 0;
  std::uint64_t ios_ = 0;
  std::uint64_t late_ios_ = 0;
  Location first_late_;
  Renumbering streams_;
  Renumbering processes_;
  std::vector<std::optional<Rank>> ranks_;  ///< By process.
  Pairing pairing_;
  bool window_has_begun_ = false;
};

}  // namespace hcasim::traces
