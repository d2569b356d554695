// Compiled, not run: the headers stay silent under warnings that are stricter than the project's own.
#include "tilepose/host/device_buffer.hpp"
#include "tilepose/host/reference_batched_transpose.hpp"
#include "tilepose/host/reference_quantize.hpp"
#include "tilepose/operations.hpp"
#include "tilepose/quantize.hpp"
#include "tilepose/tilepose.hpp"

int in, rows, count, value;  // names that the library's parameters would shadow

bool every_kernel(const float* source, float* target, tilepose::float16* halves) {
  using namespace tilepose;
  using policy = transpose_policy<block_tile<16, 16>, thread_tile<4, 4>, vector_bytes<16, 16>>;
  const transpose_job<float> job{source, target, 2, 3};
  const normalize_to<float16> normalize{1, source, source};
  const raw_view<void> raw{target, sizeof(float), index_list(&rows, count), {4}};
  return permute(raw, raw, {0}).ok() && permute(source, target, {2, 3}, {1, 0}).ok() &&
         batched_transpose<policy>(source, target, {1, 2, 3}).ok() && grouped_transpose(&job, 1).ok() &&
         transpose_in_place(target, {1, 2, 3}, nullptr, in_place_workspace_bytes<float>({1, 2, 3})).ok() &&
         convert_to_blocked(source, halves, {1, 3, 2}, 4, {}, normalize).ok();
}

template <class Recipe>
bool quantizes(const tilepose::host_tensor<tilepose::bfloat16>& x) {
  return tilepose::quantize_transpose(x.data(), {2, 3}, Recipe{}, {}, {}).ok() &&
         tilepose::reference_quantize(x, Recipe{}, {}).ok();
}

bool every_packing(const tilepose::host_tensor<tilepose::bfloat16>& x) {
  using namespace tilepose;
  return batched_transpose_4bit(nullptr, nullptr, {1, 2, 3}).ok() && quantizes<recipe::per_tensor<float8_e5m2>>(x) &&
         quantizes<recipe::per_block<float8_e4m3, 1, 128>>(x) && quantizes<recipe::mx<float4_e2m1x2>>(x) &&
         quantizes<recipe::nvfp4>(x);
}
