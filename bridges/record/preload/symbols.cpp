#include "bridges/record/preload/symbols.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace hcasim::record {
namespace {

const link_map* library_of(const void* address) {
  Dl_info info{};
  void* library = nullptr;
  return dladdr1(address, &info, &library, RTLD_DL_LINKMAP) != 0 ? static_cast<link_map*>(library) : nullptr;
}

void* required(void* function, const char* name) {
  if (function != nullptr) return function;
  complain("the program has loaded no library that defines ", name);
  _exit(127);
}

}  // namespace

void* find_in_later_library(const char* name) {
  const link_map* self = library_of(reinterpret_cast<void*>(&library_of));
  for (const link_map* library = self->l_next; library != nullptr; library = library->l_next) {
    void* handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    void* symbol = dlsym(handle, name);
    // The handle stays open, so the symbol outlives the program's own dlclose.
    if (symbol != nullptr && library_of(symbol) == library) return symbol;
    dlclose(handle);
  }
  return nullptr;
}

void* next_function(const char* name) {
  const int saved_errno = errno;
  void* function = required(find_in_later_library(name), name);
  errno = saved_errno;
  return function;
}

void* libc_function(const char* name) { return required(dlsym(RTLD_NEXT, name), name); }

void out_of_memory() {
  complain("out of memory");
  std::abort();
}

void complain(const char* text, const char* detail) {
  std::array<char, 512> line{};
  const int length = std::snprintf(line.data(), line.size(), "hcasim record: %s%s\n", text, detail);
  syscall(SYS_write, STDERR_FILENO, line.data(), std::min<std::size_t>(length, line.size() - 1));
}

}  // namespace hcasim::record
