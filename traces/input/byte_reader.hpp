#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "traces/input/decoder.hpp"
#include "traces/input/files.hpp"

namespace hcasim::traces {

/// The bytes of a file, decompressed if need be. A damaged or cut-off archive is an InputError.
class ByteReader {
 public:
  explicit ByteReader(const TraceFile& file);

  /// Fills `out`, or less of it at the end of the file.
  std::size_t read(std::span<char> out);
  std::string read_string(std::size_t most);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  bool refill();
  bool copy(std::span<char>& out);
  bool decompress(std::span<char>& out);

  std::string name_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::vector<char> block_;
  std::span<char> unread_;
  const Compression* compression_ = nullptr;
  std::unique_ptr<Decoder> decoder_;  ///< Null between the members of an archive.
};

}  // namespace hcasim::traces
