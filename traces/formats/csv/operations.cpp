#include "traces/formats/csv/operations.hpp"

#include "traces/formats/common/block.hpp"
#include "traces/formats/common/row.hpp"

namespace hcasim::traces {
namespace {

bool is_among(std::string_view cell, const std::vector<std::string>& values) {
  return std::ranges::any_of(values, [&](const std::string& value) { return is(cell, value); });
}

TableOperation operation_of_truth(bool truth, const CsvColumns& columns) {
  using enum TableOperation;
  // One of the two values was named, and this is the other.
  if (columns.read_values.empty() != columns.write_values.empty())
    return columns.read_values.empty() ? read : write;
  const std::string name = columns.op ? plain_name(columns.op->name) : "";
  if (is_one_of(name, {"iswrite", "write"})) return truth ? write : read;
  if (is_one_of(name, {"isread", "read"})) return truth ? read : write;
  return either;
}

/// The block layer's flags: an operation, then only modifiers.
TableOperation operation_of_flags(std::string_view cell) {
  using enum TableOperation;
  const std::optional<BlockOperation> block = to_block_operation(cell);
  const std::size_t letters = begins(cell, "f") || begins(cell, "z") || begins(cell, "wz") ? 2 : 1;
  if (!block || cell.find_first_not_of("FASMBUfasmbu", letters) != std::string_view::npos) return unknown;
  if (block == BlockOperation::read) return read;
  return block == BlockOperation::write ? write : other;
}

}  // namespace

TableOperation to_table_operation(std::string_view cell, const CsvColumns& columns) {
  using enum TableOperation;
  if (is_among(cell, columns.read_values)) return read;
  if (is_among(cell, columns.write_values)) return write;
  if (is_among(cell, columns.other_values)) return other;
  if (is_one_of(cell, {"r", "read", "rd", "get", "recv", "receive", "pread", "pread64", "readv", "readfile"}))
    return read;
  if (is_one_of(cell, {"w", "write", "wr", "put", "send", "pwrite", "pwrite64", "writev", "writefile"}))
    return write;
  if (is_among("*", columns.other_values)) return other;
  if (is_one_of(cell, {"0", "1", "true", "false"}))
    return operation_of_truth(is_one_of(cell, {"1", "true"}), columns);
  if (is_one_of(cell,
                {"trim", "t", "discard", "unmap", "flush", "sync", "fsync", "datasync", "open", "close"}))
    return other;
  return operation_of_flags(cell);
}

}  // namespace hcasim::traces
