"""Every program, script, flag and CMake option that 0.1's docs gave to users."""
import csv
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = Path(os.environ["TILEPOSE_BUILD"])
EMULATED = os.environ["TILEPOSE_PLATFORM"] == "emulator"
CASES = HERE / "cases.csv"
ONCE = "--rounds 1 --repeats 1"


class CommandsTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_command(self, *command: object, status: int = 0) -> str:
        done = subprocess.run([str(word) for word in command], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, f"{command}: {done.stdout}{done.stderr}")
        return done.stdout

    def example(self, flags: str, status: int = 0) -> str:
        return self.run_command(BUILD / "bin/tile_example_transpose", *flags.split(), status=status)

    def benchmark(self, flags: str, *lists: Path) -> str:
        return self.run_command(BUILD / "bin/tile_benchmark", *lists, *flags.split())

    def rows(self, name: str) -> "list[dict[str, str]]":
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def test_the_example_takes_its_flags(self) -> None:
        text = self.example("-N=2 -C 3 --H=5 -W=7 -pr=fp16 -layout_in=NCHW -layout_out=NHWC -v=t -seed=3 -k_name=1 "
                            "-warmup=1 -repeat=2 -pipeline=0 -json=1 -jsonfile=report.json")
        for line in "device: ", "kernel: ", "[fp16]N:2, C:3, H:5, W:7, layout_in:NCHW, ", " GB/s", "valid:y":
            self.assertIn(line, text)
        self.assertIn("output: fp16 2x5x7x3 NHWC", text)
        report = json.loads((self.folder / "report.json").read_text())
        self.assertLessEqual(set("name N C H W LayoutIn LayoutOut Precision verification perf PrecisionOut shape perm "
                                 "shape_out device emulated seed kernel policy pipeline".split()), set(report))
        self.assertLessEqual({"time", "tflops", "gbytes"}, set(report["perf"][0]))

        for name in "fp8 int8 uint8 fp16 bf16 int16 uint16 fp32 fp64 complex128".split():
            self.assertIn(f"[{name}]shape:2x3, perm:1,0", self.example(f"-prec={name} -shape=2,3 -perm=1,0 -kname=0"))
        for flag in "-h", "--help", "-?":
            self.assertIn("-layout_in", self.example(flag))
        self.example("-N=-1", status=2)
        for target in "sm_90 gfx90a gfx942 gfx950 gfx1100 gfx1201".split() if EMULATED else []:
            self.assertIn(target, self.example(f"-target={target} -pipeline=1"))

    def test_the_example_converts_files(self) -> None:
        frames = np.arange(30, dtype="u1").reshape(1, 2, 5, 3)
        np.save(self.folder / "in.npy", frames)
        self.example("-in=in.npy -out=out.npy -layout_in=NHWC -layout_out=NCHW -pr_out=fp16 -scale=1,2,4 -bias=1 "
                     "-pad_c=4")
        expected = np.zeros((1, 4, 2, 5), "f2")
        expected[:, :3] = (frames * np.array([1, 2, 4]) + 1).transpose(0, 3, 1, 2)
        self.assertEqual(np.load(self.folder / "out.npy").tobytes(), expected.tobytes())

        # 0.1 saved fp8 as untyped bytes.
        np.save(self.folder / "in.npy", np.array([[0x38, 0x40]], "u1").view("V1"))
        self.example("-in=in.npy -out=out.npy -perm=1,0 -pr=fp8 -pr_out=fp32")
        self.assertEqual(np.load(self.folder / "out.npy").tolist(), [[1], [2]])

    def test_the_benchmark_runs_a_stored_list(self) -> None:
        self.benchmark(f"--textbook --batched --tuning pipeline=0 --quiet --csv results.csv {ONCE}", CASES)
        rows = [row for row in self.rows("results.csv") if row["variant"] == "tilepose"]
        self.assertEqual(len(rows), 16)
        self.assertEqual({row["result"] for row in rows if "TILEPOSE_BENCHMARK_FUSED" not in row["note"]}, {"ok"})
        self.assertLessEqual(set("family name shape perm dtype offset padding op timing variant result ms reference_ms "
                                 "GBps share kernel unit_bytes policy grid block shared_bytes registers spill_bytes "
                                 "device note".split()), set(rows[0]))
        self.assertIn("target=", self.benchmark("--show-tuning"))

    def test_the_benchmark_chooses_cases(self) -> None:
        self.benchmark("--sweep --every 100 --random 2 --seed 3 --padded --small --fused --megabytes 1 --scale 2 "
                       "--write-cases all.csv", ROOT / "example/benchmark/bandwidth.csv")
        self.assertLessEqual({"aligned", "random", "fused"}, {row["family"] for row in self.rows("all.csv")})
        self.benchmark("--family plain,fused --name s --from 2 --write-cases some.csv", CASES)
        self.assertEqual(self.rows("some.csv")[0]["name"], "unsigned")

    def test_the_other_programs_and_the_scripts_are_there(self) -> None:
        self.run_command(BUILD / "bin/tilepose_draw_policy", "square", "square.svg")
        self.assertIn("<svg", (self.folder / "square.svg").read_text())
        programs = "host_call five_line_kernel time_five_line_kernel transposed_product normalize_frames".split()
        paths = [BUILD / f"bin/example_{name}" for name in programs]
        paths += [ROOT / "script" / name for name in ("run.sh", "test.sh", "cmake-ck-dev.sh", "clang-hip.sh")]
        paths += [BUILD / "bin/tilepose_count_conflicts"] if EMULATED else []
        self.assertEqual([path for path in paths if not path.is_file()], [])
        scripts = {"tune.py": "--fields", "compare_peers.py": "--peers --csv", "plot_results.py": "--svg"}
        for script, flags in scripts.items():
            text = self.run_command(sys.executable, "-B", ROOT / "script" / script, "--help")
            self.assertEqual([flag for flag in flags.split() if flag not in text], [])

    def test_the_cmake_options_are_there(self) -> None:
        cache = (BUILD / "CMakeCache.txt").read_text()
        for option in "BUILD_EXAMPLES BUILD_TESTS INSTALL PLATFORM ARCH WERROR SANITIZE BENCHMARK_FUSED".split():
            self.assertRegex(cache, f"\nTILEPOSE_{option}:(BOOL|STRING)=")


if __name__ == "__main__":
    unittest.main()
