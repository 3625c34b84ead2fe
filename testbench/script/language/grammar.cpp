#include "testbench/script/language/grammar.hpp"

#include <fmt/core.h>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "host_driver/modes/table.hpp"

namespace hcasim::script {
namespace {

std::vector<VerbSpec> make_verb_specs() {
  using enum ValueType;
  constexpr std::uint64_t longest_wait = Time::from_seconds(60).ps;
  constexpr FieldSpec bytes{"size", Field::size, size, 1, max_buffer_size};
  constexpr FieldSpec layout{"size", Field::size, pieces, 1, max_buffer_size};
  constexpr FieldSpec offset{"offset", Field::offset, size, 0, max_buffer_size};
  constexpr FieldSpec length{"length", Field::length, size, 1, max_buffer_size};
  constexpr FieldSpec byte{"byte", Field::byte, number, 0, 255};
  constexpr FieldSpec address{"address", Field::address, number};
  constexpr FieldSpec iova{"iova", Field::address, number};
  constexpr FieldSpec at{"at", Field::at, buffer};
  constexpr FieldSpec access{"rights", Field::rights, rights};
  constexpr FieldSpec pages{"pages", Field::pages, number, 1, max_buffer_size / page_size};
  constexpr FieldSpec remaps{"remaps", Field::remaps, number, 1, 1U << 27};
  constexpr Kind mappable = Kind::fmr | Kind::pool | Kind::fast_region;

  // clang-format off
  return {
      {"buffer", Verb::buffer, "NAME = buffer SIZE[@OFFSET],...", Space::kernel, Kind::buffer, {}, {layout},
       {{"contiguous", Field::contiguous, flag}}},
      {"mmap", Verb::mmap, "NAME = mmap SIZE", Space::user, Kind::buffer, {}, {bytes}, {at}},
      {"munmap", Verb::munmap, "munmap BUFFER", Space::user, Kind::none, {Kind::buffer}},
      {"mremap", Verb::mremap, "NAME = mremap BUFFER SIZE", Space::user, Kind::buffer, {Kind::buffer}, {bytes},
       {at}},
      {"discard", Verb::discard, "discard BUFFER", Space::user, Kind::none, {Kind::buffer}},
      {"brk", Verb::brk, "[NAME =] brk SIZE", Space::user, Kind::buffer, {},
       {{"size", Field::size, size, 0, max_buffer_size}}},
      {"fork", Verb::fork, "[NAME =] fork", Space::user, Kind::child},
      {"inherited", Verb::inherited, "NAME = inherited CHILD BUFFER", Space::user, Kind::child_buffer,
       {Kind::child, Kind::buffer}},
      {"exit", Verb::exit, "exit CHILD", Space::user, Kind::none, {Kind::child}},
      {"slice", Verb::slice, "NAME = slice BUFFER OFFSET LENGTH", Space::either, Kind::buffer, {any_data},
       {offset, length}},
      {"fill", Verb::fill, "fill BUFFER BYTE", Space::either, Kind::none, {Kind::buffer | Kind::child_buffer},
       {byte}},

      {"register", Verb::register_buffer, "NAME = register BUFFER", Space::either, Kind::region, {Kind::buffer},
       {}, {access, iova}},
      {"register_all", Verb::register_all, "NAME = register_all", Space::kernel, Kind::region, {}, {}, {access}},
      {"deregister", Verb::deregister, "deregister REGION", Space::either, Kind::none, {Kind::region}},

      {"fmr", Verb::fmr, "NAME = fmr", Space::kernel, Kind::fmr, {}, {}, {pages, remaps, access}},
      {"pool", Verb::pool, "NAME = pool COUNT", Space::kernel, Kind::pool, {},
       {{"count", Field::count, number, 1, 4096}},
       {pages, remaps, access, {"watermark", Field::watermark, number, 1, 4096}, {"cache", Field::cache, flag}}},
      {"fast_region", Verb::fast_region, "NAME = fast_region", Space::kernel, Kind::fast_region, {}, {}, {pages}},
      {"map", Verb::map, "NAME = map FMR|POOL|FAST_REGION BUFFER", Space::kernel, Kind::key,
       {mappable, Kind::buffer}, {}, {iova}},
      {"unmap", Verb::unmap, "unmap FMR...|FAST_REGION", Space::kernel, Kind::none,
       {Kind::fmr | Kind::fast_region}},
      {"release", Verb::release, "release KEY", Space::kernel, Kind::none, {Kind::pool_key}},
      {"flush", Verb::flush, "flush POOL", Space::kernel, Kind::none, {Kind::pool}},
      {"sync", Verb::sync, "sync", Space::kernel},

      {"window", Verb::window, "NAME = window", Space::either, Kind::window},
      {"bind", Verb::bind, "NAME = bind WINDOW REGION", Space::either, Kind::key, {Kind::window, Kind::region}, {},
       {at, offset, length, access}},
      {"unbind", Verb::unbind, "unbind WINDOW", Space::either, Kind::none, {Kind::window}},
      {"reinstall", Verb::reinstall, "reinstall FMR|FAST_REGION|WINDOW", Space::either, Kind::none,
       {Kind::fmr | Kind::fast_region | Kind::window}},
      {"free", Verb::free, "free FMR|POOL|FAST_REGION|WINDOW", Space::either, Kind::none,
       {mappable | Kind::window}},

      {"mode", Verb::mode, "NAME = mode MODE", Space::either, Kind::mode, {}, {{"mode", Field::number, mode}},
       {{"slots", Field::count, number, 1, 64}, {"max_transfer", Field::size, size, 1, 16 * mib},
        {"max_chunks", Field::chunks, number, 1, 256}}},
      {"expose", Verb::expose, "NAME = expose MODE BUFFER", Space::either, Kind::request,
       {Kind::mode, Kind::buffer}, {}, {{"rights", Field::rights, one_right}}},
      {"prefetch", Verb::prefetch, "prefetch BUFFER", Space::user, Kind::none, {Kind::buffer}},
      {"withdraw", Verb::withdraw, "withdraw REQUEST", Space::either, Kind::none, {Kind::request}},
      {"abort", Verb::abort, "abort REQUEST", Space::either, Kind::none, {Kind::request}},

      {"key", Verb::key, "NAME = key NUMBER", Space::either, Kind::key, {},
       {{"key", Field::number, number, 0, 0xFFFF'FFFF}}},
      {"peer read", Verb::peer_read, "[NAME =] peer read KEY", Space::either, Kind::peer_data, {any_key}, {},
       {at, address, offset, length}},
      {"peer write", Verb::peer_write, "peer write KEY BYTE", Space::either, Kind::none, {any_key}, {byte},
       {at, address, offset, length}},
      {"reconnect", Verb::reconnect, "reconnect"},
      {"wait", Verb::wait, "wait TIME", Space::either, Kind::none, {},
       {{"time", Field::time, time, 0, longest_wait}}},
      {"mark", Verb::mark, "NAME = mark", Space::either, Kind::mark},
  };
  // clang-format on
}

std::uint64_t within_limits(const FieldSpec& spec, std::uint64_t value, std::string_view word,
                            const Location& where) {
  if (value >= spec.min && value <= spec.max) return value;
  const auto text = [&](std::uint64_t limit) {
    const Dimension dimension = spec.type == ValueType::number ? Dimension::count
                                : spec.type == ValueType::time ? Dimension::time
                                                               : Dimension::size;
    return format_quantity({static_cast<double>(limit)}, dimension);
  };
  throw InputError(where, fmt::format("{} must be from {} to {}, not {}", spec.name, text(spec.min),
                                      text(spec.max), quote(word)));
}

/// Returns their total size.
std::uint64_t read_pieces(const FieldSpec& spec, std::string_view list, const Location& where,
                          std::vector<Extent>& pieces) {
  constexpr FieldSpec page_offset{"the offset in a page", Field::offset, ValueType::size, 0, page_size - 1};
  std::uint64_t total = 0;
  for (const std::string& piece : split(list, ',')) {
    const std::vector<std::string> parts = split(piece, '@');
    if (parts.size() > 2) throw InputError(where, piece, "SIZE or SIZE@OFFSET");
    const std::uint64_t offset =
        parts.size() == 2 ? within_limits(page_offset, parse_bytes(parts[1], where), parts[1], where) : 0;
    pieces.push_back({{offset}, within_limits(spec, parse_bytes(parts[0], where), parts[0], where)});
    total += pieces.back().length;
  }
  return total;
}

Access read_rights(std::string_view list, const Location& where) {
  static const std::vector<std::string> names{"read", "write", "bind", "local_write", "none"};
  constexpr std::array meanings{Access::remote_read, Access::remote_write | Access::local_write, Access::bind,
                                Access::local_write, Access::local_read};
  Access rights = Access::local_read;
  for (const std::string& name : split(list, ','))
    rights = rights | meanings[choose("right", name, names, where)];
  return rights;
}

std::string_view read_mode(std::string_view word, const Location& where) {
  std::vector<std::string> names;
  for (const ModeInfo& mode : all_modes()) names.emplace_back(mode.name);
  return all_modes()[choose("mode", word, names, where)].name;
}

std::uint64_t read_value(const FieldSpec& spec, std::string_view word, const Location& where, Step& step) {
  static const std::vector<std::string> flags{"false", "true", "no", "yes", "off", "on"};
  static const std::vector<std::string> directions{"read", "write"};
  switch (spec.type) {
    case ValueType::size:
      return parse_bytes(word, where);
    case ValueType::time:
      return static_cast<std::uint64_t>(parse_time(word, where).ps);
    case ValueType::flag:
      return choose("value", word, flags, where) % 2;
    case ValueType::one_right:
      return static_cast<std::uint64_t>(
          read_rights(directions[choose("right for a request", word, directions, where)], where));
    case ValueType::rights:
      return static_cast<std::uint64_t>(read_rights(word, where));
    case ValueType::pieces:
      return read_pieces(spec, word, where, step.pieces);
    case ValueType::mode:
      step.mode = read_mode(word, where);
      return 0;
    default:
      return parse_number(word, where);
  }
}

}  // namespace

std::span<const VerbSpec> verb_specs() {
  static const std::vector<VerbSpec> specs = make_verb_specs();
  return specs;
}

void read_field(const FieldSpec& spec, Words& words, const Names& names, Step& step) {
  if (spec.type == ValueType::buffer) {
    step[spec.field] = names.take(words, Kind::buffer).id;
    return;
  }
  const std::string& word = words.take(fmt::format("the {}", spec.name));
  step[spec.field] = within_limits(spec, read_value(spec, word, words.where(), step), word, words.where());
}

}  // namespace hcasim::script
