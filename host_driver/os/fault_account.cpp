#include "host_driver/os/fault_account.hpp"

#include "host_driver/os/frames.hpp"

namespace hcasim {
namespace {

PageRange huge_pages_around(PageRange range) {
  return {range.first / pages_per_huge_page, ceil_div(range.end, pages_per_huge_page)};
}

}  // namespace

void FaultAccount::Faults::add(PageRange pages) {
  if (pages.pages() == 1) {
    pages_.append(pages);
  } else {
    huge_pages_.append(huge_pages_around(pages));
  }
}

Time FaultAccount::Faults::take(PageRange range, const OsParams& params) {
  if (range.pages() == 0 || (pages_.empty() && huge_pages_.empty())) return {};
  return params.page_fault * pages_.take(range) +
         params.huge_fault * huge_pages_.take(huge_pages_around(range));
}

Time FaultAccount::charge(PageRange pages) {
  charged_.add(pages);
  const Time cost = pages.pages() == 1 ? params_.page_fault : params_.huge_fault;
  const Time covered = std::min(cost, credit_);
  credit_ -= covered;
  return cost - covered;
}

void FaultAccount::written_by_program(PageRange range) {
  deferred_.take(range, params_);
  credit_ += charged_.take(range, params_);
}

void FaultAccount::close(PageRange range) {
  deferred_.take(range, params_);
  charged_.take(range, params_);
}

}  // namespace hcasim
