#pragma once

#include <optional>

#include "bridges/descriptor.hpp"
#include "host_driver/os/mappings.hpp"

namespace hcasim::exec {

/// Hears from the kernel when a process unmaps or discards memory that it has registered, by whatever call.
/// The process waits until the news has been taken. Only one watch can cover a page, so its devices share it.
class UnmapWatch {
 public:
  /// `file` is the process's userfaultfd, or none.
  explicit UnmapWatch(Descriptor file);

  bool works() const { return static_cast<bool>(file_); }
  /// It becomes readable when there is news.
  int file() const { return file_.get(); }
  /// Does nothing for a mapped file, or for pages that the program watches itself.
  void watch(PageRange range) const;
  std::optional<PageRange> take_unmapped() const;

 private:
  Descriptor file_;
};

}  // namespace hcasim::exec
