// Streams, graphs, host threads and the runtime's error state.
#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <stdexcept>

#include "common/runtime.hpp"
#include "support/checks.hpp"
#include "support/fused_calls.hpp"

namespace support {
namespace {

using wrapper = std::function<outcome(const std::function<outcome()>& call, const view& out, std::size_t out_bytes)>;

/// Runs each kernel and each kind of call through `wrap`.
void check_every_call(void* stream, const wrapper& wrap) {
  conditions chosen;
  chosen.stream = stream;
  chosen.as_large = false;
  const element_type& type = element_of_size(2);
  const policy_call& policy = *std::find_if(policy_calls().begin(), policy_calls().end(),
                                            [](const policy_call& each) { return each.element_size == 2; });
  const indices axes{0, 2, 1};
  checker check;
  for (const indices& shape : {indices{1, 256, 128}, indices{1, 1009, 3}, indices{1, 1024, 3}, indices{1, 101, 59},
                               indices{1, 101, 17}, indices{1, 5, 7}}) {
    chosen.small_tiles = shape[1] > 5;
    const scoped_conditions scope(chosen);
    const std::vector<device_call> calls{
        [&](const view& in, const view& out) {
          return type.batched_transpose(in.data, out.data, 1, shape[1], shape[2]);
        },
        [&](const view& in, const view& out) { return type.convert_layout(in.data, out.data, shape, "NCW", "NWC"); },
        [&](const view& in, const view& out) { return type.permute_dense(in.data, out.data, shape, axes); },
        [&](const view& in, const view& out) { return type.permute(in, out, axes); },
        [&](const view& in, const view& out) { return permute_raw(in_bytes(in, 2), 2, in_bytes(out, 2), 2, axes); },
        [&](const view& in, const view& out) {
          return type.grouped_transpose({{in.data, out.data, shape[1], shape[2]}});
        },
        [&](const view& in, const view& out) { return pad_u16(in, out, axes, {1, shape[1], 0}); },
        [&](const view& in, const view& out) { return to_blocked_u16(in.data, out.data, shape, shape[1], 0); },
        [&](const view& in, const view& out) {
          return from_blocked_u16(in.data, out.data, {1, shape[2], shape[1]}, shape[2]);
        },
        [&](const view& in, const view& out) {
          return policy.batched_transpose(in.data, out.data, 1, shape[1], shape[2]);
        }};
    for (std::size_t i = 0; i < calls.size(); ++i) {
      const auto wrapped = [&](const view& in, const view& out) {
        return wrap([&] { return calls[i](in, out); }, out, product(shape) * type.size);
      };
      EXPECT_TRUE(check.moves(type, dense(shape), dense(permuted(shape, axes)), axes, wrapped)) << "call " << i;
    }
    EXPECT_TRUE(check.transposes_4bit(shape, [&](const view& in, const view& out) {
      return wrap([&] { return transpose_4bit(in.data, out.data, shape); }, out, out.extents[0]);
    }));
  }
  EXPECT_TRUE(check.reached({"tile", "word", "channel", "plane", "span", "direct", "nibble", "gather"}));
}

#ifdef TILEPOSE_PLATFORM_EMULATOR
/// The emulator has no order between streams, so this looks at the stream of each launch.
outcome after_earlier_work(const runtime::stream& stream, const std::function<outcome()>& call, const view& out,
                           std::size_t out_bytes) {
  struct : tilepose::detail::launch_observer {
    std::set<const void*> streams;
    void on_launch(const void* on) override { streams.insert(on); }
  } seen;
  tilepose::detail::active_launch_observer = &seen;
  outcome result = call();
  tilepose::detail::active_launch_observer = nullptr;
  if (seen.streams != std::set<const void*>{stream.get()}) runtime::fill(out.data, 0, out_bytes);
  return result;
}
#else
/// Holds the stream up, with a step behind that which clears the output. What the call launches on the null stream
/// runs meanwhile, and so is cleared.
outcome after_earlier_work(const runtime::stream& stream, const std::function<outcome()>& call, const view& out,
                           std::size_t out_bytes) {
  runtime::synchronize();
  static_cast<void>(call());  // loading a kernel may wait for the device
  runtime::synchronize();
  std::promise<void> release;
  std::future<void> released = release.get_future();
  // The time limit is for tools that make every launch wait.
  const auto hold = [](tilepose::stream_t, TILEPOSE_DETAIL_VENDOR(Error_t), void* until) {
    static_cast<std::future<void>*>(until)->wait_for(std::chrono::seconds(1));
  };
  runtime::check(TILEPOSE_DETAIL_VENDOR(StreamAddCallback)(stream.get(), hold, &released, 0), "StreamAddCallback");
  runtime::fill(out.data, 0, out_bytes, stream.get());
  outcome result = call();
  runtime::synchronize(nullptr);
  release.set_value();
  runtime::synchronize(stream.get());
  return result;
}
#endif

TEST(Stream, WorkIsOrderedOnTheGivenStream) {
  const runtime::stream stream(runtime::stream_kind::independent);
  check_every_call(stream.get(), [&](const std::function<outcome()>& call, const view& out, std::size_t out_bytes) {
    return after_earlier_work(stream, call, out, out_bytes);
  });
}

TEST(Stream, ThatCheckNoticesWorkOnTheNullStream) {
  const runtime::stream stream(runtime::stream_kind::independent);
  const element_type& type = element_of_size(2);
  const auto on_null_stream = [&](const view& in, const view& out) {
    return after_earlier_work(stream, [&] { return type.permute(in, out, {1, 0}); }, out, 5 * 7 * type.size);
  };
  EXPECT_FALSE(checker().moves(type, dense({5, 7}), dense({7, 5}), {1, 0}, on_null_stream));
}

// On a GPU the capture fails if a call allocates, synchronises or uses another stream.
TEST(Stream, EveryCallCanBeCapturedInAGraphAndReplayed) {
  const runtime::stream stream;
  check_every_call(stream.get(), [&](const std::function<outcome()>& call, const view& out, std::size_t out_bytes) {
    outcome result;
    const runtime::graph graph(stream.get(), [&] { result = call(); });
    for (int replay = 0; replay < 2; ++replay) {
      runtime::fill(out.data, 0, out_bytes, stream.get());
      graph.replay();
    }
    runtime::synchronize(stream.get());
    return result;
  });
}

TEST(RuntimeError, AnEarlierErrorOfTheCallersStaysInPlace) {
  if (is_emulated()) GTEST_SKIP() << "the emulator has no error state";
  EXPECT_THROW(runtime::allocate(std::size_t{1} << 60), std::runtime_error);
  static_cast<void>(runtime::device_name());
  if (runtime::peek_last_error() == 0) GTEST_SKIP() << "this runtime, like ROCm before 7, keeps only the latest result";
  runtime::clear_last_error();
  check_every_call(nullptr, [](const std::function<outcome()>& call, const view&, std::size_t) {
    EXPECT_THROW(runtime::allocate(std::size_t{1} << 60), std::runtime_error);
    const int earlier = runtime::peek_last_error();
    outcome result = call();
    EXPECT_NE(earlier, 0);
    EXPECT_EQ(runtime::peek_last_error(), earlier);
    runtime::clear_last_error();
    return result;
  });
}

TEST(Stream, SeveralHostThreadsCallAtOnce) {
  const auto work = [](std::uint64_t seed) {
    const runtime::stream stream;
    checker check;
    chooser choose(seed);
    for (std::size_t turn = 0; turn < 20; ++turn) {
      const scoped_conditions scope(conditions_for_turn(turn + seed));
      current_conditions().stream = stream.get();
      EXPECT_TRUE(check.transposes(choose.among(element_types()), choose.extents(3, 20000)));
    }
  };
  std::vector<std::future<void>> threads(4);
  for (std::size_t i = 0; i < threads.size(); ++i) threads[i] = std::async(std::launch::async, work, i);
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace
}  // namespace support
