#include <complex>
#include <tilepose/distributed/mpi.hpp>
#include <tilepose/host/device_buffer.hpp>

#include "distributed/piece_kernels.hpp"
#include "engine.hpp"

namespace support {
namespace {

using distributed::mpi_buffers;
using distributed::mpi_redistribution;

bool add(const char* name, mpi_buffers buffers) noexcept {
  return add_engine<mpi_redistribution>(name,
                                        [=](mpi_redistribution& plan, tilepose::stream_t, const auto&... arguments) {
                                          return plan.set_up(MPI_COMM_WORLD, arguments..., buffers);
                                        });
}

[[maybe_unused]] const bool added = add("mpi", mpi_buffers::automatic) && add("mpi_staged", mpi_buffers::staged);

TEST(Mpi, TakesAnyCommunicatorAndLeavesItsMessagesAlone) {
  int rank = 0, ranks = 0;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  MPI_Comm_rank(half, &rank);
  MPI_Comm_size(half, &ranks);
  int word = 0, arrived = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);

  const scenario all{{7, 11}, 2, pencils({7, 11}, {ranks, 1}), pencils({7, 11}, {1, ranks}, {1, 0})};
  const bytes whole = random_bytes(154, 1);
  const box_memory in(all, all.held[rank], whole, guarded_buffer::role::input);
  const box_memory out(all, all.wanted[rank], whole, guarded_buffer::role::output);
  mpi_redistribution plan;
  EXPECT_TRUE(
      failed(plan.set_up(MPI_COMM_NULL, all.extents, 2, {}, {}), tilepose::status_code::null_pointer, "MPI_COMM_NULL"));
  EXPECT_TRUE(plan.set_up(half, all.extents, 2, all.held[rank], all.wanted[rank], mpi_buffers::staged).ok());
  EXPECT_TRUE(plan.is_staged());
  const guarded_buffer workspace(plan.workspace_bytes(), {}, guarded_buffer::role::output);
  mpi_redistribution moved = std::move(plan);
  EXPECT_TRUE(moved.run(in.data(), out.data(), workspace.data(), moved.workspace_bytes()).ok());
  EXPECT_TRUE(out.is_right());

  MPI_Request_get_status(waiting, &arrived, MPI_STATUS_IGNORE);
  EXPECT_EQ(arrived, 0);
  MPI_Cancel(&waiting);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  MPI_Comm_free(&half);
}

TEST(Mpi, AsDocumented) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int nz = 5, ny = 7, nx = 11, p = ranks % 2 == 0 ? 2 : 1, q = ranks / p;
  const scenario all{{nz, ny, nx}, 8, pencils({nz, ny, nx}, {p, q, 1}), pencils({nz, ny, nx}, {p, 1, q}, {0, 2, 1})};
  const bytes whole = random_bytes(8 * product(all.extents), 1);
  const box_memory x_pencil(all, all.held[rank], whole, guarded_buffer::role::input);
  const box_memory y_pencil(all, all.wanted[rank], whole, guarded_buffer::role::output);
  void *in = x_pencil.data(), *out = y_pencil.data();
  tilepose::stream_t stream = nullptr;
  // [snippet mpi]
  // #include <tilepose/distributed/mpi.hpp>. A field [z][y][x] on p x q ranks goes from x-pencils to y-pencils.
  using namespace tilepose::distributed;
  const box held = pencil({nz, ny, nx}, {p, q, 1}, rank);
  const box wanted = pencil({nz, ny, nx}, {p, 1, q}, rank, {0, 2, 1});  // stored as [z][x][y]
  mpi_redistribution move;
  tilepose::status s = move.set_up(MPI_COMM_WORLD, {nz, ny, nx}, sizeof(std::complex<float>), held, wanted);
  tilepose::device_buffer<char> workspace(move.workspace_bytes());  // or any other device memory
  if (s.ok()) s = move.run(in, out, workspace.data(), workspace.size(), stream);
  // [end]
  EXPECT_TRUE(s.ok());
  EXPECT_TRUE(y_pencil.is_right());
}

TEST(Mpi, OneRanksBadBufferIsEveryRanksError) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  mpi_redistribution plan;
  EXPECT_TRUE(failed(plan.run(nullptr, nullptr, nullptr, 0), tilepose::status_code::shape_mismatch, "set_up"));
  EXPECT_TRUE(plan.set_up(MPI_COMM_WORLD, {7, 11}, 1, distributed::slab({7, 11}, 0, ranks, rank),
                          distributed::slab({7, 11}, 1, ranks, rank))
                  .ok());
  const guarded_buffer memory(1024, {}, guarded_buffer::role::output);
  std::uint8_t *const at = memory.data(), *const out = rank == ranks - 1 ? nullptr : at + 100;
  const std::string expected = "on rank " + std::to_string(ranks - 1) + ", out is a null pointer";
  EXPECT_EQ(plan.run(at, out, at + 200, 800).message(), expected);
  EXPECT_EQ(plan.exchange(at, out, at + 200, 800).message(), expected);
  EXPECT_TRUE(plan.run(at, at + 100, at + 200, 800).ok());
}

}  // namespace
}  // namespace support
