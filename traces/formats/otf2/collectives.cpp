#include "traces/formats/otf2/collectives.hpp"

#include <algorithm>

namespace hcasim::traces {

void Otf2Collectives::add(Part part) {
  const std::uint32_t members = part.call.members.size();
  const Series series{part.event.match, part.call.op, part.call.root, part.event.async};
  const std::uint64_t number = calls_made_[{series, part.origin.world_rank.value()}]++;
  // All ranks' MPI_COMM_SELF have one definition.
  if (members == 1) return emit({std::move(part)});
  const auto call = open_.try_emplace({series, number}).first;
  call->second.push_back(std::move(part));
  if (call->second.size() == members) emit(std::move(open_.extract(call).mapped()));
}

void Otf2Collectives::emit_overdue() {
  const auto is_overdue = [&](const Part& part) { return sink_.is_overdue(part.place); };
  for (auto call = open_.begin(); call != open_.end();) {
    const auto here = call++;
    if (std::none_of(here->second.begin(), here->second.end(), is_overdue)) continue;
    if (lists_sizes(here->second.front().call.op, true)) {
      sink_.recording().report.unpaired =
          "The members of a collective are too far apart in the trace to agree on its sizes.";
    }
    emit(std::move(open_.extract(here).mapped()));
  }
}

void Otf2Collectives::emit_all() {
  while (!open_.empty()) emit(std::move(open_.extract(open_.begin()).mapped()));
}

void Otf2Collectives::emit(std::vector<Part> parts) {
  const Members members = parts.front().call.members;
  // A communicator that was defined twice may have had other members for other parts.
  std::erase_if(parts, [&](const Part& part) {
    if (part.call.members != members) sink_.give_up(part.place);
    return part.call.members != members;
  });
  const auto position_of = [&](const Part& part) {
    return members.position_of(part.origin.world_rank.value()).value();
  };
  // A member that is absent is taken to be like the first.
  std::vector<Otf2Totals> totals(members.size(), parts.front().totals);
  for (const Part& part : parts) totals[position_of(part)] = part.totals;
  for (Part& part : parts) {
    set_sizes_from_totals(part.call, position_of(part), totals);
    part.event.collective = SharedCollective(std::move(part.call));
    try {
      sink_.fill(part.place, part.start, part.origin, std::move(part.event));
    } catch (const BadRecord& error) {
      sink_.damaged(sink_.line(), error.cause());
    }
  }
}

}  // namespace hcasim::traces
