#pragma once

#include <boost/intrusive/slist.hpp>
#include <cstdint>
#include <deque>
#include <vector>

#include "host_driver/connection/endpoint.hpp"

namespace hcasim {

/// Windows or fast-register regions, whose keys a WQE ends. One may be used again at once on the queue that
/// holds that WQE, which keeps the order; on another queue only when the WQE has completed. So each endpoint
/// has its own free list, and takes from the others' only when that is empty.
template <typename Item>
class QueuePool : private ReconnectListener {
 public:
  struct Entry
      : boost::intrusive::slist_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
    explicit Entry(Item made) : item(std::move(made)) {}

    Item item;
    Endpoint* endpoint = nullptr;
    Ticket ending = Ticket::none;
  };
  using Held = std::vector<Entry*>;

  /// Has `count` items, or as many as `allocate` gives before it fails.
  QueuePool(Driver& driver, std::uint64_t count, auto allocate)
      : driver_(driver), free_count_(driver.platform(), 0), repairing_(driver.platform(), 1) {
    while (entries_.size() < count) {
      Result<Item> item = allocate();
      if (!item) break;
      unused_.push_back(entries_.emplace_back(*std::move(item)));
    }
    free_count_.release(entries_.size());
    driver_.listen(*this);
  }
  QueuePool(const QueuePool&) = delete;
  QueuePool& operator=(const QueuePool&) = delete;
  ~QueuePool() override { driver_.forget(*this); }

  std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }

  void take(Endpoint& endpoint, std::uint32_t count, Held& held) {
    if (free_count_.acquire(count, "a free window or region")) driver_.probe().count(Counter::resource_waits);
    while (held.size() < count) {
      List& list = list_to_take_from(endpoint);
      held.push_back(&list.front());
      list.pop_front();
    }
    for (Entry* entry : held) {
      if (entry->endpoint != nullptr && entry->endpoint != &endpoint) entry->endpoint->wait(entry->ending);
      repair(*entry);
    }
  }

  /// `ending` is the last WQE that ends their keys.
  void give_back(Endpoint& endpoint, Ticket ending, Held& held) {
    for (Entry* entry : held) {
      entry->endpoint = &endpoint;
      entry->ending = ending;
      repair(*entry);
      list_of(endpoint).push_back(*entry);
    }
    free_count_.release(held.size());
    held.clear();
  }

  /// Waits until the keys of all that were given back are dead.
  void drain() {
    for (Entry& entry : entries_) {
      if (entry.endpoint != nullptr) entry.endpoint->wait(entry.ending);
      repair(entry);
    }
  }

 private:
  using List = boost::intrusive::slist<Entry, boost::intrusive::cache_last<true>>;

  List& list_of(const Endpoint& endpoint) {
    const std::size_t position = driver_.qps().position(endpoint.number());
    if (position >= lists_.size()) lists_.resize(position + 1);
    return lists_[position];
  }

  List& list_to_take_from(const Endpoint& endpoint) {
    if (List& own = list_of(endpoint); !own.empty()) return own;
    if (!unused_.empty()) return unused_;
    return *std::max_element(lists_.begin(), lists_.end(),
                             [](const List& a, const List& b) { return a.size() < b.size(); });
  }

  /// Or the peer could use the old keys on the new connection.
  void before_reconnect() override {
    for (Entry& entry : entries_) repair(entry);
  }

  static bool lost_its_ending(const Entry& entry) {
    return entry.endpoint != nullptr && entry.endpoint->lost(entry.ending);
  }

  /// A WQE that was flushed has ended nothing, so commands must.
  void repair(Entry& entry) {
    if (!lost_its_ending(entry)) return;
    // A request may take a free entry while another thread is repairing it.
    const Turn turn(repairing_, "the repair of a window or region");
    if (!lost_its_ending(entry)) return;
    invariant(entry.item.reinstall() == Errno::ok, "a window or region could not be installed again");
    entry.endpoint = nullptr;
  }

  Driver& driver_;
  std::deque<Entry> entries_;
  List unused_;
  std::vector<List> lists_;
  Semaphore free_count_;
  Semaphore repairing_;
};

}  // namespace hcasim
