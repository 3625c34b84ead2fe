#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "traces/formats/otf2/collective_sizes.hpp"
#include "traces/reading/sink.hpp"

namespace hcasim::traces {

/// Keeps the parts of a collective until all members have given their totals, and then emits them.
class Otf2Collectives {
 public:
  struct Part {
    Sink::Place place;
    Stamp start = 0;
    Origin origin;        ///< Its rank is a member. Its names must outlive this object's use of them.
    Event event;          ///< All but `collective`.
    CollectiveCall call;  ///< All but its sizes.
    Otf2Totals totals;
  };

  explicit Otf2Collectives(Sink& sink) : sink_(sink) {}

  void add(Part part);
  /// These emit calls without waiting for their other members.
  void emit_overdue();
  void emit_all();

 private:
  /// Communicator, operation, root, and whether it is non-blocking.
  using Series = std::tuple<std::uint64_t, CollectiveOp, Rank, bool>;

  void emit(std::vector<Part> parts);

  Sink& sink_;
  std::map<std::pair<Series, Rank>, std::uint64_t> calls_made_;
  std::map<std::pair<Series, std::uint64_t>, std::vector<Part>> open_;
};

}  // namespace hcasim::traces
