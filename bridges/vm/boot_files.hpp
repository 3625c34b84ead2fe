#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "base/embedded_file.hpp"
#include "traces/temporary.hpp"

namespace hcasim {

/// The files of bridges/vm/guest/.
std::span<const EmbeddedFile> guest_files();

namespace vm {

std::string_view guest_file(std::string_view name);
void write_file(const std::filesystem::path& path, std::string_view text);
/// Its last lines, each indented, for an error message.
std::string end_of_file(const std::filesystem::path& path);

/// What guests boot from. The scripts in guest/ say what the folders hold.
class BootFiles {
 public:
  /// Fills the cache if this is the first use. `own_kernel` is what --kernel names. Throws InputError.
  explicit BootFiles(const std::optional<std::string>& own_kernel);

  std::filesystem::path tools() const { return cache_ / "tools"; }
  std::filesystem::path device() const { return cache_ / "device.so"; }
  const std::filesystem::path& kernel() const { return kernel_; }
  /// Null unless the kernel was prepared for this run alone.
  const PrivateFolder* temporary() const { return own_kernel_ ? &*own_kernel_ : nullptr; }

 private:
  std::filesystem::path cache_;
  std::optional<PrivateFolder> own_kernel_;
  std::filesystem::path kernel_;
};

}  // namespace vm
}  // namespace hcasim
