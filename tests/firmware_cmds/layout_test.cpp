#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "firmware_cmds/abi/tables.hpp"
#include "firmware_cmds/abi/wqe.hpp"
#include "firmware_cmds/cost.hpp"
#include "tests/support/catch.hpp"

namespace hcasim {
namespace {

std::vector<std::uint32_t> words_of(ConstBytes bytes) {
  std::vector<std::uint32_t> words;
  for (std::size_t at = 0; at < bytes.size(); at += 4) words.push_back(load_be32(bytes, at));
  return words;
}

}  // namespace

TEST_CASE("a region's MPT entry has the hardware's layout") {
  const Mpt entry{.status = MptStatus::software,
                  .memory_io = true,
                  .remote_write = true,
                  .remote_read = true,
                  .local_write = true,
                  .local_read = true,
                  .region = true,
                  .key = {0x00020011},
                  .pd = Pd{5},
                  .start = {0x70000200},
                  .length = 0x1F00,
                  .mtt_address = {0xFC'E000'0400}};
  CHECK(words_of(encode(entry)) == std::vector<std::uint32_t>{0xF0023D00, 0, 0x00020011, 5, 0, 0x70000200, 0,
                                                              0x1F00, 0, 0, 0, 0xFC, 0xE0000400, 0, 0, 0});
  CHECK(encode(decode<Mpt>(encode(entry))) == encode(entry));
  CHECK(entry.covers({0x700020FF}, 1));
  CHECK_FALSE(entry.covers({0x700001FF}, 1));
  CHECK_FALSE(entry.covers({0x70002100}, 1));
}

TEST_CASE("the HCR's last word holds go, event, modifier and opcode") {
  const auto last_word = [](Opcode opcode, std::uint8_t modifier, bool event) {
    return words_of(encode(Hcr{.go = true, .event = event, .op_modifier = modifier, .opcode = opcode}))
        .back();
  };
  CHECK(last_word(Opcode::SW2HW_MPT, 0, true) == 0x00C0000D);
  CHECK(last_word(Opcode::HW2SW_MPT, 1, true) == 0x00C0100F);
  CHECK(last_word(Opcode::WRITE_MTT, 0, true) == 0x00C00011);
  CHECK(last_word(Opcode::SYNC_TPT, 0, true) == 0x00C0002F);
  CHECK(last_word(Opcode::SW2HW_MPT, 0, false) == 0x0080000D);
}

TEST_CASE("an SRQ's context has one layout with doorbell records and another without") {
  const SrqContext context{
      .pd = Pd{5}, .lkey = {0xABCD}, .uar = 7, .units = 4, .log_size = 9, .stride_code = 2, .record = 0x123};
  CHECK(words_of(encode(context, Chip::tavor)) ==
        std::vector<std::uint32_t>{0, 4, 5, 0xABCD, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  CHECK(words_of(encode(context, Chip::arbel)) == std::vector<std::uint32_t>{0x09000000, 0xABCD, 0x123,
                                                                             0x40000007, 0, 0, 5, 0, 0, 0, 0,
                                                                             0, 0, 0, 0, 0});
}

TEST_CASE("a QP's context holds its peer's LID beside the RNR retries, and its SRQ under an enable bit") {
  const auto bytes =
      encode(QpContext{.rnr_retries = 7, .remote_lid = Lid{0x1234}, .uses_srq = true, .srq = Srqn{0x56}});
  CHECK(load_be32(bytes, 0x24) == 0xE0001234);
  CHECK(load_be32(bytes, 0xAC) == 0x01000056);
}

TEST_CASE("a cost table is flat before its first point, linear between, and keeps its last slope") {
  Random random(1, "test");
  const CommandCost cost{.base = Time::from_us(999),
                         .table = {{8, Time::from_us(10)}, {16, Time::from_us(18)}, {32, Time::from_us(50)}}};
  CHECK(cost.draw(1, random) == Time::from_us(10));
  CHECK(cost.draw(12, random) == Time::from_us(14));
  CHECK(cost.draw(42, random) == Time::from_us(70));
  CHECK(CommandCost{Time::from_us(5), Time::from_us(2)}.draw(3, random) == Time::from_us(11));
}

}  // namespace hcasim
