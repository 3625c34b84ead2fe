#include "traces/formats/mpi_calls/splits.hpp"

#include <algorithm>
#include <map>

#include "traces/reading/text_reader.hpp"

namespace hcasim::traces {
namespace {

struct SplitChoices {
  bool complete = false;
  std::map<std::pair<std::uint32_t, Rank>, SplitChoice> by_child_and_rank;
};

/// Reads each file into a recording of its own, in which `members_of_split` only takes notes. That is enough
/// to follow splits of splits, since an id does not depend on members.
SplitChoices survey_splits(const Recording& recording) {
  const auto is_format = [&](const Format& format) { return format.about.name == recording.report.format; };
  const Format& format = *std::find_if(all_formats().begin(), all_formats().end(), is_format);
  Recording survey({.path = recording.input.path, .skip_bad_lines = true});
  survey.files = recording.files;
  survey.format_state = SplitChoices{};
  for (std::size_t file = 0; file < survey.files.size(); ++file) {
    Sink sink(survey, file);
    const std::unique_ptr<Reader> reader = make_text_reader(sink, format.make_parser(sink));
    for (Record unused; reader->advance();) {
      while (sink.records().load() > 0) sink.records().pop(unused);
    }
  }
  auto choices = std::any_cast<SplitChoices>(std::move(survey.format_state));
  choices.complete = true;
  return choices;
}

}  // namespace

std::optional<Members> members_of_split(Recording& recording, const SplitChoice& own,
                                        const std::optional<Members>& parent) {
  if (!recording.format_state.has_value()) {
    if (!parent || parent->size() > recording.files.size()) return std::nullopt;
    recording.format_state = survey_splits(recording);
  }
  auto& choices = std::any_cast<SplitChoices&>(recording.format_state);
  if (!choices.complete) choices.by_child_and_rank[{own.child_id, own.rank}] = own;
  if (!choices.complete || !parent) return std::nullopt;

  // Ordered by key, and among equal keys as in the parent.
  std::multimap<std::int64_t, Rank> alike;
  for (const Rank rank : parent->ranks()) {
    const auto choice = choices.by_child_and_rank.find({own.child_id, rank});
    if (choice == choices.by_child_and_rank.end()) return std::nullopt;
    if (choice->second.colour == own.colour) alike.emplace(choice->second.key, rank);
  }
  std::vector<Rank> ranks;
  ranks.reserve(alike.size());
  for (const auto& [key, rank] : alike) ranks.push_back(rank);
  return Members(std::move(ranks));
}

}  // namespace hcasim::traces
