// Both files of the program include every public header, so linking them finds any definition that lacks `inline`.
#pragma once

#include <tilepose/host/device_buffer.hpp>
#include <tilepose/host/host_tensor.hpp>
#include <tilepose/host/reference_batched_transpose.hpp>
#include <tilepose/host/reference_permute.hpp>
#include <tilepose/operations.hpp>
#include <tilepose/tile.hpp>
#include <tilepose/tilepose.hpp>

tilepose::status flip(const int* in, int* out, int rows, int cols);
