// Reads a tile once, and writes it quantised twice: as it is, and transposed.
#pragma once

#include "tilepose/block/block_reduce.hpp"
#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"
#include "tilepose/kernel/tile_grid.hpp"
#include "tilepose/thread/number_vector.hpp"
#include "tilepose/thread/scale_rules.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int quantize_tile_side = 128;

/// One of the two outputs, in its own rows and columns. One that is left out has none of either.
struct quantize_target {
  matrix_view<std::uint8_t> codes;  // of the first matrix
  std::int64_t matrix_bytes = 0;
  void* scales = nullptr;
  scale_places places;

  [[nodiscard]] TILEPOSE_HOST_DEVICE bool is_wanted() const { return codes.data != nullptr; }

  template <class Scale, edges Edges, bool Swapped = false, class Codes, class Scales>
  TILEPOSE_DEVICE void store(const tile_place& at, const Codes& tile, const Scales& its_scales,
                             streaming streams) const {
    matrix_view<std::uint8_t> matrix = codes;
    matrix.data += at.matrix * matrix_bytes;
    store_scales<Scale, Swapped>(at, its_scales);
    tiled<Codes, Edges>(matrix).store(at.i, at.j, tile, streams);  // a store needs only a policy's rows and columns
  }

  /// With `Swapped`, the tile is square and holds the scales of the transpose. The layout's padding gets zeros.
  template <class Scale, bool Swapped, class Scales>
  TILEPOSE_DEVICE void store_scales(const tile_place& at, const Scales& tile) const {
    if constexpr (!std::is_void_v<Scale>) {
      const std::int64_t top = std::int64_t{at.i} * Scales::rows;
      const std::int64_t left = std::int64_t{at.j} * Scales::cols;
      const std::uint64_t corner = at.matrix * places.layout.matrix_stride + places.of_scale<std::uint64_t>(top, left);
      const position real{clipped(places.rows - top, Scales::rows), clipped(places.blocks - left, Scales::cols)};
      const position padded{clipped(places.padded_rows - top, Scales::rows),
                            clipped(places.padded_blocks - left, Scales::cols)};
      tile.visit([&](block_scale scale, int i, int j) {
        const int row = Swapped ? j : i, col = Swapped ? i : j;
        const auto place = static_cast<std::int64_t>(corner + places.of_scale<unsigned>(row, col));
        const packet<sizeof(Scale)> bits{{row < real.row && col < real.col ? scale.bits : 0}};
        if (row < padded.row && col < padded.col) store_packet(static_cast<Scale*>(scales) + place, bits);
      });
    }
  }
};

template <class In, class Recipe, edges Edges>
struct quantize_kernel {
  using element = typename Recipe::element;
  using scale = typename Recipe::scale_type;
  using vector = number_vector<In>;
  using rule = scale_rule<Recipe>;
  using policy = in_two_rounds<
      transpose_policy<block_tile<quantize_tile_side, quantize_tile_side>, thread_tile<vector::count, 8>>>;

  template <class Policy>
  using amax_storage = reduce_storage<std::uint32_t, recut_tile<vector, In, thread_map<sizeof(In), Policy>>,
                                      Recipe::block_rows, Recipe::block_cols / vector::count>;
  union storage {
    typename block_transpose<In, policy>::storage transposing;
    amax_storage<policy> amax;
    amax_storage<typename policy::transposed> amax_t;
  };

  static constexpr const char* name = "quantize";
  static constexpr int threads = policy::threads;
  /// As many as fit without spills, so that some work while others wait for their loads.
  static constexpr int least_resident_blocks = sizeof(In) == 2 ? 3 : Edges == edges::masked ? 1 : 2;

  /// Square blocks give both outputs the same codes, and those can be transposed if they are whole bytes.
  static constexpr bool shares_codes = Recipe::block_rows == Recipe::block_cols && numbers_in<element> == 1;

  matrix_view<const In> in;  // the first matrix
  std::int64_t matrix_stride;
  Recipe recipe;
  quantize_target out, out_t;
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    const tile_place at = grid.place(turn);
    const tile_place at_t{at.matrix, at.j, at.i};
    matrix_view<const In> matrix = in;
    matrix.data += at.matrix * matrix_stride;
    turn.await();
    const rule scale_for{recipe};
    const auto x = tiled<policy, Edges>(matrix).load(at.i, at.j, turn.streams());
    if ((at.matrix | at.i | at.j | thread_rank()) == 0) scale_for.write_totals();

    if (shares_codes || out.is_wanted() || !out_t.is_wanted()) {  // with neither output, amax is still wanted
      const auto scales = scales_of(x, scale_for, shared.amax);
      const auto codes = codes_of(x, scales, shared.amax);
      if (out.is_wanted()) out.store<scale, Edges>(at, codes, scales, turn.streams());
      if (!out_t.is_wanted()) return;
      __syncthreads();
      if constexpr (shares_codes) {
        out_t.store<scale, Edges, true>(at_t, transpose(codes, shared.transposing), scales, turn.streams());
      }
    }
    if constexpr (!shares_codes) {
      const auto x_t = transpose(x, shared.transposing);
      __syncthreads();
      const auto scales = scales_of(x_t, scale_for, shared.amax_t);
      out_t.store<scale, Edges>(at_t, codes_of(x_t, scales, shared.amax_t), scales, turn.streams());
    }
  }

 private:
  template <class Tile, class Storage>
  TILEPOSE_DEVICE static auto scales_of(const Tile& x, const rule& scale_for, Storage& shared) {
    using size = magnitudes<In, rule::ignores_nans>;
    const auto sizes =
        recut_as<vector>(x).template map<std::uint32_t>([](vector v, int, int) { return size::largest_in(v); });
    const auto amax = sizes.reduce([](std::uint32_t a, std::uint32_t b) { return size::larger(a, b); }, shared);
    return amax.template map<block_scale>(
        [&](std::uint32_t most, int, int) { return scale_for(size::value_of(most)); });
  }

  /// As a tile of bytes.
  template <class Tile, class Scales, class Storage>
  TILEPOSE_DEVICE static auto codes_of(const Tile& x, const Scales& scales, Storage& shared) {
    const auto factors = scales.template map<float>([](block_scale s, int, int) { return s.factor; }).broadcast(shared);
    const auto encoded = [](vector v, float factor) { return encode<element>(v, factor); };
    return recut_as<std::uint8_t>(recut_as<vector>(x).template zip<code_vector<element, In>>(factors, encoded));
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
