""".npy files as NumPy writes them, and what becomes of the output file."""
import io
import unittest
import warnings

import numpy as np

from command_line import CommandLineTest, random_bits, saved, saved_as

IMAGES = random_bits((3, 37, 5, 13), "<f2")


class FilesTest(CommandLineTest):
    def test_layouts(self) -> None:
        self.expect_file(saved(IMAGES), IMAGES.transpose(0, 2, 3, 1))
        self.expect_file(saved(IMAGES), IMAGES.transpose(0, 3, 1, 2), "-layout_in=NHWC", "-layout_out=NCHW")
        self.expect_file(saved(IMAGES), IMAGES.transpose(0, 2, 1, 3), "-layout_in=bshd", "-layout_out=bhsd")

    def test_element_types(self) -> None:
        record = [("id", "<i2"), ("position", ">f4", (3,)), ("größe", [("tag", "S1")])]
        for dtype in "?", ">i4", "<c8", "<c16", "<M8[ns]", ">m8[25s]", "S3", "<U5", "V2", np.clongdouble, record:
            with self.subTest(dtype):
                x = random_bits((7, 3, 11), dtype)
                self.expect_file(saved(x), x.transpose(2, 0, 1), "-perm=2,0,1")

    def test_other_spellings_of_a_type(self) -> None:
        names = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
        names += "bool float16 float32 float64 complex64 complex128 int half single float double complex".split()
        codes = "f4 u1 =f4 |f4 <u1 >i1 <b1 <f >d <? <S3 U2 |U2 <V2 M8[ns] datetime64[s] timedelta64".split()
        for descr in *names, *codes, *"?bBhHiIlLqQpPefdgFDGc":
            with self.subTest(descr):
                content = saved_as(descr, random_bits((3, 5), descr))
                self.expect_file(content, np.load(io.BytesIO(content)).T)

    def test_a_matrix_is_transposed_without_flags(self) -> None:
        x = IMAGES[0, :, 0]
        self.expect_file(saved(x), x.T)
        self.expect_file(saved(np.asfortranarray(x)), x.T)
        self.expect_file(saved(x), x, "-perm=0,1")
        self.expect_file(saved(x), x, "-layout_in=HW", "-layout_out=HW")
        self.assertRegex(self.succeed("-shape=2,3"), r"shape:2x3, perm:1,0, .*\noutput: fp16 3x2\n")
        self.refuse("-layout_out", "-shape=2,3", "-layout_in=HW")
        self.refuse("-layout_out", "-shape=2,3", "-layout_out=WH")
        self.refuse("needs channels", "-shape=2,3", "-pad_c=4")

    def test_a_file_of_several_chunks(self) -> None:
        for dtype in "S5", "<c16":
            x = random_bits((3, 331, 257), dtype)
            self.expect_file(saved(x), x.transpose(2, 0, 1), "-perm=2,0,1")

    def test_fortran_order(self) -> None:
        self.expect_file(saved(np.asfortranarray(IMAGES)), IMAGES.transpose(0, 2, 3, 1))

    def test_format_versions(self) -> None:
        for version in (2, 0), (3, 0):
            stream = io.BytesIO()
            np.lib.format.write_array(stream, IMAGES, version)
            self.expect_file(stream.getvalue(), IMAGES.transpose(0, 2, 3, 1))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # NumPy warns that it needs version 3
            x = random_bits((2, 3), [("温度", "<f4")])
            self.expect_file(saved(x), x.T, "-perm=1,0")

    def test_edge_shapes(self) -> None:
        for shape in (), (5,), (3, 0, 2), (1, 1), (2, 1, 3, 1) * 5:
            with self.subTest(shape):
                x = random_bits(shape, "S3")
                self.expect_file(saved(x), x.T, "-perm=" + ",".join(map(str, reversed(range(x.ndim)))))

    def test_in_place_through_a_link(self) -> None:
        self.write(saved(IMAGES))
        (self.folder / "in.npy").chmod(0o640)
        (self.folder / "link.npy").symlink_to("in.npy")
        self.succeed("-in=in.npy", "-out=link.npy")
        expected = saved(np.ascontiguousarray(IMAGES.transpose(0, 2, 3, 1)))
        self.assertEqual(self.files(), {"in.npy": expected, "link.npy": expected})
        self.assertEqual((self.folder / "in.npy").stat().st_mode & 0o777, 0o640)

    def test_bad_files_leave_the_output_alone(self) -> None:
        archive = io.BytesIO()
        np.savez(archive, IMAGES)
        self.write(b"earlier result", "out.npy")
        self.refuse("-in=in.npy", "-in=in.npy", "-out=out.npy")
        self.refuse("-in=.", "-in=.", "-out=out.npy")
        for cause, content in [(".npz", archive.getvalue()), ("object array", saved(np.array([{}, None]))),
                               ("cut off", saved(IMAGES)[:-1]), ("cut off", b""), ("3 axes", saved(IMAGES[0]))]:
            with self.subTest(cause):
                self.write(content)
                self.refuse(cause, "-in=in.npy", "-out=out.npy")

    def test_no_data_is_lost(self) -> None:
        self.write(saved(IMAGES))
        self.refuse("-jsonfile", "-in=in.npy", "-json=1", "-jsonfile=./in.npy")
        self.refuse("-jsonfile", "-out=new", "-json=1", "-jsonfile=./new")
        self.refuse("-jsonfile=missing/r.json", "-in=in.npy", "-out=in.npy", "-json=1", "-jsonfile=missing/r.json")
        self.refuse("-out=missing/out.npy", "-in=in.npy", "-out=missing/out.npy", "-json=1")

    def test_two_arrays_in_one_file(self) -> None:
        self.expect_file(saved(IMAGES) + saved(IMAGES[0]), IMAGES.transpose(0, 2, 3, 1))
        self.refuse("more data", "-in=in.npy", "-out=in.npy")


if __name__ == "__main__":
    unittest.main()
