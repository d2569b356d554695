#include <mpi.h>

#include <cstdlib>
#include <tilepose/distributed/nccl.hpp>

#include "common/runtime.hpp"
#include "distributed/piece_kernels.hpp"
#include "engine.hpp"

namespace support {
namespace {

ncclComm_t connect() {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks > runtime::device_count()) {
    // NCCL gives a GPU one rank of each host. So each rank is a host of its own, and they talk over loopback.
    setenv("NCCL_HOSTID", ("rank" + std::to_string(rank)).c_str(), 1);
    setenv("NCCL_SOCKET_IFNAME", "lo", 1);
    setenv("NCCL_NET", "Socket", 1);
  }
  ncclUniqueId id{};
  if (rank == 0) runtime::throw_if_failed(tilepose::detail::nccl_result("ncclGetUniqueId", ncclGetUniqueId(&id)));
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  ncclComm_t made = nullptr;
  runtime::throw_if_failed(tilepose::detail::nccl_result("ncclCommInitRank", ncclCommInitRank(&made, ranks, id, rank)));
  return made;
}

[[maybe_unused]] const bool added = add_engine<distributed::nccl_redistribution>(
    "nccl", [](distributed::nccl_redistribution& plan, tilepose::stream_t stream, const auto&... arguments) {
      static ncclComm_t world = connect();
      return plan.set_up(world, arguments..., stream);
    });

}  // namespace
}  // namespace support
