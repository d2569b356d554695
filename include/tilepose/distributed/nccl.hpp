// A redistribution over NCCL, or on AMD over RCCL. Link that library.
#pragma once

#include "tilepose/distributed/gather.hpp"
#include "tilepose/distributed/redistribution.hpp"
#include "tilepose/platform/nccl.hpp"
#include "tilepose/platform/transfers.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

inline status nccl_result(const char* call, ncclResult_t result) {
  return runtime_result(call, result == ncclSuccess ? nullptr : ncclGetErrorString(result));
}

inline status nccl_all_gather(const request_words& mine, request_words& all, ncclComm_t ranks, stream_t stream) {
  const std::size_t own_bytes = mine.size() * sizeof mine[0], all_bytes = all.size() * sizeof all[0];
  void* memory = nullptr;
  if (const char* const error = queue_allocation(memory, all_bytes + own_bytes, stream))
    return runtime_result("allocating room for the boxes", error);
  void* const own = static_cast<unsigned char*>(memory) + all_bytes;
  status result = runtime_result("sending the boxes", queue_copy(own, mine.data(), own_bytes, stream));
  if (result.ok())
    result = nccl_result("ncclAllGather", ncclAllGather(own, memory, own_bytes, ncclUint8, ranks, stream));
  if (result.ok()) result = runtime_result("fetching the boxes", queue_copy(all.data(), memory, all_bytes, stream));
  queue_release(memory, stream);
  return result.ok() ? runtime_result("gathering the boxes", wait_for(stream)) : result;
}

}  // namespace detail

namespace distributed {

/// Every rank of the communicator makes the same calls, each from a thread of its own and with its device current.
/// Only exchange may be called inside a group of the caller's, since a group puts off its work until it ends.
class nccl_redistribution : public redistribution {
 public:
  /// It waits for the stream. The communicator is a blocking one, and must last until the last exchange.
  status set_up(ncclComm_t communicator, const index_list& extents, std::int64_t element_bytes, const box& held,
                const box& wanted, stream_t stream = nullptr) {
    plan_.reset();
    communicator_ = communicator;
    int ranks = 0, rank = 0;
    if (status given = detail::check_pointer("the communicator", communicator, 1); !given.ok()) return given;
    if (status count = detail::nccl_result("ncclCommCount", ncclCommCount(communicator, &ranks)); !count.ok())
      return count;
    if (status own = detail::nccl_result("ncclCommUserRank", ncclCommUserRank(communicator, &rank)); !own.ok())
      return own;
    const auto all_gather = [&](const detail::request_words& mine, detail::request_words& all) {
      return detail::nccl_all_gather(mine, all, communicator, stream);
    };
    return detail::gather_rank_plan(ranks, rank, {extents, element_bytes, held, wanted}, all_gather, plan_);
  }

  /// Queues the messages on the stream.
  status exchange(const void* in, void* out, void* workspace, std::size_t bytes, stream_t stream = nullptr) const {
    if (status checked = check({in, out, workspace, bytes}); !checked.ok()) return checked;
    const auto* const from = static_cast<const unsigned char*>(send_buffer(in, workspace));
    auto* const to = static_cast<unsigned char*>(receive_buffer(out, workspace));
    if (status start = detail::nccl_result("ncclGroupStart", ncclGroupStart()); !start.ok()) return start;
    ncclResult_t result = ncclSuccess;
    for (int peer = 0; peer < static_cast<int>(send_counts().size()); ++peer) {
      if (const std::size_t count = send_counts()[peer]; count > 0 && result == ncclSuccess)
        result = ncclSend(from + send_offsets()[peer], count, ncclUint8, peer, communicator_, stream);
      if (const std::size_t count = receive_counts()[peer]; count > 0 && result == ncclSuccess)
        result = ncclRecv(to + receive_offsets()[peer], count, ncclUint8, peer, communicator_, stream);
    }
    const ncclResult_t end = ncclGroupEnd();
    return detail::nccl_result("ncclSend or ncclRecv", result != ncclSuccess ? result : end);
  }

  /// Queues the pack, the exchange and the unpack.
  template <class Void = void>
  status run(const void* in, void* out, void* workspace, std::size_t bytes, stream_t stream = nullptr) const {
    if (status packed = pack<Void>(in, out, workspace, bytes, stream); !packed.ok()) return packed;
    if (status carried = exchange(in, out, workspace, bytes, stream); !carried.ok()) return carried;
    return unpack<Void>(in, out, workspace, bytes, stream);
  }

 private:
  ncclComm_t communicator_ = nullptr;
};

}  // namespace distributed
TILEPOSE_DETAIL_COMPACT_END
