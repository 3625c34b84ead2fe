#include "traces/formats/liballprof/handles.hpp"

#include <algorithm>
#include <utility>

namespace hcasim::traces {
namespace {

// The Fortran handles of the two families of MPI library.
constexpr std::int64_t open_mpi_world = 0;
constexpr std::int64_t open_mpi_self = 1;
constexpr std::int64_t mpich_world = 0x4400'0000;
constexpr std::int64_t mpich_self = 0x4400'0001;

}  // namespace

std::uint64_t LiballprofHandles::read(std::string_view field) {
  constexpr std::string_view expected = "a communicator, as HANDLE,RANK,SIZE";
  const std::int64_t number = signed_field(take_until(field, ','), expected);
  const std::int64_t rank = signed_field(take_until(field, ','), expected);
  const std::int64_t size = signed_field(field, expected);
  if (number == open_mpi_world || number == mpich_world) {
    if (!std::exchange(introduced_, true)) communicators_.introduce(rank, size);
    is_mpich_ = number == mpich_world;
    return world_handle;
  }
  if (size == 1 && (number == open_mpi_self || number == mpich_self)) return self_handle;
  const auto handle = static_cast<std::uint32_t>(number);
  const SharedCommunicator known = communicators_.find(handle);
  if (!known || !fits(known, rank, size)) name_new_handle(handle, rank, size);
  return handle;
}

void LiballprofHandles::take(const Row& row) {
  const std::string_view name = row[0];
  const bool names_communicator = contains(row[2], ",");
  if (is(name, "mpi_comm_free")) {
    return names_communicator ? communicators_.forget(read(row[2])) : release_all();
  }
  if (!names_communicator) return;
  const SharedCommunicator parent = communicators_.find(read(row[2]));
  constexpr std::size_t most_nameless = 1024;
  if (nameless_.size() >= most_nameless)
    nameless_.assign(2, nullptr);  // No handle can be told apart any more.
  if (is_one_of(name, {"mpi_comm_dup", "mpi_cart_create"})) {
    // A grid that leaves ranks out, or renumbers this one, will fit no handle.
    nameless_.push_back(MpiCommunicators::duplicate(parent));
  } else if (constexpr std::size_t split_fields = 7;
             is(name, "mpi_comm_split") && row.size() == split_fields) {
    const std::int64_t colour = signed_field(row[3], "a colour");
    SharedCommunicator child = communicators_.split(parent, colour, signed_field(row[4], "a key"));
    if (colour >= 0) nameless_.push_back(std::move(child));  // MPI_UNDEFINED gets none.
  } else if (ends(name, "_create") || contains(name, "_split") ||
             is_one_of(name, {"mpi_cart_sub", "mpi_intercomm_merge"})) {
    nameless_.emplace_back();
  }
}

std::int64_t LiballprofHandles::usual_source(std::int64_t source) const {
  if (!is_mpich_ || source >= 0) return source;
  return source == mpi_any ? mpi_no_process : mpi_any;
}

bool LiballprofHandles::fits(const SharedCommunicator& communicator, std::int64_t rank,
                             std::int64_t size) const {
  if (!communicator || !communicator->members) return true;
  return communicator->members->size() == size && communicators_.agrees(*communicator, rank);
}

void LiballprofHandles::name_new_handle(std::uint64_t handle, std::int64_t rank, std::int64_t size) {
  communicators_.forget(handle);
  const auto is_candidate = [&](const SharedCommunicator& made) { return fits(made, rank, size); };
  if (std::count_if(nameless_.begin(), nameless_.end(), is_candidate) != 1) return;
  const auto only = std::find_if(nameless_.begin(), nameless_.end(), is_candidate);
  if (!*only) return;
  communicators_.name(handle, *only);
  named_.push_back(handle);
  nameless_.erase(only);
}

/// One was freed, and the line does not say which. Any handle may now come back with a new meaning.
void LiballprofHandles::release_all() {
  for (const std::uint64_t handle : std::exchange(named_, {})) {
    if (SharedCommunicator communicator = communicators_.find(handle))
      nameless_.push_back(std::move(communicator));
    communicators_.forget(handle);
  }
}

}  // namespace hcasim::traces
