#pragma once

#include <map>

#include "firmware_cmds/tables.hpp"
#include "model/adapter/adapter_params.hpp"
#include "model/fabric/dma_port.hpp"
#include "model/kernel.hpp"
#include "model/resource.hpp"
#include "model/sparse_memory.hpp"

namespace hcasim {

/// Where the tables live: Tavor's DDR, or ICM, which is reached by DMA.
class TableStore {
 public:
  TableStore(const AdapterParams& params, DmaPort& dma);

  /// An access starts at `time`, and moves it to when the access is done.
  bool read(CardAddress address, Bytes into, Time& time);
  bool write(CardAddress address, ConstBytes data, Time& time);
  /// These take the time of an access, move no bytes, and return when it is done.
  Time book_read(std::uint32_t length, Time ready) { return book(false, length, ready); }
  Time book_write(std::uint32_t length, Time ready) { return book(true, length, ready); }
  /// The counter in a doorbell record; nothing if its ICM is not mapped.
  std::optional<std::uint32_t> read_doorbell_record(std::uint32_t uar, std::uint32_t record, Time& time);

  HcaLayout layout;  ///< From INIT_HCA.

  bool is_icm_mapped_to(CardAddress icm, Extent host) const;
  bool map_icm(CardAddress icm, Extent host);
  bool unmap_icm(CardAddress icm, std::uint64_t length);
  /// After a reset no ICM is mapped, and the DDR is scrubbed.
  void reset() {
    icm_.clear();
    ddr_ = SparseMemory(ddr_.size());
  }

  /// The card takes a bus address within its own DDR for that, and does not go to the bus.
  bool is_in_ddr(BusAddress address) const { return ddr_.contains(address.value - ddr_base.value, 1); }

  /// BAR 4: `data` comes as that many writes of one size. False outside the DDR.
  bool post_writes(std::uint64_t offset, ConstBytes data, std::size_t writes, Time arrival);
  bool read_for_host(std::uint64_t offset, Bytes into);

  Time ddr_busy() const { return ddr_port_.busy(sim_now()); }

 private:
  Time book(bool write, std::uint32_t length, Time ready);
  Time book_ddr(std::size_t length, Time ready);
  bool read_icm(CardAddress address, Bytes into, Time& time);
  bool write_icm(CardAddress address, ConstBytes data, Time& time);
  /// The host memory behind the start of an ICM range; of length 0 if it is not mapped.
  Extent host_piece(CardAddress address, std::uint64_t length) const;
  bool is_mapped(CardAddress address, std::uint64_t length) const;
  void split_at(CardAddress address);

  const TptParams& params_;
  bool in_icm_;
  DmaPort& dma_;
  SparseMemory ddr_;
  SerialUnit ddr_port_;
  std::map<CardAddress, Extent> icm_;
};

/// The tables for one piece of work, whose accesses follow each other from `time` on.
class TimedTables final : public Tables {
 public:
  TimedTables(TableStore& store, Time start) : Tables(store.layout), time(start), store_(store) {}

  bool read(CardAddress address, Bytes into) override { return store_.read(address, into, time); }
  bool write(CardAddress address, ConstBytes data) override { return store_.write(address, data, time); }

  Time time;

 private:
  TableStore& store_;
};

}  // namespace hcasim
