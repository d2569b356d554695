"""-pr_out, -scale, -bias and -pad_c against NumPy's arithmetic. Scales are powers of two, so products are exact."""
import unittest

import numpy as np

from command_line import CommandLineTest, random_bits, saved, saved_as

FRAMES = random_bits((2, 13, 17, 3), "u1")
TO_NCHW = "-layout_in=NHWC", "-layout_out=NCHW"


class ConversionsTest(CommandLineTest):
    def test_normalises_frames(self) -> None:
        expected = (FRAMES * np.array([0.5, 0.25, 2]) + np.array([-1, 0, 3])).astype("f2").transpose(0, 3, 1, 2)
        for x in FRAMES, np.asfortranarray(FRAMES):
            self.expect_file(saved(x), expected, *TO_NCHW, "-pr_out=fp16", "-scale=0.5,0.25,2", "-bias", "-1,0,3")

    def test_one_value_serves_every_channel(self) -> None:
        x = FRAMES.astype(">f4")
        self.expect_file(saved(x[0, 0]), (x[0, 0] * -4).astype("<f4").T, "-perm=1,0", "-scale=-4")
        expected = (x * 2 + np.array([1, 2, 3])).astype("<f4").transpose(0, 3, 1, 2)
        self.expect_file(saved(x), expected, *TO_NCHW, "-scale=2", "-bias=1,2,3")

    def test_casts(self) -> None:
        values = np.random.default_rng(3).uniform(-300, 300, (37, 29))
        values[0, :3] = -0.0, 2.5, 1 + 2.0**-11 + 2.0**-40  # the last is wrong in fp16 if rounded twice
        for source, name, result in [("f8", "fp16", "f2"), ("f8", "fp32", "f4"), ("f8", "int8", "i1"),
                                     ("f4", "fp16", "f2"), ("f4", "uint8", "u1"), ("f2", "fp32", "f4"),
                                     ("f2", "int16", "i2"), (">i2", "int8", "i1"), ("i1", "uint8", "u1"),
                                     ("i1", "fp32", "f4")]:
            with self.subTest(source=source, to=name):
                x = (values / 3 if source == "i1" else values).astype(source)
                rounded = x
                if np.dtype(result).kind != "f":
                    limits = np.iinfo(np.dtype(result))
                    rounded = np.clip(np.rint(x.astype("f8")), limits.min, limits.max)
                self.expect_file(saved(x), rounded.astype(result).T, "-perm=1,0", f"-pr_out={name}")

    def test_bf16_and_fp8_are_untyped_bytes(self) -> None:
        x = np.array([[1, -2, 0.5], [448, 0, 1.75]], "f4")
        bf16 = (x.view("u4") >> 16).astype("u2").view("V2")
        fp8 = np.array([[0x38, 0xc0, 0x30], [0x7e, 0, 0x3e]], "u1").view("V1")
        self.expect_file(saved(x), bf16.T, "-perm=1,0", "-pr_out=bf16")
        self.expect_file(saved(bf16), fp8.T, "-perm=1,0", "-pr=bf16", "-pr_out=fp8")
        self.expect_file(saved(fp8), x.T, "-perm=1,0", "-pr=fp8", "-pr_out=fp32")

    def test_e5m2(self) -> None:
        codes = np.array([code for code in range(256) if code & 0x7f <= 0x7c], "u1").reshape(10, 25)  # no NaN
        values = (codes.astype("u2") << 8).view("f2")  # E5M2 is the upper half of fp16
        typed, untyped = saved_as("<f1", codes), saved(codes.view("V1"))
        self.expect_file(typed, values.T, "-pr_out=fp16")
        self.expect_file(untyped, values.T, "-pr=fp8_e5m2", "-pr_out=fp16")
        saturated = np.where(np.isinf(values), codes - 1, codes).astype("u1")
        self.expect_file(saved(values), saturated.view("V1").T, "-pr_out=fp8_e5m2")
        self.expect_file(typed, (saturated ^ 0x80).view("V1").T, "-scale=-1")
        self.assertIn("[fp8_e5m2]", self.succeed("-in=in.npy", "-out=out.npy"))
        self.assertEqual(self.files()["out.npy"], saved_as("<f1", codes.T))

    def test_converts_and_pads_a_file_of_several_chunks(self) -> None:
        x = random_bits((2, 301, 311, 3), ">i2")
        expected = np.zeros((2, 4, 301, 311), "f4")
        expected[:, :3] = (x * np.array([0.5, 2, 4])).transpose(0, 3, 1, 2)
        self.expect_file(saved(x), expected, *TO_NCHW, "-pr_out=fp32", "-scale=0.5,2,4", "-pad_c=4")

    def test_pads_any_type_with_zero_bytes(self) -> None:
        for dtype, channels, padded in ("f2", 3, 8), ("u1", 1, 8), ("f4", 11, 16), ("c16", 8, 8), ("S3", 5, 8):
            with self.subTest(dtype):
                x = random_bits((2, channels, 5, 7), dtype)
                expected = np.zeros((2, 5, 7, padded), dtype)
                expected[..., :channels] = x.transpose(0, 2, 3, 1)
                self.expect_file(saved(x), expected, "-pad_c=8")

    def test_padding_gets_no_bias(self) -> None:
        expected = np.zeros((2, 4, 13, 17), "f4")
        expected[:, :3] = FRAMES.transpose(0, 3, 1, 2).astype("f4") + 7
        self.expect_file(saved(FRAMES), expected, *TO_NCHW, "-pr_out=fp32", "-bias=7", "-pad_c=4")

    def test_random_inputs_agree_with_the_reference(self) -> None:
        for source, result in ("bf16", "fp8"), ("fp16", "fp32"), ("fp8", "fp16"), ("fp32", "bf16"):
            with self.subTest(source=source, to=result):
                text = self.succeed(f"-pr={source}", f"-pr_out={result}", "-scale=0.3", "-bias=0.1", "-C=67", "-W=131")
                self.assertIn("valid:y", text)

    def test_refusals(self) -> None:
        self.refuse("-scale has 2 values", "-C=3", "-scale=1,2")
        self.refuse("-bias=1,x", "-bias=1,x")
        self.refuse("-scale=1e99", "-scale=1e99")
        self.refuse("-pad_c=0", "-pad_c=0")
        self.refuse("-pad_c needs channels", "-shape=2,3", "-perm=1,0", "-pad_c=8")
        self.refuse("-pr_out=fp9", "-pr_out=fp9")
        self.refuse("complex128", "-pr=complex128", "-pr_out=fp16")
        self.refuse("fp64", "-pr=fp64", "-scale=2")


if __name__ == "__main__":
    unittest.main()
