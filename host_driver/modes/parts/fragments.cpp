#include "host_driver/modes/parts/fragments.hpp"

#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {
namespace {

/// A buffer, parted into its fragments and the rest.
class PartedBuffer {
 public:
  struct Fragment {
    Extent extent;
    std::uint64_t rest_before = 0;  ///< How many bytes of the rest come before it.
  };

  void part(const Buffer& buffer) {
    fragments_.clear();
    pieces_.assign(buffer.pieces.begin(), buffer.pieces.end());
    rest_ = {buffer.address, 0, pieces_, buffer.direction};
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
      const Extent piece = pieces_[i];
      const bool continues_a_run =
          i == 0 || (pieces_[i - 1].length > 0 && pieces_[i - 1].end() == piece.address);
      if (continues_a_run || piece.address.page_offset() == 0) {
        rest_.length += piece.length;
      } else {
        fragments_.push_back({piece, rest_.length});
        pieces_[i].length = 0;
      }
    }
  }

  std::span<const Fragment> fragments() const { return fragments_; }
  /// It has an empty piece in the place of each fragment.
  const Buffer& rest() const { return rest_; }

 private:
  std::vector<Fragment> fragments_;
  std::vector<Extent> pieces_;
  Buffer rest_;
};

class PhysicalFragmentsMode : public Mode {
 public:
  PhysicalFragmentsMode(const ModeSetup& setup, MemoryRegion all_memory, std::unique_ptr<Mode> mode)
      : probe_(setup.driver.probe()),
        all_memory_(std::move(all_memory)),
        mode_(std::move(mode)),
        slots_(setup.slots) {}

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    PartedBuffer parted;
    parted.part(buffer);
    // Each fragment that is taken leaves one chunk fewer for the runs, which must still reach up to it.
    std::uint64_t fragment_bytes = 0;
    std::uint64_t rest_bytes = mode_->reach(parted.rest(), max_chunks);
    for (const PartedBuffer::Fragment& fragment : parted.fragments()) {
      const std::uint64_t with_fewer = max_chunks > 1 ? mode_->reach(parted.rest(), --max_chunks) : 0;
      if (with_fewer < fragment.rest_before)
        return fragment_bytes + std::min(rest_bytes, fragment.rest_before);
      fragment_bytes += fragment.extent.length;
      rest_bytes = with_fewer;
    }
    return fragment_bytes + rest_bytes;
  }

  bool expose(Exposure& exposure) override {
    PartedBuffer& parted = slots_[exposure.slot];
    parted.part(exposure.buffer);
    if (parted.fragments().empty()) return mode_->expose(exposure);
    probe_.count(Counter::fallbacks);
    const Buffer whole = std::exchange(exposure.buffer, parted.rest());
    const bool exposed = mode_->expose(exposure);
    exposure.buffer = whole;
    if (exposed) insert_fragments(parted, exposure.chunks);
    return exposed;
  }

  void on_reply(Exposure& exposure) override { mode_->on_reply(exposure); }
  void withdraw(Exposure& exposure, Outcome outcome) override { mode_->withdraw(exposure, outcome); }
  void drain() override { mode_->drain(); }

 private:
  void insert_fragments(const PartedBuffer& parted, std::vector<Chunk>& chunks) const {
    auto next = chunks.begin();
    std::uint64_t rest_passed = 0;
    for (const PartedBuffer::Fragment& fragment : parted.fragments()) {
      for (; rest_passed < fragment.rest_before; ++next) rest_passed += next->length;
      next = std::next(chunks.insert(next, chunk_of(all_memory_.key(), fragment.extent)));
    }
  }

  Probe& probe_;
  MemoryRegion all_memory_;
  std::unique_ptr<Mode> mode_;
  std::vector<PartedBuffer> slots_;
};

}  // namespace

std::unique_ptr<Mode> with_physical_fragments(const ModeSetup& setup, std::unique_ptr<Mode> mode) {
  // A mode that registers each request needs the last entry more.
  if (setup.driver.mpt().available() <= 1) return mode;
  Result<MemoryRegion> all_memory = get_dma_mr(setup.pd, rights_for(setup.role));
  if (!all_memory) return mode;
  return std::make_unique<PhysicalFragmentsMode>(setup, *std::move(all_memory), std::move(mode));
}

}  // namespace hcasim
