#include "report/verdict_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/figures.hpp"
#include "report/node_figures.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::string mode_list(std::span<const RunResult* const> results) {
  std::vector<std::string> names;
  for (const RunResult* result : results) names.push_back(shown_mode(*result));
  return join(names, ", ");
}

std::string exposure_sentence(const Safety& safety) {
  const std::string phrase = exposure_phrase(safety);
  return phrase.empty() ? "It leaves nothing exposed." : fmt::format("Its keys {}.", phrase);
}

/// "This held in 43 of 50 draws (fmr in 5, mw in 2)."
std::string draws_sentence(const Recommendation& recommendation) {
  std::uint32_t draws = 0;
  std::uint32_t held = 0;
  std::vector<std::string> others;
  for (const auto& [mode, count] : recommendation.draws) {
    draws += count;
    if (mode == recommendation.mode->mode) {
      held = count;
    } else {
      others.push_back(fmt::format("{} in {}", mode.empty() ? "no mode" : mode, count));
    }
  }
  return fmt::format("This held in {} of {} draws{}.", held, draws,
                     others.empty() ? "" : fmt::format(" ({})", join(others, ", ")));
}

std::string recommendation_text(const Recommendation& recommendation, Ranking ranking, bool with_exposure) {
  const RunResult& result = *recommendation.mode;
  std::vector<std::string> sentences{
      fmt::format("{} {} and {}.", result.mode, speed_phrase(result, ranking), cpu_phrase(result))};
  if (with_exposure) sentences.push_back(exposure_sentence(result.safety));
  if (!recommendation.level.empty())
    sentences.push_back(
        fmt::format("As fast, but no cheaper in CPU time: {}.", mode_list(recommendation.level)));
  if (!recommendation.may_be_faster.empty()) {
    sentences.push_back(fmt::format("Within the ranges that the data leave open, {} may be faster.",
                                    mode_list(recommendation.may_be_faster)));
  }
  if (!recommendation.draws.empty()) sentences.push_back(draws_sentence(recommendation));
  return join(sentences, " ");
}

std::string safe_recommendation_text(const Verdict& verdict) {
  const Recommendation& safe = verdict.recommended_safe;
  const std::string terms = verdict.terms.empty() ? "leaves nothing exposed" : "meets " + verdict.terms;
  if (safe.mode == nullptr)
    return fmt::format("No {}mode here {}.", verdict.fastest_safe != nullptr ? "real " : "", terms);
  const std::string title =
      "Recommended with " + (verdict.terms.empty() ? "nothing left exposed" : verdict.terms);
  if (safe.mode != verdict.recommended.mode || !verdict.terms.empty())
    return fmt::format("{}: {}", title, recommendation_text(safe, verdict.ranking, !verdict.terms.empty()));
  return fmt::format("{}: {} as well.{}", title, safe.mode->mode,
                     safe.draws.empty() ? "" : " " + draws_sentence(safe));
}

std::string fastest_text(const Verdict& verdict) {
  std::vector<const RunResult*> named{verdict.fastest};
  std::string text = fmt::format("Fastest: {} {}.", shown_mode(*verdict.fastest),
                                 speed_phrase(*verdict.fastest, verdict.ranking));
  if (!verdict.close_behind.empty()) {
    text += fmt::format(" Within 1% of it: {}.", mode_list(verdict.close_behind));
    named.insert(named.end(), verdict.close_behind.begin(), verdict.close_behind.end());
  }
  for (const RunResult* result : named) {
    if (result->what_if) text += fmt::format(" {} is a what-if: {}.", result->mode, why_what_if(*result));
  }
  return text;
}

}  // namespace

std::string exposure_phrase(const Safety& safety) {
  std::vector<std::string> faults;
  if (safety.excess_bytes_max != 0)
    faults.push_back(fmt::format("reach up to {} beyond the buffer", human_size(safety.excess_bytes_max)));
  if (safety.keys_outlast_run) {
    faults.push_back(fmt::format("were still alive when the run ended, {} after their I/O",
                                 human_time(safety.linger_us_max)));
  } else if (safety.linger_us_max != 0) {
    faults.push_back(fmt::format("stay alive for up to {} after the I/O", human_time(safety.linger_us_max)));
  }
  if (safety.violations != 0) faults.emplace_back("still worked after they were revoked");
  if (faults.empty()) return {};
  return join(faults, " and ") + (safety.writable ? ", and the peer can write through them" : "");
}

std::vector<std::string> verdict_sentences(const Verdict& verdict) {
  if (verdict.fastest == nullptr) return {"No mode carried out every I/O correctly."};
  std::vector<std::string> paragraphs;
  if (verdict.nothing_registered) {
    paragraphs.push_back(fmt::format(
        "No mode registered a buffer, so this does not compare them: {} (see protocol.inline_limit).",
        verdict.fastest->ranks.empty() ? "every I/O was copied into its message"
                                       : "every message was sent eagerly"));
    if (verdict.terms.empty()) return paragraphs;
  }
  if (verdict.recommended.mode == nullptr) {
    paragraphs.emplace_back(
        "No mode is recommended: those that carried out every I/O correctly are what-ifs.");
  } else {
    paragraphs.push_back((verdict.terms.empty() ? "Recommended: " : "Recommended without those terms: ") +
                         recommendation_text(verdict.recommended, verdict.ranking, true));
  }
  // A user who has stated terms wants the mode that meets them first.
  paragraphs.insert(verdict.terms.empty() ? paragraphs.end() : paragraphs.end() - 1,
                    safe_recommendation_text(verdict));
  if (const RunResult* safe = verdict.recommended_safe.mode; safe != nullptr && server_opens_memory(*safe)) {
    paragraphs.push_back(fmt::format("That is the client's side. Under {} the server's own keys {}.",
                                     safe->mode, exposure_phrase(server_of(*safe)->safety)));
  }
  paragraphs.push_back(fastest_text(verdict));
  return paragraphs;
}

}  // namespace hcasim
