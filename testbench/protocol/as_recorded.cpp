#include "testbench/protocol/as_recorded.hpp"

#include <map>
#include <set>

#include "host_driver/connection/endpoint.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/user_buffers.hpp"
#include "host_driver/verbs/region.hpp"
#include "host_driver/verbs/window.hpp"
#include "testbench/protocol/recorded_calls.hpp"
#include "testbench/protocol/recorded_keys.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

class AsRecordedMode final : public Mode, public RecordedCalls {
 public:
  explicit AsRecordedMode(const ModeSetup& setup)
      : pd_(setup.pd),
        process_(*setup.process),
        probe_(setup.driver.probe()),
        role_(setup.role),
        binder_(*setup.endpoints.front()),
        fallback_(find_mode("reg_mr")->create(setup)),
        released_(setup.driver.platform()),
        held_(setup.slots) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    // The key may be gone by the time of `expose`, so the fallback must be able to carry as much.
    const std::uint64_t most = fallback_->reach(buffer, max_chunks);
    const RecordedKey* key = key_for(buffer);
    return key == nullptr ? most : std::min(most, key->reach_from(buffer.address));
  }

  bool expose(Exposure& exposure) override {
    const Buffer& buffer = exposure.buffer;
    RecordedKey*& key = held_[exposure.slot] = key_for(buffer);
    if (key == nullptr || key->reach_from(buffer.address) < buffer.length) {
      key = nullptr;
      probe_.count(Counter::fallbacks);
      return fallback_->expose(exposure);
    }
    ++key->users;
    // Only on the bind's own queue is the request sure to come after it.
    if (exposure.endpoint != &binder_) binder_.wait(key->binding);
    exposure.chunks.push_back(chunk_of(key->key, buffer));
    return true;
  }

  void withdraw(Exposure& exposure, Outcome outcome) override {
    RecordedKey* key = held_[exposure.slot];
    if (key == nullptr) return fallback_->withdraw(exposure, outcome);
    if (--key->users == 0) released_.wake_all();
  }

  Mode* for_local_use() override { return nullptr; }
  void drain() override { binder_.wait(last_bind_); }

  void replay(const Event& call, VirtualAddress address) override {
    if (call.kind == EventKind::bind) {
      if (role_ == ModeRole::remote) bind(call, address);
      return;
    }
    deregister({call.process, call.tag});
    if (call.kind == EventKind::reg) reg(call, address);
  }

 private:
  /// A process and a tag.
  using Name = std::pair<std::uint32_t, std::uint64_t>;
  struct HeldRegion {
    MemoryRegion region;
    RecordedKey key;
    std::set<Name> bound_windows;
    Ticket last_unbind = Ticket::none;
  };
  struct HeldWindow {
    Name name;
    Window window;
    RecordedKey key;
    HeldRegion* region = nullptr;  ///< Set while it is bound.
  };

  RecordedKey* key_for(const Buffer& buffer) const {
    const Access rights = rights_for(role_, buffer.direction);
    RecordedKey* window = window_keys_.best_for(buffer, rights & remote_rights);
    if (window != nullptr && window->reach_from(buffer.address) >= buffer.length) return window;
    return region_keys_.best_for(buffer, rights);
  }

  /// In the replay the peer moves all data, so it needs the rights that the program's own adapter had. The
  /// peer's buffers mirror the program's, with the directions reversed. On-demand regions are pinned.
  Access replay_rights(Access recorded) const {
    if (role_ != ModeRole::remote) return rights_for(role_);
    const Access kept = recorded & (Access::local_write | remote_rights | Access::bind);
    return kept | Access::remote_read |
           (has_any(kept, Access::local_write) ? Access::remote_write : Access::local_read);
  }

  void reg(const Event& call, VirtualAddress address) {
    if (address.pages_spanned(call.size) > process_.lockable_pages()) return;
    if (process_.ensure_mapped(address, call.size) != Errno::ok) return;
    const Access rights = replay_rights(call.rights);
    Result<MemoryRegion> region = reg_mr(pd_, address, call.size, rights);
    if (!region) return;
    HeldRegion& held = regions_[{call.process, call.tag}];
    held.key = {address, call.size, rights, region->key()};
    held.region = *std::move(region);
    region_keys_.add(held.key);
  }

  /// The program had waited for its I/O before it gave a key up, but a replay at another pace may not have.
  void retire(RecordedKeyIndex& index, RecordedKey& key) {
    index.remove(key);
    released_.wait_until("I/O through a key that it gives up", [&] { return key.users == 0; });
  }

  void deregister(Name name) {
    const auto found = regions_.find(name);
    if (found == regions_.end()) return;
    HeldRegion& held = found->second;
    retire(region_keys_, held.key);
    while (!held.bound_windows.empty()) rebind(windows_.at(*held.bound_windows.begin()), nullptr, {});
    binder_.wait(held.last_unbind);
    regions_.erase(found);
  }

  void bind(const Event& call, VirtualAddress address) {
    const Name name{call.process, call.tag};
    auto window = windows_.find(name);
    const auto region = regions_.find({call.process, call.region});
    // A bind that the adapter would refuse would break the connection, so it only unbinds.
    const bool writes = has_any(call.rights, Access::remote_write | Access::remote_atomic);
    const Access needed = writes ? Access::bind | Access::local_write : Access::bind;
    if (call.size == 0 || region == regions_.end() || (region->second.key.rights & needed) != needed ||
        region->second.key.reach_from(address) < call.size) {
      if (window != windows_.end() && window->second.region != nullptr) rebind(window->second, nullptr, {});
      return;
    }
    if (window == windows_.end()) {
      Result<Window> allocated = Window::allocate(pd_);
      if (!allocated) return;
      window = windows_.emplace(name, HeldWindow{name, *std::move(allocated)}).first;
    }
    rebind(window->second, &region->second, {address, call.size, call.rights & remote_rights});
  }

  /// Without a region it unbinds.
  void rebind(HeldWindow& held, HeldRegion* region, RecordedKey key) {
    retire(window_keys_, held.key);
    last_bind_ = binder_.post(region == nullptr
                                  ? held.window.unbind()
                                  : held.window.bind(region->key.key, key.start, key.length, key.rights));
    if (HeldRegion* old = std::exchange(held.region, region)) {
      old->bound_windows.erase(held.name);
      old->last_unbind = last_bind_;
    }
    if (region == nullptr) return;
    region->bound_windows.insert(held.name);
    key.key = held.window.key();
    key.binding = last_bind_;
    window_keys_.add(held.key = key);
  }

  ProtectionDomain& pd_;
  AddressSpace& process_;
  Probe& probe_;
  ModeRole role_;
  Endpoint& binder_;
  Ticket last_bind_ = Ticket::none;
  std::unique_ptr<Mode> fallback_;
  WaitQueue released_;
  std::vector<RecordedKey*> held_;  ///< By slot; null for a request that fell back.
  RecordedKeyIndex region_keys_;
  RecordedKeyIndex window_keys_;
  std::map<Name, HeldRegion> regions_;
  std::map<Name, HeldWindow> windows_;  ///< After the regions, which cannot go while these are bound.
};

}  // namespace

ModeInfo as_recorded_mode() {
  return {.name = as_recorded_name,
          .summary = "Makes the registrations and binds that a recorded program made",
          .not_in_kernel = needs_a_process,
          .create = [](const ModeSetup& setup) -> std::unique_ptr<Mode> {
            return std::make_unique<AsRecordedMode>(setup);
          }};
}

}  // namespace hcasim
