// A redistribution over MPI. Link that library.
#pragma once

#include "tilepose/distributed/mpi_group.hpp"
#include "tilepose/distributed/redistribution.hpp"
#include "tilepose/platform/transfers.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// Pinned host memory that holds a list's messages end to end.
struct staging {
  pinned_bytes memory{nullptr, nullptr};
  message_places places;

  status allocate(const message_list& messages) {
    places = messages;
    places.lay_end_to_end();
    if (messages.total == 0) return {};
    return runtime_result("allocating pinned memory", allocate_pinned(memory, messages.total));
  }
};

/// Copies each message to its place in another buffer, and waits for that.
inline status copy_messages(const unsigned char* from, const message_places& old_places, unsigned char* to,
                            const message_places& new_places, stream_t stream) {
  const char* error = nullptr;
  for (std::size_t peer = 0; peer < old_places.counts.size() && error == nullptr; ++peer) {
    if (old_places.counts[peer] == 0) continue;
    error = queue_copy(to + new_places.offsets[peer], from + old_places.offsets[peer], old_places.counts[peer], stream);
  }
  return runtime_result("staging the messages", error != nullptr ? error : wait_for(stream));
}

}  // namespace detail

namespace distributed {

/// What MPI is given.
enum class mpi_buffers {
  automatic,  // device pointers if it is an Open MPI that says it takes them, and otherwise staged
  device,
  staged,  // pinned host memory, as large as this rank's messages
};

/// Every rank of the communicator makes the same calls. From set_up, exchange and run, all get the same status for
/// bad arguments on any of them.
class mpi_redistribution : public redistribution {
 public:
  status set_up(MPI_Comm communicator, const index_list& extents, std::int64_t element_bytes, const box& held,
                const box& wanted, mpi_buffers buffers = mpi_buffers::automatic) {
    plan_.reset();
    engine_.reset();
    auto made = std::make_unique<engine>();
    detail::mpi_group& group = made->group;
    if (status joined = group.join(communicator); !joined.ok()) return joined;
    const auto all_gather = [&](const auto& mine, auto& all) { return group.all_gather(mine, all); };
    status verdict =
        detail::gather_rank_plan(group.ranks, group.rank, {extents, element_bytes, held, wanted}, all_gather, plan_);
    if (!verdict.ok()) return verdict;

    made->is_staged =
        buffers == mpi_buffers::automatic ? !detail::mpi_takes_device_pointers() : buffers == mpi_buffers::staged;
    if (made->is_staged) verdict = made->sent.allocate(sent());
    if (made->is_staged && verdict.ok()) verdict = made->received.allocate(received());
    verdict = group.agree(verdict);
    if (verdict.ok()) {
      engine_ = std::move(made);
    } else {
      plan_.reset();
    }
    return verdict;
  }

  [[nodiscard]] bool is_staged() const { return engine_ && engine_->is_staged; }

  /// Waits for the stream, and returns when this rank's messages have arrived.
  status exchange(const void* in, void* out, void* workspace, std::size_t bytes, stream_t stream = nullptr) {
    return exchange_after(check({in, out, workspace, bytes}), in, out, workspace, stream);
  }

  /// Packs, exchanges, and queues the unpack on the stream.
  template <class Void = void>
  status run(const void* in, void* out, void* workspace, std::size_t bytes, stream_t stream = nullptr) {
    const status packed = pack<Void>(in, out, workspace, bytes, stream);
    if (status carried = exchange_after(packed, in, out, workspace, stream); !carried.ok()) return carried;
    return unpack<Void>(in, out, workspace, bytes, stream);
  }

 private:
  struct engine {
    detail::mpi_group group;
    bool is_staged = false;
    detail::staging sent, received;
  };

  /// A rank that has failed so far must still tell the others, who would wait for its messages.
  status exchange_after(status so_far, const void* in, void* out, void* workspace, stream_t stream) {
    if (!engine_) return not_set_up();
    const auto& [group, staged, outbox, inbox] = *engine_;
    if (!so_far.ok()) return group.agree(so_far);
    const auto* const from = static_cast<const unsigned char*>(send_buffer(in, workspace));
    auto* const to = static_cast<unsigned char*>(receive_buffer(out, workspace));
    so_far = group.agree(staged ? detail::copy_messages(from, sent(), outbox.memory.get(), outbox.places, stream)
                                : detail::runtime_result("waiting for the stream", detail::wait_for(stream)));
    if (!so_far.ok()) return so_far;
    if (!staged) return group.all_to_all(from, sent(), to, received());
    so_far = group.all_to_all(outbox.memory.get(), outbox.places, inbox.memory.get(), inbox.places);
    return so_far.ok() ? detail::copy_messages(inbox.memory.get(), inbox.places, to, received(), stream) : so_far;
  }

  std::unique_ptr<engine> engine_;
};

}  // namespace distributed
TILEPOSE_DETAIL_COMPACT_END
