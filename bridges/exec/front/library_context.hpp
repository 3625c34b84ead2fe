#pragma once

#include <infiniband/verbs.h>

#include <array>
#include <cstddef>

// Any function that this library does not replace is libibverbs' own, or a vendor's, and gets our objects. So
// these are made to be safe there, whatever the version: libibverbs makes the context, and each object has
// room for the private part that libibverbs expects behind it.

namespace hcasim::exec {

/// The private part reads as zero, which says that the object has none of the optional features.
template <typename Public>
struct WithPrivatePart : Public {
  std::array<std::byte, 1024> private_part{};
};

/// A device's private part points to its provider's table and to its place in sysfs. Each of these words
/// points to zeros, so that whoever follows one finds a provider that is not theirs, and an empty path.
struct SafeDevice : ibv_device {
  SafeDevice();

  std::array<const void*, 64> private_part{};
};

/// A context in which every operation is libibverbs' own default, which refuses it in the way that its manual
/// page gives. It is followed by zeros.
class LibraryContext {
 public:
  /// `context` is null, with errno set, if libibverbs cannot make it.
  LibraryContext(ibv_device* device, int command_file);
  ~LibraryContext();
  LibraryContext(const LibraryContext&) = delete;
  LibraryContext& operator=(const LibraryContext&) = delete;

  ibv_context* context() const { return context_; }
  /// A place of ours, beyond those zeros.
  static void*& owner_of(ibv_context* context);

 private:
  void* memory_ = nullptr;
  ibv_context* context_ = nullptr;
};

}  // namespace hcasim::exec
