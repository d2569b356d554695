// A private copy of a communicator, so that our messages meet none of the caller's, and errors come back as a status.
#pragma once

#include "tilepose/distributed/gather.hpp"
#include "tilepose/platform/mpi.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

inline status mpi_result(const char* call, int code) {
  if (code == MPI_SUCCESS) return {};
  char reason[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(code, reason, &length);
  return runtime_result(call, reason);
}

inline bool mpi_is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

class mpi_group {
 public:
  mpi_group() = default;
  mpi_group(const mpi_group&) = delete;
  mpi_group& operator=(const mpi_group&) = delete;
  ~mpi_group() {
    if (own_ != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_free(&own_);
  }

  int ranks = 0, rank = 0;

  /// Call it once.
  status join(MPI_Comm given) {
    if (!mpi_is_running()) return failure(status_code::launch_failed, "MPI is not initialised, or has been finalised");
    if (given == MPI_COMM_NULL) return failure(status_code::null_pointer, "the communicator is MPI_COMM_NULL");
    int joins_two_groups = 0;
    MPI_Comm_test_inter(given, &joins_two_groups);
    if (joins_two_groups != 0)
      return failure(status_code::shape_mismatch,
                     "the communicator joins two groups; merge it with MPI_Intercomm_merge");
    if (status copy = mpi_result("MPI_Comm_dup", MPI_Comm_dup(given, &own_)); !copy.ok()) return copy;
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_RETURN);
    MPI_Comm_size(own_, &ranks);
    MPI_Comm_rank(own_, &rank);
    return {};
  }

  status all_gather(const request_words& mine, request_words& all) const {
    const auto count = static_cast<int>(mine.size());
    return mpi_result("MPI_Allgather",
                      MPI_Allgather(mine.data(), count, MPI_INT64_T, all.data(), count, MPI_INT64_T, own_));
  }

  /// The status of the first rank that has failed, if any has.
  status agree(status verdict) const {
    int first = verdict.ok() ? ranks : rank;
    const int code = MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, own_);
    if (code != MPI_SUCCESS || first == ranks) return mpi_result("MPI_Allreduce", code);
    if (status told = mpi_result("MPI_Bcast", MPI_Bcast(&verdict, sizeof verdict, MPI_BYTE, first, own_)); !told.ok())
      return told;
    return failure(verdict.code(), "on rank %d, %s", first, verdict.message());
  }

  /// MPI_Alltoallv, whose counts and offsets would end at 2^31. It returns when all has arrived.
  status all_to_all(const unsigned char* from, const message_places& sent, unsigned char* to,
                    const message_places& received) const {
    constexpr std::int64_t longest = 1 << 30;
    std::vector<MPI_Request> requests;
    int code = MPI_SUCCESS;
    const auto post = [&](auto call, auto* buffer, const message_places& messages) {
      // Each rank starts with its neighbour, so that not all send to rank 0 first.
      for (int peer = (rank + 1) % ranks; peer != rank; peer = (peer + 1) % ranks) {
        for (std::int64_t done = 0; done < messages.counts[peer] && code == MPI_SUCCESS; done += longest) {
          const auto count = static_cast<int>(lesser(messages.counts[peer] - done, longest));
          code = call(buffer + messages.offsets[peer] + done, count, MPI_BYTE, peer, 0, own_,
                      &requests.emplace_back(MPI_REQUEST_NULL));
        }
      }
    };
    post(MPI_Irecv, to, received);
    post(MPI_Isend, from, sent);
    if (code == MPI_SUCCESS)
      code = MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return mpi_result("an MPI message", code);
  }

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
