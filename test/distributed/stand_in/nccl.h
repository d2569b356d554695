// As much of NCCL's interface as the engine uses, carried by MPI, for the emulator. A send or a receive happens only at
// the end of its group, so one outside a group is an error.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstddef>
#include <vector>

enum ncclResult_t : unsigned char { ncclSuccess, ncclInvalidUsage };
enum ncclDataType_t : unsigned char { ncclUint8 };
struct ncclUniqueId {};
struct ncclComm {
  MPI_Comm mpi;
};
using ncclComm_t = ncclComm*;

namespace stand_in {

inline bool in_group = false;
inline std::vector<MPI_Request> requests;

template <class Post, class Byte>
ncclResult_t post(Post call, Byte* buffer, std::size_t count, int peer, ncclComm_t ranks) {
  if (!in_group) return ncclInvalidUsage;
  constexpr std::size_t longest = 1000003000;
  std::size_t done = 0;
  do {  // an empty message must be matched too
    const std::size_t part = std::min(count - done, longest);
    call(buffer + done, static_cast<int>(part), MPI_BYTE, peer, 0, ranks->mpi, &requests.emplace_back());
    done += part;
  } while (done < count);
  return ncclSuccess;
}

}  // namespace stand_in

inline const char* ncclGetErrorString(ncclResult_t /*result*/) { return "invalid usage"; }
inline ncclResult_t ncclGetUniqueId(ncclUniqueId* /*id*/) { return ncclSuccess; }

inline ncclResult_t ncclCommInitRank(ncclComm_t* made, int /*ranks*/, ncclUniqueId /*id*/, int /*rank*/) {
  static ncclComm only{MPI_COMM_NULL};
  *made = &only;
  return MPI_Comm_dup(MPI_COMM_WORLD, &only.mpi) == MPI_SUCCESS ? ncclSuccess : ncclInvalidUsage;
}
inline ncclResult_t ncclCommCount(ncclComm_t ranks, int* count) {
  return MPI_Comm_size(ranks->mpi, count) == MPI_SUCCESS ? ncclSuccess : ncclInvalidUsage;
}
inline ncclResult_t ncclCommUserRank(ncclComm_t ranks, int* rank) {
  return MPI_Comm_rank(ranks->mpi, rank) == MPI_SUCCESS ? ncclSuccess : ncclInvalidUsage;
}

inline ncclResult_t ncclAllGather(const void* mine, void* all, std::size_t count, ncclDataType_t /*type*/,
                                  ncclComm_t ranks, void* /*stream*/) {
  MPI_Allgather(mine, static_cast<int>(count), MPI_BYTE, all, static_cast<int>(count), MPI_BYTE, ranks->mpi);
  return ncclSuccess;
}

inline ncclResult_t ncclGroupStart() {
  stand_in::in_group = true;
  return ncclSuccess;
}
inline ncclResult_t ncclSend(const void* from, std::size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t ranks,
                             void* /*stream*/) {
  return stand_in::post(MPI_Isend, static_cast<const char*>(from), count, peer, ranks);
}
inline ncclResult_t ncclRecv(void* to, std::size_t count, ncclDataType_t /*type*/, int peer, ncclComm_t ranks,
                             void* /*stream*/) {
  return stand_in::post(MPI_Irecv, static_cast<char*>(to), count, peer, ranks);
}
inline ncclResult_t ncclGroupEnd() {
  MPI_Waitall(static_cast<int>(stand_in::requests.size()), stand_in::requests.data(), MPI_STATUSES_IGNORE);
  stand_in::requests.clear();
  stand_in::in_group = false;
  return ncclSuccess;
}
