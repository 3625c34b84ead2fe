// Jacobi iteration on a periodic two-dimensional grid of ranks. In each round a rank trades the edges of its
// tile with its four neighbours, and all ranks add up their change. Rank 0 prints the heat that is left,
// which the iteration conserves.

#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr int rounds = 10;
// A row takes 32 KiB and a column 512 bytes, so that both eager and rendezvous messages occur.
constexpr int rows = 64;
constexpr int columns = 4096;

/// Opposite sides differ in their lowest bit.
enum Side : int { north, south, west, east, sides };

class Tile {
 public:
  explicit Tile(MPI_Comm grid, double heat)
      : grid_(grid), cells_((rows + 2) * (columns + 2), heat), next_(cells_) {
    MPI_Cart_shift(grid, 0, 1, &neighbours_[north], &neighbours_[south]);
    MPI_Cart_shift(grid, 1, 1, &neighbours_[west], &neighbours_[east]);
    for (int side = 0; side < sides; ++side) {
      outgoing_[side].resize(length_of(side));
      incoming_[side].resize(length_of(side));
    }
  }

  /// A message's tag is the side by which it leaves.
  void exchange_edges() {
    std::array<MPI_Request, 2 * sides> requests{};
    for (int side = 0; side < sides; ++side) {
      MPI_Irecv(incoming_[side].data(), length_of(side), MPI_DOUBLE, neighbours_[side], side ^ 1, grid_,
                &requests[side]);
    }
    for (int side = 0; side < sides; ++side) {
      for (int i = 0; i < length_of(side); ++i) outgoing_[side][i] = cells_[along(side, i, 1)];
      MPI_Isend(outgoing_[side].data(), length_of(side), MPI_DOUBLE, neighbours_[side], side, grid_,
                &requests[sides + side]);
    }
    MPI_Waitall(2 * sides, requests.data(), MPI_STATUSES_IGNORE);
    for (int side = 0; side < sides; ++side) {
      for (int i = 0; i < length_of(side); ++i) cells_[along(side, i, 0)] = incoming_[side][i];
    }
  }

  /// Returns how much the cells changed.
  double relax() {
    double change = 0;
    heat_ = 0;
    for (int row = 1; row <= rows; ++row) {
      for (int column = 1; column <= columns; ++column) {
        const double mean = (cells_[at(row - 1, column)] + cells_[at(row + 1, column)] +
                             cells_[at(row, column - 1)] + cells_[at(row, column + 1)]) /
                            4;
        change += std::abs(mean - cells_[at(row, column)]);
        heat_ += mean;
        next_[at(row, column)] = mean;
      }
    }
    cells_.swap(next_);
    return change;
  }

  double mean_heat() const { return heat_ / (rows * columns); }

 private:
  static int at(int row, int column) { return row * (columns + 2) + column; }
  static int length_of(int side) { return side <= south ? columns : rows; }

  /// Cell `i` of the line that is `depth` cells in from a side. The halo has depth 0.
  static int along(int side, int i, int depth) {
    if (side == north) return at(depth, i + 1);
    if (side == south) return at(rows + 1 - depth, i + 1);
    return at(i + 1, side == west ? depth : columns + 1 - depth);
  }

  MPI_Comm grid_;
  std::array<int, sides> neighbours_{};
  std::vector<double> cells_;
  std::vector<double> next_;
  std::array<std::vector<double>, sides> outgoing_;
  std::array<std::vector<double>, sides> incoming_;
  double heat_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::array<int, 2> extents{};
  const std::array<int, 2> periodic{1, 1};
  MPI_Dims_create(ranks, 2, extents.data());
  MPI_Comm grid{};
  MPI_Cart_create(MPI_COMM_WORLD, 2, extents.data(), periodic.data(), 0, &grid);

  Tile tile(grid, rank);
  MPI_Barrier(grid);
  for (int round = 0; round < rounds; ++round) {
    tile.exchange_edges();
    double change = tile.relax();
    MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, grid);
  }
  const double own_heat = tile.mean_heat();
  double heat = 0;
  MPI_Reduce(&own_heat, &heat, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("heat %.3f\n", heat);
  MPI_Comm_free(&grid);
  MPI_Finalize();
}
