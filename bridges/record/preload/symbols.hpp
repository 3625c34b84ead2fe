#pragma once

#include <atomic>
#include <cstdint>

/// Starts the definition of a function that takes the place of a library's.
#define HCASIM_WRAPPER extern "C" __attribute__((visibility("default")))

/// The function `name` of the library that the program meant to call.
#define HCASIM_NEXT(name) \
  ::hcasim::record::cached_function<decltype(&(name)), &::hcasim::record::next_function>([] { return #name; })
/// The same for the C library. It allocates nothing, so it works from inside malloc.
#define HCASIM_LIBC(name) \
  ::hcasim::record::cached_function<decltype(&(name)), &::hcasim::record::libc_function>([] { return #name; })

namespace hcasim::record {

/// The first definition in a library that was loaded after this one, even privately, as interpreters load
/// their extensions. Null if there is none.
void* find_in_later_library(const char* name);

/// These two end the program if there is no such function.
void* next_function(const char* name);
void* libc_function(const char* name);

/// Writes a line to standard error.
void complain(const char* text, const char* detail = "");
[[noreturn]] void out_of_memory();

/// Each lambda has a type of its own, so each use has its own cache.
template <typename Function, void* (*Find)(const char*)>
Function cached_function(auto name) {
  static constinit std::atomic<void*> cache = nullptr;
  void* function = cache.load(std::memory_order_relaxed);
  if (function == nullptr) [[unlikely]] {
    function = Find(name());
    cache.store(function, std::memory_order_relaxed);
  }
  return reinterpret_cast<Function>(function);
}

inline std::uint64_t as_number(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
inline std::uint64_t as_number(int handle) { return static_cast<std::uint32_t>(handle); }

}  // namespace hcasim::record
