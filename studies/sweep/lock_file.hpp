#pragma once

#include <cstdint>
#include <string>

namespace hcasim {

/// Numbered locks in one file, which work across NFS. Each belongs to the process that took it, and ends with
/// that process however it ends. On a file system without locks, every request succeeds.
class LockFile {
 public:
  enum class Hold : std::uint8_t { none, shared, exclusive };

  /// Throws InputError.
  explicit LockFile(const std::string& path);
  ~LockFile();
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;

  /// False if another process is in the way.
  bool try_to_hold(std::size_t number, Hold hold) const { return request(number, hold, false); }
  void hold(std::size_t number, Hold hold) const { request(number, hold, true); }
  bool are_supported() const;

 private:
  bool request(std::size_t number, Hold hold, bool wait) const;

  int descriptor_;
};

}  // namespace hcasim
