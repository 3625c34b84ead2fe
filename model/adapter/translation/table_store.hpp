#pragma once

#include <map>

#include "firmware_cmds/tables.hpp"
#include "model/adapter/adapter_params.hpp"
#include "model/adapter/translation/dma_port.hpp"
#include "model/resource.hpp"
#include "model/sparse_memory.hpp"

namespace hcasim {

/// Where the tables live: Tavor's DDR, or ICM, which is reached by DMA.
class TableStore final : public Tables {
 public:
  TableStore(const AdapterParams& params, DmaPort& dma);

  /// An access starts at `clock`, and moves it to when the access is done.
  bool read(CardAddress address, Bytes into) override;
  bool write(CardAddress address, ConstBytes data) override;
  Time clock;

  bool map_icm(CardAddress icm, Extent host);
  bool unmap_icm(CardAddress icm, std::uint64_t length);
  /// After a reset no ICM is mapped, and the DDR is scrubbed.
  void reset() {
    icm_.clear();
    ddr_ = SparseMemory(ddr_.size());
  }

  /// BAR 4. False outside the DDR.
  bool post_write(std::uint64_t offset, ConstBytes data, Time arrival);
  bool read_for_host(std::uint64_t offset, Bytes into);

  Time ddr_busy() const { return ddr_port_.busy(sim_now()); }

 private:
  /// Books an access, and gives its offset in the DDR.
  std::optional<std::uint64_t> access_ddr(CardAddress address, std::size_t length);
  /// The host memory behind the start of an ICM range; of length 0 if it is not mapped.
  Extent host_piece(CardAddress address, std::uint64_t length) const;
  bool is_mapped(CardAddress address, std::uint64_t length) const;
  void split_at(CardAddress address);

  const TptParams& params_;
  bool memfree_;
  DmaPort& dma_;
  SparseMemory ddr_;
  SerialUnit ddr_port_;
  std::map<CardAddress, Extent> icm_;
};

}  // namespace hcasim
