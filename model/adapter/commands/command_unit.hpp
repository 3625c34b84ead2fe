#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/fifo.hpp"
#include "firmware_cmds/command.hpp"
#include "model/adapter/commands/firmware_card.hpp"
#include "model/adapter/translation/dma_flush.hpp"

namespace hcasim {

/// The HCR and the firmware processors behind it.
class CommandUnit {
 public:
  CommandUnit(const AdapterParams& params, PostedWrites& posted, FirmwareCard& card, DmaPort& dma,
              DmaFlush& flush, EventUnit& events, Probe& probe);

  /// `offset` is that of a word within the HCR.
  void write(std::size_t offset, std::uint32_t word);
  std::uint32_t read(std::size_t offset) const { return load_be32(hcr_, offset); }
  void reset_card();

  /// The mean over the processors.
  Time busy() const;

 private:
  struct Job {
    Hcr hcr;
    CommandExecution times;
  };
  enum class Stage : std::uint8_t { idle, executing, draining, completing };
  struct Processor {
    Processor(CommandUnit& unit, PostedWrites& posted, TrackId own_track);

    BlockTimer timer;
    TrackId track;
    Stage stage = Stage::idle;
    Time until;
    Job job;
    Admission admission;
    Reply reply;
    std::array<std::byte, mailbox_size> input{};
    std::array<std::byte, mailbox_size> output{};
  };

  void accept();
  void advance(Processor& processor);
  void begin(Processor& processor);
  void execute(Processor& processor);
  Flush flush_for(const Processor& processor) const;
  void complete(Processor& processor);
  static Call call_of(Processor& processor);

  const AdapterParams& params_;
  FirmwareCard& card_;
  DmaPort& dma_;
  DmaFlush& flush_;
  EventUnit& events_;
  Probe& probe_;
  Random random_;
  Encoded<Hcr> hcr_{};
  bool accepted_ = false;  ///< Whether the command that holds the go bit has been queued.
  std::uint32_t outstanding_ = 0;
  Fifo<Job> waiting_;
  std::vector<std::unique_ptr<Processor>> processors_;
  Time busy_;
};

}  // namespace hcasim
