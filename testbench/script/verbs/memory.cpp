// Buffers, and the address space of a process.

#include <fmt/core.h>

#include "testbench/script/verbs/verbs.hpp"

namespace hcasim::script {
namespace {

std::optional<VirtualAddress> wanted_address(Stage& stage, const Step& step) {
  if (!step[Field::at]) return std::nullopt;
  return stage.get<Memory>(step.value(Field::at)).address;
}

Ending mapped(Result<VirtualAddress> address, std::optional<VirtualAddress> wanted, const Step& step,
              Object& made) {
  if (!address) return address.error();
  made = Memory{*address, step.value(Field::size)};
  return {status_ok, fmt::format("at {:#x}{}", address->value,
                                 wanted && *wanted != *address ? ": the address asked for is reserved" : "")};
}

}  // namespace

Ending do_buffer(Stage& stage, const Step& step, Object& made) {
  std::vector<Extent> pieces = stage.client.allocate(step.pieces, step.value(Field::contiguous) != 0);
  if (pieces.empty()) return {Errno::enomem, "host.memory is too small"};
  const VirtualAddress address{pieces.front().address.value};
  const std::string detail = fmt::format("{} piece{}", pieces.size(), pieces.size() == 1 ? "" : "s");
  made = Memory{address, step.value(Field::size), std::move(pieces)};
  return {status_ok, detail};
}

Ending do_slice(Stage& stage, const Step& step, Object& made) {
  const auto& whole = stage.get<Memory>(step.objects[0]);
  const std::uint64_t offset = step.value(Field::offset);
  const std::uint64_t length = step.value(Field::length);
  made = Memory{whole.address + offset, length, part_of(whole.pieces, offset, length), whole.on_peer,
                whole.child};
  return {};
}

Ending do_mmap(Stage& stage, const Step& step, Object& made) {
  const std::optional<VirtualAddress> wanted = wanted_address(stage, step);
  return mapped(stage.client.process->map(step.value(Field::size), wanted), wanted, step, made);
}

Ending do_mremap(Stage& stage, const Step& step, Object& made) {
  const auto& old = stage.get<Memory>(step.objects[0]);
  const std::optional<VirtualAddress> wanted = wanted_address(stage, step);
  return mapped(stage.client.process->remap(old.address, old.length, step.value(Field::size), wanted), wanted,
                step, made);
}

Ending do_munmap(Stage& stage, const Step& step, Object& /*made*/) {
  const auto& memory = stage.get<Memory>(step.objects[0]);
  return stage.client.process->unmap(memory.address, memory.length);
}

Ending do_discard(Stage& stage, const Step& step, Object& /*made*/) {
  const auto& memory = stage.get<Memory>(step.objects[0]);
  return stage.client.process->discard(memory.address, memory.length);
}

Ending do_brk(Stage& stage, const Step& step, Object& made) {
  const std::uint64_t size = step.value(Field::size);
  const Errno error = stage.client.process->set_break(AddressSpace::heap_start + size);
  if (error != Errno::ok) return {error, "the addresses are taken or reserved"};
  made = Memory{AddressSpace::heap_start, size};
  return {};
}

Ending do_fork(Stage& stage, const Step& /*step*/, Object& made) {
  Result<std::unique_ptr<AddressSpace>> child = stage.client.process->fork();
  if (!child) return child.error();
  made = Child{*std::move(child)};
  return {};
}

Ending do_inherited(Stage& stage, const Step& step, Object& made) {
  Memory memory = stage.get<Memory>(step.objects[1]);
  memory.child = &stage.get<Child>(step.objects[0]);
  made = std::move(memory);
  return {};
}

Ending do_exit(Stage& stage, const Step& step, Object& /*made*/) {
  auto& child = stage.get<Child>(step.objects[0]);
  if (!child.process) return {Errno::einval, "it has exited already"};
  child.process.reset();
  return {};
}

Ending do_fill(Stage& stage, const Step& step, Object& /*made*/) {
  Result<std::vector<Extent>> extents =
      stage.client.resident(stage.get<Memory>(step.objects[0]), TouchKind::store);
  if (extents) fill_extents(stage.client.platform, *extents, step.value(Field::byte));
  return extents.error();
}

}  // namespace hcasim::script
