#include "bridges/vm/boot_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <deque>
#include <fstream>

#include "base/error.hpp"
#include "base/output_file.hpp"
#include "bridges/keeper.hpp"

namespace hcasim::vm {
namespace {

namespace fs = std::filesystem;

fs::path cache_root() {
  const std::map<std::string, std::string> environment = own_environment();
  for (const auto& [name, below] :
       {std::pair("HCASIM_CACHE", "."), {"XDG_CACHE_HOME", "hcasim"}, {"HOME", ".cache/hcasim"}}) {
    const auto found = environment.find(name);
    if (found != environment.end() && !found->second.empty())
      return fs::absolute(fs::path(found->second) / below).lexically_normal();
  }
  throw InputError({"HCASIM_CACHE"}, "set it to a folder for what guests need, as HOME is not set");
}

/// Another version of the files that fill the cache gets a cache of its own.
std::string cache_name() {
  boost::crc_32_type checksum;
  for (const EmbeddedFile& file : guest_files()) {
    if (file.name != "run-command") checksum.process_bytes(file.text.data(), file.text.size());
  }
  return fmt::format("vm-{:08x}", checksum.checksum());
}

/// Runs a script of guest/ that works in `folder`. If it fails, the error is about `subject`.
void run_script(const fs::path& folder, std::vector<std::string> words, const Location& subject) {
  const fs::path scripts = folder / "scripts";
  fs::create_directories(scripts);
  for (const EmbeddedFile& file : guest_files()) write_file(scripts / file.name, file.text);
  const std::string script = words.front();
  words.front() = scripts / script;
  words.insert(words.begin(), "bash");

  const Descriptor log(::open((scripts / "log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  constexpr int news = 3;
  Keeper keeper({.command = words,
                 .environment = own_environment(),
                 .files = {{STDIN_FILENO, nothing.get()},
                           {STDOUT_FILENO, log.get()},
                           {STDERR_FILENO, log.get()},
                           {news, STDERR_FILENO}},
                 .folders = {folder}});
  const Ending ending = keeper.wait();
  if (ending.status != 0 || ending.signal != 0)
    throw InputError(subject, fmt::format("{} failed:\n{}", script, end_of_file(scripts / "log")));
}

/// The cache appears whole or not at all. Of two first uses at once, the later keeps the other's.
void fill_cache(const fs::path& cache) {
  std::error_code error;
  fs::create_directories(cache.parent_path(), error);
  if (error || ::access(cache.parent_path().c_str(), W_OK) != 0)
    throw InputError({cache.parent_path()},
                     "cannot keep what guests need there; set HCASIM_CACHE to another folder");
  fmt::print(stderr, "hcasim vm: this is the first use, which downloads about 150 MB and fills {}\n",
             cache.string());
  const PrivateFolder partial("partial", cache.parent_path());
  const fs::path folder = partial.path();
  run_script(folder, {"fetch-tools", folder}, {"vm"});
  fs::create_directory(folder / "stock");
  run_script(folder, {"prepare-kernel", folder / "stock", folder}, {"vm"});
  fs::remove(folder / "kernel.deb");
  fs::rename(folder, cache, error);
  if (!fs::exists(cache)) throw InputError({cache}, error.message());
}

}  // namespace

std::string_view guest_file(std::string_view name) {
  return std::ranges::find(guest_files(), name, &EmbeddedFile::name)->text;
}

void write_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

std::string end_of_file(const fs::path& path) {
  constexpr std::size_t most_lines = 60;
  std::deque<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::erase(line, '\r');
    lines.push_back("  " + line);
    if (lines.size() > most_lines) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

BootFiles::BootFiles(const std::optional<std::string>& own_kernel)
    : cache_(cache_root() / cache_name()), kernel_(cache_ / "stock") {
  if (own_kernel && !fs::exists(*own_kernel))
    throw InputError({*own_kernel}, "there is no such file or folder");
  if (!fs::exists(cache_)) fill_cache(cache_);
  if (!own_kernel) return;
  kernel_ = own_kernel_.emplace("kernel").path();
  run_script(kernel_, {"prepare-kernel", kernel_, cache_, fs::absolute(*own_kernel)}, {*own_kernel});
}

}  // namespace hcasim::vm
