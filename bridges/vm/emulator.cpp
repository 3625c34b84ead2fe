#include "bridges/vm/emulator.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <boost/algorithm/string/replace.hpp>
#include <system_error>

#include "base/error.hpp"
#include "firmware_cmds/abi/registers.hpp"

namespace hcasim::vm {
namespace {

// The numbers under which QEMU gets these files.
constexpr int socket_in_qemu = 3;
constexpr int memory_in_qemu = 4;

/// A guest stops many times a second, even while it boots.
constexpr timeval longest_silence{120, 0};

std::string shell_word(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

/// A value in one of QEMU's lists of options.
std::string option_value(const std::filesystem::path& path) {
  return boost::replace_all_copy(path.string(), ",", ",,");
}

/// What guest/run-command reads.
std::string settings_for(const GuestSpec& spec) {
  std::map<std::string, std::string> environment = own_environment();
  environment["HCASIM_NODE"] = std::to_string(spec.number);
  environment["HCASIM_NODES"] = std::to_string(spec.nodes);
  environment["PATH"] += ":/usr/sbin:/usr/bin";
  std::string text = fmt::format("node={} nodes={} folder={}\nset -- /usr/bin/env -i --", spec.number,
                                 spec.nodes, shell_word(std::filesystem::current_path()));
  for (const auto& [name, value] : environment) text += " " + shell_word(fmt::format("{}={}", name, value));
  for (const std::string& word : spec.command) text += " " + shell_word(word);
  return text + "\n";
}

std::vector<std::string> qemu_command(const BootFiles& files, const CardProfile& card, std::uint32_t number,
                                      const std::filesystem::path& exchange) {
  std::vector<std::string> words{files.tools() / "usr/bin/qemu-system-x86_64", "-nodefaults",
                                 "-no-user-config", "-no-reboot"};
  const auto add = [&](std::string option, std::string value) {
    words.push_back(std::move(option));
    words.push_back(std::move(value));
  };
  add("-L", files.tools() / "usr/share/qemu");
  add("-L", files.tools() / "usr/share/seabios");
  add("-display", "none");
  add("-nic", "none");
  add("-serial", "stdio");

  // An instruction takes a nanosecond, idle time is skipped, and nothing depends on the host's clock or luck.
  add("-accel", "tcg");
  add("-icount", "shift=0,sleep=off");
  add("-rtc", "clock=vm,base=2020-01-01");
  add("-seed", std::to_string(number + 1));
  add("-cpu", "Nehalem,+rdrand");
  add("-machine", "q35,memory-backend=ram,hpet=off,sata=off,smbus=off,i8042=off");
  add("-object", fmt::format("memory-backend-file,id=ram,size={},mem-path=/proc/self/fd/{},share=on",
                             Emulator::memory_size, memory_in_qemu));
  add("-m", fmt::format("{}B", Emulator::memory_size));

  add("-kernel", files.kernel() / "vmlinux");
  add("-initrd", files.kernel() / "initrd");
  add("-append",
      "console=ttyS0 loglevel=5 panic=-1 oops=panic nokaslr norandmaps mitigations=off cryptomgr.notests "
      "tsc=reliable tsc_early_khz=1000000 no_timer_check random.trust_cpu=on");

  const auto share = [&](std::string_view tag, const std::filesystem::path& path, bool writable) {
    add("-fsdev", fmt::format("local,id={},path={},security_model=none,multidevs=remap,readonly={}", tag,
                              option_value(path), writable ? "off" : "on"));
    add("-device", fmt::format("virtio-9p-pci,fsdev={0},mount_tag={0},disable-legacy=on,ioeventfd=off", tag));
  };
  share("host", "/", false);
  share("tools", files.tools(), false);
  share("modules", files.kernel() / "lib/modules", false);
  share("exchange", exchange, true);
  share("current", std::filesystem::current_path(), std::filesystem::current_path() != "/");

  const bool has_ddr = !card.traits.has_icm();
  if (has_ddr) add("-device", "hcasim-bridge,id=bridge");
  add("-device", fmt::format("hcasim,socket={},device-id={},bar0={},bar2={},bar4={}{}", socket_in_qemu,
                             card.pci_device, control_bar_size, uar_bar_size,
                             has_ddr && !card.ddr_hidden ? card.ddr_size : 0, has_ddr ? ",bus=bridge" : ""));
  return words;
}

void require_call(bool succeeded, const char* what) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), what);
}

}  // namespace

void Emulator::Unmap::operator()(std::byte* memory) const { ::munmap(memory, memory_size); }

Emulator::Emulator(const BootFiles& files, const CardProfile& card, const GuestSpec& spec)
    : name_(fmt::format("node{}", spec.number)) {
  std::filesystem::create_directory(exchange());
  write_file(exchange() / "run-command", guest_file("run-command"));
  write_file(exchange() / "settings", settings_for(spec));
  for (const char* name : {"events", "out", "err"}) write_file(exchange() / name, "");

  const Descriptor ram(::memfd_create("guest", MFD_CLOEXEC));
  require_call(ram && ::ftruncate(ram.get(), memory_size) == 0, "making a guest's memory");
  void* mapped = ::mmap(nullptr, memory_size, PROT_READ | PROT_WRITE, MAP_SHARED, ram.get(), 0);
  require_call(mapped != MAP_FAILED, "mapping a guest's memory");
  memory_.reset(static_cast<std::byte*>(mapped));

  std::array<int, 2> ends{};
  require_call(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) == 0, "socketpair");
  socket_ = Descriptor(ends[0]);
  const Descriptor qemus_end(ends[1]);
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &longest_silence, sizeof longest_silence);

  const Descriptor output(::open(console().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
  const std::filesystem::path libraries = files.tools() / "usr/lib/x86_64-linux-gnu";
  // The loader takes a blank for the end of a preloaded library's path, but not for that of a folder.
  Spawn spawn{.command = qemu_command(files, card, spec.number, exchange()),
              .environment = {{"LD_LIBRARY_PATH", fmt::format("{}:{}", libraries.string(),
                                                              files.device().parent_path().string())},
                              {"LD_PRELOAD", files.device().filename()},
                              {"QEMU_MODULE_DIR", libraries / "qemu"}},
              .files = {{STDIN_FILENO, nothing.get()},
                        {STDOUT_FILENO, output.get()},
                        {STDERR_FILENO, output.get()},
                        {socket_in_qemu, qemus_end.get()},
                        {memory_in_qemu, ram.get()}},
              .folders = {folder_.path()}};
  if (files.temporary() != nullptr) spawn.folders.push_back(files.temporary()->path());
  process_.emplace(spawn);
}

GuestRequest Emulator::await_stop() const {
  GuestRequest request{};
  const ssize_t size = TEMP_FAILURE_RETRY(::recv(socket_.get(), &request, sizeof request, 0));
  if (size < 0 && errno == EAGAIN)
    fail(fmt::format("has stood still in QEMU for {} s", longest_silence.tv_sec));
  if (size != sizeof request) fail("has panicked or stopped");
  return request;
}

void Emulator::resume(const GuestReply& reply) const {
  ::send(socket_.get(), &reply, sizeof reply, MSG_NOSIGNAL);
}

void Emulator::fail(std::string_view what_it_did) const {
  const std::string shown = end_of_file(console());
  throw SimulationError(fmt::format("{} {}. Its console {}", name_, what_it_did,
                                    shown.empty() ? "is empty." : "ends:\n" + shown));
}

}  // namespace hcasim::vm
