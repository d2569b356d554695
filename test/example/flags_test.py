"""The flags, the printed lines and the JSON file."""
import json
import unittest

import numpy as np

from command_line import EMULATED, CommandLineTest, random_bits, saved


class FlagsTest(CommandLineTest):
    def test_defaults(self) -> None:
        text = self.succeed()
        self.assertRegex(text, r"(?m)^\[fp16\]N:2, C:64, H:1, W:64, layout_in:NCHW, \d+\.\d+$")
        self.assertRegex(text, r"\d ms, \d+\.\d+ GB/s")
        self.assertIn("valid:y", text)
        self.assertEqual("emulated" in text, EMULATED)
        self.assertEqual("share of a same-size copy" in text, not EMULATED)
        self.assertEqual(self.files(), {})

    def test_every_spelling(self) -> None:
        text = self.succeed("-N", "9", "-N=3", "--C=5", "-H", "7", "--W", "011", "-prec", "fp32", "-seed", "-1",
                            "-layout_in=nhwc", "-layout_out=NcHw", "-kname=true", "-v=f", "-warmup=1", "-repeat=2")
        self.assertIn("[fp32]N:3, C:5, H:7, W:11, layout_in:NHWC,", text)
        self.assertIn("output: fp32 3x5x7x11 NCHW", text)
        self.assertRegex(text, r"kernel: \w+, .*policy: .*grid: \d+, block: \d+")
        self.assertEqual("registers" in text, not EMULATED)
        self.assertNotIn("valid", text)

    def test_help(self) -> None:
        for flag in "-h", "--help", "-?":
            self.assertIn(" -layout_in ", self.succeed(flag))

    def test_every_type(self) -> None:
        sizes = {"fp8": 1, "fp8_e5m2": 1, "int8": 1, "fp16": 2, "bf16": 2, "fp32": 4, "fp64": 8, "complex128": 16}
        for name, size in sizes.items():
            with self.subTest(name):
                self.assertIn("valid:y", self.succeed(f"-pr={name}", "-C=67", "-H=5", "-W=13", "-out=out.npy"))
                result = np.load(self.folder / "out.npy")
                self.assertEqual((result.shape, result.itemsize), ((2, 5, 13, 67), size))

    def test_a_seed_repeats_its_input(self) -> None:
        for name, seed, perm in ("a", 5, "0,1,2"), ("b", 5, "-1,0,1"), ("c", 6, "0,1,2"):
            self.succeed("-pr=int8", "-shape=3,5,7", "-perm", perm, f"-seed={seed}", f"-out={name}")
        a, b, c = (np.load(self.folder / name) for name in "abc")
        np.testing.assert_array_equal(b, a.transpose(2, 0, 1))
        self.assertFalse(np.array_equal(a, c))

    def test_empty_tensor(self) -> None:
        self.assertIn("valid:y", self.succeed("-N=0", "-k_name=1", "-json=1"))
        self.assertEqual(json.loads(self.files()["batched_transpose.json"])["perf"][0]["gbytes"], 0)

    def test_json(self) -> None:
        self.succeed("-N=3", "-C=5", "-H=7", "-W=11", "-pr=fp32", "-json=t")
        report = json.loads(self.files()["batched_transpose.json"])
        expected = {"N": 3, "C": 5, "H": 7, "W": 11, "LayoutIn": "NCHW", "LayoutOut": "NHWC", "Precision": "fp32",
                    "verification": "pass"}
        self.assertEqual({key: report[key] for key in expected}, expected)
        (perf,) = report["perf"]
        self.assertEqual(perf["tflops"], 0)
        self.assertAlmostEqual(perf["gbytes"] * perf["time"] * 1e6, 2 * 4 * 3 * 5 * 7 * 11, places=3)

    def test_json_keeps_a_file_name_as_text(self) -> None:
        name = 'a "b"\\\né.npy'
        self.write(saved(random_bits((2, 3), "f4")), name)
        self.succeed(f"-in={name}", "-perm=1,0", "-json=1", "-jsonfile=r.json", "-v=0")
        report = json.loads(self.files()["r.json"])
        self.assertEqual((report["input"], report["verification"], report["shape_out"]), (name, "skipped", [3, 2]))

    @unittest.skipUnless(EMULATED, "only the emulator plays other GPUs")
    def test_pipelines_and_targets(self) -> None:
        for target, asked, used in ("gfx950", 1, 1), ("gfx950", 0, 0), ("gfx942", 1, 0), ("gfx1100", 1, 0):
            for name in "fp8", "bf16":
                with self.subTest(target=target, pipeline=asked, type=name):
                    text = self.succeed(f"-target={target}", f"-pipeline={asked}", f"-pr={name}", "-C=256", "-W=384",
                                        "-k_name=1")
                    for part in target, f"pipeline: {used}", "valid:y":
                        self.assertIn(part, text)
                    self.assertEqual("uses pipeline 0" in text, asked != used)

    def test_pipeline_1_falls_back_for_wide_elements(self) -> None:
        self.assertIn("uses pipeline 0", self.succeed("-pipeline=1", "-pr=fp64"))

    def test_bad_flags(self) -> None:
        for cause, *flags in [
            ("unknown flag -size", "-size=3"), ("'stray'", "stray"), ("-N: expected a value", "-N"),
            ("-out: expected a value", "-out", "-v=0"), ("-N=abc", "-N=abc"), ("-C=-1", "-C=-1"), ("-H=2.5", "-H=2.5"),
            ("-W=", "-W="), ("-N=1?2", "-N=1\n2"), ("-pr=fp17", "-pr=fp17"), ("-v=2", "-v=2"),
            ("-repeat=0", "-repeat=0"), ("-pipeline=2", "-pipeline=2"), ("-target=gfx1", "-target=gfx1"),
            ("-layout_in=NCCW", "-layout_in=NCCW"), ("-layout_out=NHWX", "-layout_out=NHWX"),
            ("-shape", "-layout_in=AB", "-layout_out=BA"), ("-N", "-N=3", "-layout_in=HWC", "-layout_out=CHW"),
            ("-shape=2,,3", "-shape=2,,3"), ("3 axes", "-shape=2,3,4"), ("-shape and -N", "-shape=2,3", "-N=2"),
            ("-perm=0,0", "-shape=2,3", "-perm=0,0"), ("-perm=0,2", "-shape=2,3", "-perm=0,2"),
            ("-perm and -layout_out", "-perm=0,1,2,3", "-layout_out=NHWC"),
            ("does not fit", "-N=100000", "-C=100000", "-H=1000"), ("does not fit", "-N=9223372036854775807"),
        ]:
            with self.subTest(flags):
                self.refuse(cause, *flags)


if __name__ == "__main__":
    unittest.main()
