// Stores a tile of bytes in rows of any alignment, with as few writes to part of a sector as can be. Memory takes
// several times as long over one of those as over a whole sector.
//
// The tile goes through shared memory. Each row's whole sectors leave as aligned vectors. Its head and its tail, which
// together are one sector long, leave by the byte in one instruction, and so as one request each.
//
//     |. . . h|v v v v|v v v v|v v v v|t t t .|
#pragma once

#include "tilepose/block/register_tile.hpp"
#include "tilepose/core/matrix_view.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Tiles that overlap by a sector need neither where they meet.
struct row_ends {
  bool heads = true, tails = true;
};

/// All threads of the block make the same calls. The tile's corner is at (top, left), and the matrix's edges clip it.
template <int Rows, int Cols, int Threads>
class sector_writer {
  static constexpr int sector = written_sector;
  static constexpr int vector = widest_access;
  static_assert(Cols % sector == 0 && Threads % Rows == 0);

 public:
  struct storage {
    alignas(vector) unsigned char bytes[Rows * Cols];
  };

  TILEPOSE_DEVICE sector_writer(const matrix_view<std::uint8_t>& matrix, std::int64_t top, std::int64_t left)
      : data_(matrix.data),
        corner_(top * matrix.row_stride + left),
        pitch_(matrix.row_stride),
        rows_(clipped(matrix.rows - top, Rows)),
        cols_(clipped(matrix.cols - left, Cols + sector)) {}

  /// Brings the tails' sectors into the cache. That pays if the tile that shares them comes much later.
  TILEPOSE_DEVICE void prefetch_tails() const {
    const auto row = static_cast<int>(thread_rank() / (Threads / Rows));
    if (thread_rank() % (Threads / Rows) != 0 || row >= rows_ || cols_ < Cols + sector) return;
    const std::uint8_t* const end = data_ + (corner_ + row * pitch_ + Cols);
    if (address_of(end) % sector != 0) prefetch_sector(end);
  }

  /// Put a __syncthreads() between this and any other use of `shared`.
  template <class T, class Map>
  TILEPOSE_DEVICE void store(const mapped_tile<T, Map>& tile, storage& shared, streaming streams,
                             row_ends ends = {}) const {
    if (rows_ == 0) return;
    each_vector<Map>([&](int v, int row, int col) { store_shared(shared.bytes + row * Cols + col, tile.vectors[v]); });
    __syncthreads();
    copy<vector, Cols / vector>(
        shared, streams, [](int past, int lane) { return lane < sector / vector ? nowhere : lane * vector - past; });
    if (ends.heads || ends.tails) {
      copy<1, sector>(shared, {}, [&](int past, int lane) {
        if (lane < past) return ends.tails ? Cols + lane - past : nowhere;
        return ends.heads ? lane - past : nowhere;
      });
    }
    if (cols_ < Cols) {  // the edge may have cut a vector
      copy<1, vector>(shared, {}, [&](int, int lane) { return lane < cols_ ? cols_ - 1 - lane : nowhere; });
    }
  }

 private:
  static constexpr int nowhere = Cols + sector;

  /// So many lanes serve each row. Each copies `Bytes` from column place(how far the row starts past a sector, lane),
  /// if they lie inside. Rows that are `sector` apart are aligned alike, and so share that call.
  template <int Bytes, int Lanes, class Place>
  TILEPOSE_DEVICE void copy(const storage& shared, streaming streams, Place place) const {
    constexpr int together = Threads / Lanes, apart = greater(together, sector);
    TILEPOSE_DETAIL_UNROLL
    for (int turn = 0; turn < apart; turn += together) {
      const int first = turn + static_cast<int>(thread_rank() / Lanes);
      std::int64_t offset = corner_ + first * pitch_;
      const int col =
          place(static_cast<int>((address_of(data_) + offset) % sector), static_cast<int>(thread_rank() % Lanes));
      if (col + Bytes > cols_) continue;
      offset += col;
      TILEPOSE_DETAIL_UNROLL
      for (int row = 0; row < Rows; row += apart, offset += apart * pitch_) {
        const packet<Bytes> bits = read<Bytes>(shared.bytes + (first + row) * Cols, col);
        if (row < rows_ - first) store_packet(data_ + offset, bits, streams);
      }
    }
  }

  template <int Bytes>
  TILEPOSE_DEVICE static packet<Bytes> read(const unsigned char* row, int col) {
    if constexpr (Bytes == 1) {
      return load_shared<1>(row + col);
    } else {
      packet<Bytes + 4> words{};
      TILEPOSE_DETAIL_UNROLL
      for (int w = 0; w < Bytes / 4; ++w) set_part(words, w, load_shared<4>(row + (col & -4) + 4 * w));
      set_part(words, Bytes / 4, load_shared<4>(row + ((col + Bytes - 1) & -4)));
      return vector_across<Bytes>(words, col);
    }
  }

  std::uint8_t* data_;
  std::int64_t corner_, pitch_;
  int rows_, cols_;  // inside the matrix. The columns count on for a sector past the tile
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
