#include "model/sparse_memory.hpp"

#include <algorithm>

namespace hcasim {

// An access of no bytes may be at the very end, so that address has a leaf too.
SparseMemory::SparseMemory(std::uint64_t size) : size_(size), leaves_(size / page_size / leaf_pages + 1) {}

void SparseMemory::keep_in(Bytes storage) {
  *this = SparseMemory(storage.size());
  storage_ = storage.data();
}

[[gnu::noinline]] void SparseMemory::catch_up_and_read(Time now, std::uint64_t address, Bytes into) {
  apply_due(now);
  const std::byte* bytes = direct(address, into.size());
  if (bytes == nullptr) return gather(address, into);
  short_copy(into.data(), {bytes, into.size()});
}

[[gnu::noinline]] void SparseMemory::catch_up_and_write(Time now, std::uint64_t address, ConstBytes data) {
  apply_due(now);
  copy_in(address, data);
}

[[gnu::noinline]] void SparseMemory::sort_in(Time now, Time due, std::uint64_t address, ConstBytes data) {
  apply_due(now);
  for (std::size_t done = 0; done < data.size(); done += timed_bytes) {
    append(due, address + done, data.subspan(done, std::min(data.size() - done, timed_bytes)));
    for (std::size_t i = pending_.size() - 1; i > 0 && pending_[i - 1].due > due; --i)
      std::swap(pending_[i - 1], pending_[i]);
  }
}

[[gnu::noinline]] void SparseMemory::apply_pending(Time now) {
  for (; !pending_.empty() && pending_.front().due <= now; pending_.pop()) {
    const TimedWrite& write = pending_.front();
    copy_in(write.address, ConstBytes(write.data).first(write.length));
  }
  next_due_ = pending_.empty() ? Time::never() : pending_.front().due;
}

Time SparseMemory::next_write_to(Time now, std::uint64_t address, std::uint64_t length) {
  apply_due(now);
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    const TimedWrite& write = pending_[i];
    if (write.address < address + length && address < write.address + write.length) return write.due;
  }
  return Time::never();
}

[[gnu::noinline]] void SparseMemory::gather(std::uint64_t address, Bytes into) const {
  if (storage_ != nullptr) return short_copy(into.data(), {storage_ + address, into.size()});
  while (!into.empty()) {
    const std::uint64_t offset = address % page_size;
    const Bytes part = into.first(std::min(into.size(), page_size - offset));
    if (const Page* page = find_page(address)) {
      std::memcpy(part.data(), page->data() + offset, part.size());
    } else if (const auto backed = backed_.find(address / page_size); backed != backed_.end()) {
      backed->second.backing->read(backed->second.place + offset, part);
    } else {
      std::memset(part.data(), 0, part.size());
    }
    address += part.size();
    into = into.subspan(part.size());
  }
}

[[gnu::noinline]] void SparseMemory::scatter(std::uint64_t address, ConstBytes data) {
  if (storage_ != nullptr) return short_copy(storage_ + address, data);
  while (!data.empty()) {
    const std::uint64_t offset = address % page_size;
    const ConstBytes part = data.first(std::min(data.size(), page_size - offset));
    if (const auto backed = backed_.find(address / page_size); backed != backed_.end()) {
      backed->second.backing->write(backed->second.place + offset, part);
    } else {
      std::unique_ptr<Leaf>& leaf = leaves_[address / page_size / leaf_pages];
      if (!leaf) leaf = std::make_unique<Leaf>();
      std::unique_ptr<Page>& page = (*leaf)[address / page_size % leaf_pages];
      if (!page) page = std::make_unique<Page>();
      std::memcpy(page->data() + offset, part.data(), part.size());
    }
    address += part.size();
    data = data.subspan(part.size());
  }
}

void SparseMemory::drop_page(std::uint64_t address) {
  if (const std::unique_ptr<Leaf>& leaf = leaves_[address / page_size / leaf_pages]) {
    (*leaf)[address / page_size % leaf_pages].reset();
  }
}

void SparseMemory::clear(Time now, std::uint64_t address, std::uint64_t length) {
  apply_due(now);
  for (std::uint64_t offset = 0; offset < length; offset += page_size) drop_page(address + offset);
}

void SparseMemory::set_backing(std::uint64_t address, PageBacking* backing, std::uint64_t place) {
  drop_page(address);
  if (backing == nullptr) {
    backed_.erase(address / page_size);
  } else {
    backed_[address / page_size] = {backing, place};
  }
}

}  // namespace hcasim
