#include "bridges/exec/front/library_context.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>

namespace hcasim::exec {
namespace {

/// More than any provider's context has.
constexpr std::size_t provider_bytes = std::size_t{1} << 20;
/// libibverbs' own fields come before the public context, and grow with each version.
constexpr std::size_t most_leading_words = 1024;

/// These are the functions that libibverbs offers to its providers, in the copy that the program uses.
template <typename Function>
Function provider_function(const char* name) {
  static void* const library = ::dlopen("libibverbs.so.1", RTLD_LAZY);
  return library != nullptr ? reinterpret_cast<Function>(::dlsym(library, name)) : nullptr;
}

}  // namespace

SafeDevice::SafeDevice() : ibv_device{} {
  static const std::array<std::byte, 8192> zeros{};
  private_part.fill(zeros.data());
}

LibraryContext::LibraryContext(ibv_device* device, int command_file) {
  using Allocate = void* (*)(ibv_device*, int, std::size_t, verbs_context*, std::uint32_t);
  const auto allocate = provider_function<Allocate>("_verbs_init_and_alloc_context");
  errno = ENOSYS;
  if (allocate != nullptr) memory_ = allocate(device, command_file, 2 * provider_bytes, nullptr, 0);
  if (memory_ == nullptr) return;
  // The public context begins with its device.
  auto* const words = static_cast<ibv_device**>(memory_);
  context_ = reinterpret_cast<ibv_context*>(std::find(words, words + most_leading_words, device));
}

LibraryContext::~LibraryContext() {
  if (memory_ == nullptr) return;
  // This also closes the context's two files.
  provider_function<void (*)(void*)>("verbs_uninit_context")(memory_);
  std::free(memory_);
}

void*& LibraryContext::owner_of(ibv_context* context) {
  return *reinterpret_cast<void**>(reinterpret_cast<std::byte*>(context) + provider_bytes);
}

}  // namespace hcasim::exec
