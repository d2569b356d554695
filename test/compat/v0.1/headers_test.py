"""Each header of 0.1 that declared a public name, or that its docs named, still compiles alone and declares it."""
import os
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[3] / "include"

HEADERS = {
    "tilepose.hpp": "permute batched_transpose convert_layout grouped_transpose convert_to_blocked padded tiled launch",
    "tile.hpp": "block_transpose tiled transpose_policy register_tile matrix_view",
    "operations.hpp": "cast_to float16",
    "block/block_transpose.hpp": "block_transpose transpose",
    "block/register_tile.hpp": "register_tile",
    "block/tile_view.hpp": "tile_view tiled edges tile_coordinate",
    "core/index_list.hpp": "index_list max_rank",
    "core/matrix_view.hpp": "matrix_view",
    "core/status.hpp": "status status_code",
    "core/tensor_view.hpp": "tensor_view",
    "core/version.hpp": "",
    "device/batched_transpose.hpp": "batched_transpose permute batched_transpose_kernel",
    "device/blocked.hpp": "convert_to_blocked convert_from_blocked",
    "device/dispatch.hpp": "",
    "device/grouped_transpose.hpp": "grouped_transpose transpose_job batched_transpose",
    "device/launch.hpp": "launch status",
    "device/operation_adapters.hpp": "padded along_axis",
    "device/permute.hpp": "permute convert_layout tensor_view padded launch",
    "device/planner.hpp": "",
    "device/request.hpp": "",
    "device/tuning.hpp": "",
    "host/device_buffer.hpp": "device_buffer",
    "host/host_tensor.hpp": "host_tensor",
    "host/reference_batched_transpose.hpp": "reference_batched_transpose",
    "host/reference_permute.hpp": "reference_permute",
    "kernel/batched_transpose_kernel.hpp": "batched_transpose_kernel",
    "layout/transpose_policy.hpp": "transpose_policy block_tile thread_tile vector_bytes pipeline",
    "platform/emulator.hpp": "stream_t emulator::settings emulator::options emulator::thread_order",
    "platform/gpu.hpp": "gpu",
    "platform/platform.hpp": "stream_t",
    "platform/runtime.hpp": "",
    "thread/number_formats.hpp": "float16 bfloat16 float8_e4m3 float8_e5m2 float8_e4m3_fnuz float8_e5m2_fnuz",
    "thread/operations.hpp": "cast_to scale_to normalize_to axpby float16",
    "thread/packet.hpp": "",
}


class HeadersTest(unittest.TestCase):
    def test_each_header_declares_its_names(self) -> None:
        for header, names in HEADERS.items():
            source = f"#include <tilepose/{header}>\n" + "".join(f"using tilepose::{name};\n" for name in names.split())
            done = subprocess.run([os.environ["CXX"], "-std=c++17", "-DTILEPOSE_EMULATE", f"-I{INCLUDE}",
                                   "-fsyntax-only", "-x", "c++", "-"], input=source, capture_output=True, text=True)
            with self.subTest(header):
                self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main()
