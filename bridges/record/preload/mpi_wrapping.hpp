#pragma once

#include <tuple>

#include "bridges/record/preload/mpi.hpp"

// For wrapping whole families of MPI functions, with the types that mpi.h gives their parameters.

namespace hcasim::record {

template <std::size_t Index, typename... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(int (*)(Parameters...));

/// Logs `value_at(0)` to `value_at(count - 1)`, for the entry that follows.
void log_list(Call& call, int count, auto value_at) {
  for (int next = 0; next < count;) {
    PackedList values{};
    std::uint32_t filled = 0;
    while (filled < values.size() && next < count) values[filled++] = value_at(next++);
    call.log({.kind = EntryKind::list, .number = filled, .on = std::bit_cast<Operands>(values)});
  }
}

inline bool is_intercommunicator(MPI_Comm comm) {
  int is_inter = 0;
  HCASIM_NEXT(PMPI_Comm_test_inter)(comm, &is_inter);
  return is_inter != 0;
}

}  // namespace hcasim::record

/// The first `count` parameters of the function `name`, and the same as arguments.
#define HCASIM_PARAMETERS(name, count) HCASIM_LIST_##count(HCASIM_PARAMETER, name)
#define HCASIM_ARGUMENTS(name, count) HCASIM_LIST_##count(HCASIM_ARGUMENT, name)

#define HCASIM_PARAMETER(name, i) decltype(parameter_of<i>(&P##name)) a##i
#define HCASIM_ARGUMENT(name, i) a##i
#define HCASIM_LIST_1(item, name) item(name, 0)
#define HCASIM_LIST_2(item, name) HCASIM_LIST_1(item, name), item(name, 1)
#define HCASIM_LIST_3(item, name) HCASIM_LIST_2(item, name), item(name, 2)
#define HCASIM_LIST_4(item, name) HCASIM_LIST_3(item, name), item(name, 3)
#define HCASIM_LIST_5(item, name) HCASIM_LIST_4(item, name), item(name, 4)
#define HCASIM_LIST_6(item, name) HCASIM_LIST_5(item, name), item(name, 5)
#define HCASIM_LIST_7(item, name) HCASIM_LIST_6(item, name), item(name, 6)
#define HCASIM_LIST_8(item, name) HCASIM_LIST_7(item, name), item(name, 7)
#define HCASIM_LIST_9(item, name) HCASIM_LIST_8(item, name), item(name, 8)
#define HCASIM_LIST_10(item, name) HCASIM_LIST_9(item, name), item(name, 9)
#define HCASIM_LIST_11(item, name) HCASIM_LIST_10(item, name), item(name, 10)
#define HCASIM_LIST_12(item, name) HCASIM_LIST_11(item, name), item(name, 11)
#define HCASIM_LIST_13(item, name) HCASIM_LIST_12(item, name), item(name, 12)
