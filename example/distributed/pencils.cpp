// The transposes of a 3-D FFT: a complex64 field goes from x- to y- to z-pencils and back, and is checked after each.
//
//     mpirun -n 6 example_pencils --extents 256 256 256
#include <CLI/CLI.hpp>
#include <array>
#include <cstdio>
#include <tilepose/distributed/mpi.hpp>
#include <vector>

#include "common/median.hpp"
#include "field.hpp"
#include "piece_kernels.hpp"

namespace {

namespace distributed = tilepose::distributed;
using bytes = tilepose::device_buffer<std::uint8_t>;
using runtime::throw_if_failed;

constexpr int element_bytes = 8;

struct pencil_layout {
  char axis;
  distributed::box box;
};

/// The slowest rank's time for `step`, as the median of `repeats`.
double milliseconds(int repeats, const std::function<tilepose::status()>& step) {
  std::vector<double> times(repeats);
  for (double& time : times) {
    runtime::synchronize();
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    throw_if_failed(step());
    runtime::synchronize();
    time = 1000 * (MPI_Wtime() - start);
  }
  MPI_Allreduce(MPI_IN_PLACE, times.data(), repeats, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return common::median(times);
}

/// Replaces `data`, and tells whether the result is right on every rank.
bool transpose(const tilepose::index_list& extents, const pencil_layout& from, const pencil_layout& to, bytes& data,
               int repeats, bool reports) {
  distributed::mpi_redistribution move;
  throw_if_failed(move.set_up(MPI_COMM_WORLD, extents, element_bytes, from.box, to.box));
  const field::part expected(extents, element_bytes, to.box);
  bytes result(expected.bytes()), workspace(move.workspace_bytes());

  // move.run() would do these three in one call.
  void *in = data.data(), *out = result.data(), *work = workspace.data();
  const double pack = milliseconds(repeats, [&] { return move.pack(in, out, work, workspace.size()); });
  const double exchange = milliseconds(repeats, [&] { return move.exchange(in, out, work, workspace.size()); });
  const double unpack = milliseconds(repeats, [&] { return move.unpack(in, out, work, workspace.size()); });

  int right = expected.is_in(out) ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (reports) {
    std::printf("%c to %c: pack %.3f ms, exchange %.3f ms (%s), unpack %.3f ms: %s\n", from.axis, to.axis, pack,
                exchange, move.is_staged() ? "staged" : "direct", unpack, right != 0 ? "right" : "WRONG");
  }
  data = std::move(result);
  return right != 0;
}

/// The ranks of each machine take its GPUs in turn.
void choose_device() {
  MPI_Comm machine = MPI_COMM_NULL;
  int local_rank = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank);
  MPI_Comm_free(&machine);
  runtime::use_device(local_rank % runtime::device_count());
}

int run(int argc, char** argv) {
  int ranks = 0, rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  std::array<int, 3> extents{61, 47, 53};
  int repeats = 5;
  CLI::App flags("Moves a complex64 field from x- to y- to z-pencils and back. Start it with mpirun.");
  flags.add_option("--extents", extents, "z, y and x")->check(CLI::Range(0, 1 << 18));
  flags.add_option("--repeats", repeats, "of each step; the median counts")->check(CLI::Range(1, 100000));
  try {
    flags.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (rank == 0) flags.exit(error);
    return error.get_exit_code() == 0 ? 0 : 2;
  }
  choose_device();

  // Each pencil is whole along its own axis, which is also the fastest in memory.
  int grid[2] = {};
  MPI_Dims_create(ranks, 2, grid);
  const pencil_layout x{'x', distributed::pencil(extents, {grid[0], grid[1], 1}, rank, {0, 1, 2})};
  const pencil_layout y{'y', distributed::pencil(extents, {grid[0], 1, grid[1]}, rank, {0, 2, 1})};
  const pencil_layout z{'z', distributed::pencil(extents, {1, grid[0], grid[1]}, rank, {1, 2, 0})};
  if (rank == 0) {
    std::printf("%d x %d x %d on %d x %d ranks, %s\n", extents[0], extents[1], extents[2], grid[0], grid[1],
                runtime::device_name().c_str());
  }

  const field::part start(extents, element_bytes, x.box);
  bytes data(start.bytes());
  start.fill(data.data());
  const std::array route{&x, &y, &z, &y, &x};
  for (std::size_t i = 1; i < route.size(); ++i) {
    if (!transpose(extents, *route[i - 1], *route[i], data, repeats, rank == 0)) return 1;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  const int result = run(argc, argv);
  MPI_Finalize();
  return result;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
