// All that a kernel author needs: policies, tile views, reductions and block_transpose.
#pragma once

#include "tilepose/block/block_reduce.hpp"
#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"
#include "tilepose/core/version.hpp"
