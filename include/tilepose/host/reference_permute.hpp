// What permute must produce, by plain loops on the host. It shares no code with the planner, so that each checks the
// other.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <future>
#include <limits>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "tilepose/core/bits.hpp"
#include "tilepose/core/index_list.hpp"
#include "tilepose/core/status.hpp"
#include "tilepose/core/tensor_view.hpp"
#include "tilepose/host/host_tensor.hpp"
#include "tilepose/platform/platform.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail::reference {

using indices = std::vector<std::int64_t>;

/// One axis of the output.
struct loop {
  std::int64_t extent, in_stride, out_stride;
};

inline status refuse(status_code code, const std::string& message) { return {code, message.c_str()}; }

inline indices copy_of(const index_list& list) { return {list.begin(), list.end()}; }

inline std::string text_of(const indices& list) {
  std::string text;
  for (const std::int64_t value : list) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "{" + text + "}";
}

inline indices dense_strides(const indices& extents) {
  indices strides(extents.size());
  std::uint64_t stride = 1;  // Unsigned, since the other extents of an empty tensor may have any product.
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    strides[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(extents[axis]);
  }
  return strides;
}

/// Copies the output's elements number `first` up to `last`, counted in row-major order.
template <class T>
void copy_range(const T* in, T* out, const std::vector<loop>& loops, std::int64_t first, std::int64_t last) {
  const loop inner = loops.back();
  while (first < last) {
    std::int64_t from = 0;
    std::int64_t to = 0;
    std::int64_t rest = first;
    for (auto axis = loops.rbegin(); axis != loops.rend(); ++axis) {
      from += rest % axis->extent * axis->in_stride;
      to += rest % axis->extent * axis->out_stride;
      rest /= axis->extent;
    }
    const std::int64_t run = std::min(last - first, inner.extent - first % inner.extent);
    for (std::int64_t i = 0; i < run; ++i) {
      std::memcpy(static_cast<void*>(out + (to + i * inner.out_stride)), in + (from + i * inner.in_stride), sizeof(T));
    }
    first += run;
  }
}

/// Calls `work(first, last)` on pieces that cover [0, count), on as many threads as are worth starting.
inline void in_parallel(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& work) {
  constexpr std::int64_t least_per_thread = 1 << 18;
  std::int64_t threads = count / least_per_thread;
  threads = threads < 2 ? 1 : std::clamp<std::int64_t>(std::thread::hardware_concurrency(), 1, threads);
  const std::int64_t share = count / threads;
  std::vector<std::future<void>> others;
  for (std::int64_t piece = 0; piece + 1 < threads; ++piece) {
    others.push_back(std::async(std::launch::async | std::launch::deferred, work, piece * share, (piece + 1) * share));
  }
  work((threads - 1) * share, count);
  for (std::future<void>& other : others) other.get();
}

/// Checks the arguments, and gives the output's loops (at least one) and its number of elements.
inline status make_loops(const indices& in_extents, const indices& in_strides, const indices& out_extents,
                         const indices& out_strides, const indices& axes, std::vector<loop>& loops,
                         std::int64_t& count) {
  const std::size_t rank = in_extents.size();
  const auto mismatch = [&](const char* name, const indices& list) {
    return refuse(status_code::shape_mismatch,
                  name + text_of(list) + " do not suit the input's extents " + text_of(in_extents));
  };
  const auto bad_axes = [&] {
    return refuse(status_code::invalid_axes,
                  "axes " + text_of(axes) + " are no permutation of " + std::to_string(rank) + " axes");
  };
  if (in_strides.size() != rank) return mismatch("the input's strides ", in_strides);
  if (out_extents.size() != rank) return mismatch("the output's extents ", out_extents);
  if (out_strides.size() != rank) return mismatch("the output's strides ", out_strides);
  if (axes.size() != rank) return bad_axes();

  std::vector<bool> used(rank);
  loops = {{1, 0, 0}};
  for (std::size_t i = 0; i < rank; ++i) {
    const auto axis = static_cast<std::size_t>(axes[i] < 0 ? axes[i] + static_cast<std::int64_t>(rank) : axes[i]);
    if (axis >= rank || used[axis]) return bad_axes();
    used[axis] = true;
    if (in_extents[axis] != 1) loops.push_back({in_extents[axis], in_strides[axis], out_strides[i]});
  }
  for (std::size_t i = 0; i < rank; ++i) {
    const std::int64_t extent = in_extents[axes[i] < 0 ? axes[i] + static_cast<std::int64_t>(rank) : axes[i]];
    if (extent < 0) return refuse(status_code::negative_extent, "an extent is negative in " + text_of(in_extents));
    if (extent != out_extents[i]) return mismatch("the output's extents ", out_extents);
  }
  count = std::count(in_extents.begin(), in_extents.end(), 0) == 0 ? 1 : 0;
  for (const std::int64_t extent : in_extents) {
    if (count != 0 && extent > std::numeric_limits<std::int64_t>::max() / count) {
      return refuse(status_code::size_overflow, "the product of " + text_of(in_extents) + " is past 64 bits");
    }
    count *= extent;
  }
  return {};
}

}  // namespace detail::reference

/// Output axis i is input axis `axes[i]`, on views of host memory. The caller sees to it that the output overlaps
/// neither itself nor the input.
template <class In, class T>
status reference_permute(const tensor_view<In>& in, const tensor_view<T>& out, const index_list& axes) {
  static_assert(std::is_same_v<std::remove_const_t<In>, T>, "reference_permute moves bits: use one element type");
  static_assert(detail::moves_as_bits<T>, "reference_permute needs a trivially copyable element type");
  namespace reference = detail::reference;
  const std::size_t rank =
      std::max({in.extents.size(), in.strides.size(), out.extents.size(), out.strides.size(), axes.size()});
  if (rank > max_rank) {
    return reference::refuse(status_code::rank_too_large, "rank " + std::to_string(rank) + " is past 64");
  }
  std::vector<reference::loop> loops;
  std::int64_t count = 0;
  const status checked = reference::make_loops(reference::copy_of(in.extents), reference::copy_of(in.strides),
                                               reference::copy_of(out.extents), reference::copy_of(out.strides),
                                               reference::copy_of(axes), loops, count);
  if (!checked.ok() || count == 0) return checked;
  if (in.data == nullptr) return reference::refuse(status_code::null_pointer, "the input is a null pointer");
  if (out.data == nullptr) return reference::refuse(status_code::null_pointer, "the output is a null pointer");
  reference::in_parallel(count, [&](std::int64_t first, std::int64_t last) {
    reference::copy_range<T>(in.data, out.data, loops, first, last);
  });
  return {};
}

/// The same on dense tensors. `y` must already have the permuted extents.
template <class T>
status reference_permute(const host_tensor<T>& x, host_tensor<T>& y, const index_list& axes) {
  namespace reference = detail::reference;
  if (&x == &y) return reference::refuse(status_code::buffers_overlap, "x and y are the same tensor");
  const reference::indices x_strides = reference::dense_strides(x.extents());
  const reference::indices y_strides = reference::dense_strides(y.extents());
  return reference_permute(tensor_view<const T>{x.data(), x.extents(), x_strides},
                           tensor_view<T>{y.data(), y.extents(), y_strides}, axes);
}

TILEPOSE_NAMESPACE_END
