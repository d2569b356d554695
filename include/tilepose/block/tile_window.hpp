// One tile's place in a matrix, as one thread sees it, and the three ways to move its vectors: whole where they are
// aligned, shifted where they are not, and in pieces for the rest.
#pragma once

#include "tilepose/core/matrix_view.hpp"
#include "tilepose/layout/thread_map.hpp"
#include "tilepose/thread/shifted_access.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Shifting takes more registers than the vectors do, and aligned tiles would pay for them too. So it goes in a rolled
/// loop, so many vectors at a time, unless this is specialised for the policy.
template <class Policy>
inline constexpr int shifted_together = 4;

/// Each question that it answers has the same answer in the whole block. Unless `Clipped`, the tile lies inside.
template <class T, class Map, bool Clipped, int Batch>
class tile_window {
  using byte = std::conditional_t<std::is_const_v<T>, const unsigned char, unsigned char>;
  static constexpr int size = sizeof(T);
  static constexpr int vector_bytes = size * Map::patch_cols;
  static constexpr int piece = lesser(piece_bytes<T>, vector_bytes);
  using vectors = packet<vector_bytes>[Map::vectors];
  using cover = covering_words<vector_bytes, piece>;
  using shifted = shifted_store<vector_bytes, piece, Map::lanes_together>;
  static constexpr int batch = alignment_of(Map::vectors, Batch);
  /// In a larger block a thread may have only 64 registers, and a kernel that takes more cannot be launched.
  static constexpr bool shifts = Map::threads <= 512;

 public:
  TILEPOSE_DEVICE tile_window(const matrix_view<T>& matrix, std::int64_t i, std::int64_t j)
      : matrix_(matrix),
        top_(i * Map::rows),
        left_(j * Map::cols),
        origin_(Map::thread_origin(thread_rank())),
        rows_(i < 0 ? 0 : clipped(matrix.rows - top_, Map::rows)),
        cols_(j < 0 ? 0 : clipped(matrix.cols - left_, Map::cols)),
        pitch_(matrix.row_stride * size),
        first_(pinned((top_ + origin_.row) * pitch_ + (left_ + origin_.col) * size)) {}

  /// Whether the tile's rows start and end on vector boundaries.
  [[nodiscard]] TILEPOSE_DEVICE bool is_aligned() const {
    return (address_of(matrix_.data) | pitch_ | cols_ * size) % vector_bytes == 0;
  }

  TILEPOSE_DEVICE void load_whole(vectors& tile, streaming streams = {}) const {
    load_together(tile, streams, [&](streaming how) TILEPOSE_DETAIL_INLINED {
      each_inside([&](int v, byte* at) { tile[v] = load_packet<vector_bytes>(at, how); });
    });
  }
  TILEPOSE_DEVICE void store_whole(const vectors& tile, streaming streams = {}) const {
    each_inside([&](int v, byte* at) { store_packet(at, tile[v], streams); });
  }

  TILEPOSE_DEVICE void load_unaligned(vectors& tile) const {
    if constexpr (shifts && vector_bytes >= 4 && vector_bytes > piece) {
      if (may_load_shifted()) return load_shifted(tile);
    }
    each_inside([&](int v, byte* at) { tile[v] = load_parts<vector_bytes, piece>(at, bytes_inside(v) / piece); });
  }
  TILEPOSE_DEVICE void store_unaligned(const vectors& tile) const {
    if constexpr (shifts && shifted::beats_pieces) {
      store_shifted(tile);
    } else {
      each_inside([&](int v, byte* at) { store_parts<piece>(at, tile[v], bytes_inside(v) / piece); });
    }
  }

 private:
  /// False if a word that covers the tile would reach before the matrix's first byte or after its last.
  [[nodiscard]] TILEPOSE_DEVICE bool may_load_shifted() const {
    const std::int64_t last_row = (matrix_.rows - 1) * pitch_;
    const std::uintptr_t corner = address_of(matrix_.data) + top_ * pitch_ + left_ * size;
    const std::int64_t down = (rows_ - 1) * pitch_;
    const std::uintptr_t begin = corner + lesser(down, 0);
    const std::uintptr_t end = corner + greater(down, 0) + cols_ * size;
    return begin - begin % cover::word_bytes >= address_of(matrix_.data) + lesser(last_row, 0) &&
           round_up(end, cover::word_bytes) <= address_of(matrix_.data) + greater(last_row, 0) + matrix_.cols * size;
  }

  TILEPOSE_DEVICE void load_shifted(vectors& tile) const {
    TILEPOSE_DETAIL_NO_UNROLL
    for (int first = 0; first < Map::vectors; first += batch) {
      packet<cover::word_bytes> words[batch * cover::count] = {};
      std::uint32_t starts[batch];
      walk<batch>(first, [&](int n, byte* at) {
        cover::load(words + n * cover::count, at, has_row_of(first + n) ? bytes_inside(first + n) : 0);
        starts[n] = static_cast<std::uint32_t>(address_of(at));
      });
      end_loads(words);
      drop_batch(tile);
      packet<vector_bytes>* const last = tile + (Map::vectors - batch);
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < batch; ++n) last[n] = cover::vector_in(words + n * cover::count, starts[n]);
      if (cols_ == Map::cols) continue;
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < batch; ++n) last[n] = spliced(last[n], bytes_inside(first + n), {});
    }
  }

  TILEPOSE_DEVICE void store_shifted(const vectors& tile) const {
    const auto lane = static_cast<int>(thread_rank() % Map::lanes_together);
    vectors rest;
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < Map::vectors; ++v) rest[v] = tile[v];
    TILEPOSE_DETAIL_NO_UNROLL
    for (int first = 0; first < Map::vectors; first += batch) {
      walk<batch>(first, [&](int n, byte* at) {
        const int length =
            lesser(cols_left(first + n) * size + lane * vector_bytes, Map::lanes_together * vector_bytes);
        shifted::run(at, rest[n], lane, length, has_row_of(first + n));
      });
      drop_batch(rest);
    }
  }

  /// Registers cannot be indexed, so the vectors move past the loop.
  TILEPOSE_DEVICE static void drop_batch(vectors& tile) {
    TILEPOSE_DETAIL_UNROLL
    for (int v = batch; v < Map::vectors; ++v) tile[v - batch] = tile[v];
  }

  /// Addresses count bytes: given arithmetic on a T*, nvcc 13 splits each vector store into words.
  [[nodiscard]] TILEPOSE_DEVICE byte* address(int v) const {
    const position offset = Map::vector_offset(v);
    return reinterpret_cast<byte*>(matrix_.data) + (first_ + offset.row * pitch_ + offset.col * size);
  }

  /// Calls body(n, address) for `Count` vectors from `first` on. Each address is one addition from the one before.
  template <int Count, class Body>
  TILEPOSE_DEVICE void walk(int first, Body body) const {
    byte* at = address(first);
    TILEPOSE_DETAIL_UNROLL
    for (int n = 0; n < Count; ++n) {
      if (n > 0) {
        const position before = Map::vector_offset(first + n - 1), offset = Map::vector_offset(first + n);
        at += (offset.row - before.row) * pitch_ + (offset.col - before.col) * size;
      }
      body(n, at);
    }
  }

  [[nodiscard]] TILEPOSE_DEVICE bool has_row_of(int v) const { return Map::vector_offset(v).row < rows_ - origin_.row; }
  [[nodiscard]] TILEPOSE_DEVICE int cols_left(int v) const { return cols_ - origin_.col - Map::vector_offset(v).col; }
  [[nodiscard]] TILEPOSE_DEVICE int bytes_inside(int v) const { return lesser(cols_left(v), Map::patch_cols) * size; }

  template <class Body>
  TILEPOSE_DEVICE void each_inside(Body body) const {
    walk<Map::vectors>(0, [&](int v, byte* at) {
      // For a few vectors, the additions save little and take more registers.
      if (!Clipped || (has_row_of(v) && cols_left(v) > 0)) body(v, Map::vectors <= 4 ? address(v) : at);
    });
  }

  matrix_view<T> matrix_;
  std::int64_t top_, left_;
  position origin_;
  int rows_, cols_;  // of the tile, inside the matrix
  std::int64_t pitch_;
  std::int64_t first_;  // the place of this thread's first vector
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
