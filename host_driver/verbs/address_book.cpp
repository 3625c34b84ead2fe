#include "host_driver/verbs/address_book.hpp"

#include <algorithm>

namespace hcasim {

Result<DatagramSegment> AddressBook::add(AddressVector vector) {
  Driver& driver = pd_.driver();
  if (vector.port < 1 || vector.port > driver.device().limits.ports) return Errno::einval;
  vector.pd = pd_.number();
  if (driver.device().chip.has_records()) return DatagramSegment{.vector = vector};

  if (free_places_.empty()) {
    pd_.enter_kernel();
    Result<Ring> page = Ring::create(driver, pd_.number(), page_size, Access::local_read);
    if (!page) return page.error();
    for (std::uint64_t offset = 0; offset < page_size; offset += AddressVector::size)
      free_places_.push_back({.vector_lkey = page->lkey(), .vector_address = {offset}});
    pages_.push_back(*std::move(page));
  }
  const DatagramSegment place = free_places_.back();
  free_places_.pop_back();
  const Ring& page = *std::ranges::find(pages_, place.vector_lkey, &Ring::lkey);
  driver.platform().store(page.extent().address + place.vector_address.value, encode(vector));
  return place;
}

void AddressBook::remove(const DatagramSegment& handle) {
  if (!pages_.empty()) free_places_.push_back(handle);
}

}  // namespace hcasim
