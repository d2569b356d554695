#include "flip.hpp"

tilepose::status flip(const int* in, int* out, int rows, int cols) {
  return tilepose::batched_transpose(in, out, {1, rows, cols});
}
