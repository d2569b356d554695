// Runs a call between guarded buffers and compares every byte of the output with a reference.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <string>

#include "support/calls.hpp"
#include "support/guarded_buffer.hpp"

namespace support {

/// A tensor before it has memory.
struct tensor {
  indices extents, strides;
  placement where;
};

struct layout_change {
  tensor in, out;
  indices axes;
};

tensor dense(const indices& extents, placement where = {});
indices permuted(const indices& list, const indices& axes);
std::int64_t product(const indices& extents);
bytes random_bytes(std::size_t count, std::uint64_t seed);

/// Seeded choices that are the same with every standard library. TILEPOSE_TEST_SEED=n gives other cases.
class chooser {
 public:
  explicit chooser(std::uint64_t seed);
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(std::int64_t count) { return between(1, count) == 1; }
  template <class T>
  const T& among(const std::vector<T>& options) {
    return options[engine_() % options.size()];
  }
  indices permutation(std::size_t rank);
  /// Extents of mixed lengths, whose product is at most `most`.
  indices extents(std::int64_t rank, std::int64_t most);
  /// Against the page before, against the page after, or at any offset that `alignment` allows.
  placement place(std::size_t alignment);
  /// Gaps, reversed axes and any order in memory, and with `may_repeat` zero strides too.
  tensor strided(const indices& extents, std::size_t alignment, bool may_repeat);
  /// A view of a dense tensor, in which the last three axes are each often cut, stepped through, flipped or broadcast.
  tensor sliced(const indices& extents, std::size_t alignment);
  /// Up to three axes, and then often one of 2 to 4 channels.
  indices image_extents(std::int64_t most);
  /// A batch of matrices that nearly or wholly fill their tiles, whatever the element size.
  indices full_tiles();
  /// Like strided, for such a batch, but the rows stay dense and on 128-byte boundaries.
  tensor aligned_rows(const indices& extents, bool may_repeat);
  /// A batch, of up to three axes, of odd matrices or of a few channels of many pixels. Half are in whole vectors.
  layout_change odd_or_narrow_matrices(std::size_t in_alignment, std::size_t out_alignment);

 private:
  tensor with_gaps(const indices& extents, std::size_t alignment, bool whole_vectors);

  std::mt19937_64 engine_;
};

using device_call = std::function<outcome(const view& in, const view& out)>;
using host_step = std::function<void(const view& in, const view& out)>;

/// Makes checks and remembers the kernels that they reached.
class checker {
 public:
  /// Both sides start as random bytes, which `prepare` may change. `reference` and `call` each get a copy, and must
  /// leave the same bytes, also between the output's elements.
  testing::AssertionResult compare(const tensor& in, std::size_t in_size, const tensor& out, std::size_t out_size,
                                   const device_call& call, const host_step& reference, const host_step& prepare = {});

  /// `call` must do what reference_permute does.
  testing::AssertionResult moves(const element_type& type, const tensor& in, const tensor& out, const indices& axes,
                                 const device_call& call);
  testing::AssertionResult permutes(const element_type& type, const tensor& in, const tensor& out, const indices& axes);
  testing::AssertionResult transposes(const element_type& type, const indices& batch_rows_cols, placement in = {},
                                      placement out = {});

  /// `call` must do what batched_transpose_4bit does. Its views are of bytes.
  testing::AssertionResult transposes_4bit(const indices& batch_rows_cols, const device_call& call, placement in = {},
                                           placement out = {});

  const outcome& last() const { return last_; }

  /// Names are "tile", "tile/4" (with its unit size), "many-block tile", "split tile", "folded tile", "braided tile",
  /// "echoed span", "row-wise span" and "transposing reads".
  testing::AssertionResult reached(const std::set<std::string>& kernels) const;

 private:
  outcome last_;
  std::set<std::string> reached_;
  std::uint64_t seed_ = 0;
};

testing::AssertionResult same_bytes(const bytes& found, const bytes& expected);

/// The call gave `code`, launched nothing, and its message holds each of `words`.
testing::AssertionResult refused(const outcome& result, const std::string& code,
                                 const std::vector<std::string>& words = {});

/// The same view with its strides in bytes.
view in_bytes(view elements, std::int64_t element_size);

/// Visits each index of `extents` in row-major order.
void for_each_index(const indices& extents, const std::function<void(const indices&)>& visit);
std::uint8_t* address_of(const view& in, const indices& index, std::size_t element_size);

}  // namespace support
