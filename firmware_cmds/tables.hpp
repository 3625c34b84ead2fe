#pragma once

#include <optional>

#include "firmware_cmds/abi/mailboxes.hpp"
#include "firmware_cmds/abi/tables.hpp"

namespace hcasim {

/// The memory that holds the MPT and MTT, past the caches.
class Tables {
 public:
  explicit Tables(HcaLayout& from_init_hca) : layout(from_init_hca) {}
  virtual ~Tables() = default;

  /// False where there is no DDR, or no ICM is mapped.
  virtual bool read(CardAddress address, Bytes into) = 0;
  virtual bool write(CardAddress address, ConstBytes data) = 0;

  std::uint32_t mpt_entries() const { return 1U << layout.log_mpts; }
  CardAddress mpt_address(MptIndex index) const { return layout.mpt_base + Mpt::size * raw(index); }
  /// An MPT entry may hold an offset in the MTT or a whole address. The table is aligned to its size, so this
  /// serves both.
  CardAddress mtt_address(CardAddress field) const { return {field.value | layout.mtt_base.value}; }

  std::optional<Mpt> read_mpt(MptIndex index) {
    Encoded<Mpt> bytes;
    std::optional<Mpt> entry;
    if (read(mpt_address(index), bytes)) decode_into(entry.emplace(), bytes);
    return entry;
  }
  bool write_mpt(MptIndex index, const Mpt& entry) { return write(mpt_address(index), encode(entry)); }
  /// Lowers the window count of the region that `window` is bound to, if any.
  void release_parent(const Mpt& window) {
    if (window.length == 0) return;
    const CardAddress address = mpt_address(window.lkey.index(mpt_entries()));
    Encoded<Mpt> parent;
    if (!read(address, parent)) return;
    const std::uint32_t windows = load_be32(parent, Mpt::window_count_offset);
    if (windows == 0) return;
    store_be32(parent, Mpt::window_count_offset, windows - 1);
    write(address, parent);
  }

  HcaLayout& layout;
};

}  // namespace hcasim
