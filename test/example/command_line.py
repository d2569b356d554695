"""What the end-to-end tests of tile_example_transpose share. ctest sets the environment variables."""
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Sequence

import numpy as np

PROGRAM = os.environ["TILEPOSE_EXAMPLE"]
EMULATED = os.environ["TILEPOSE_PLATFORM"] == "emulator"


def saved(array: np.ndarray) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def saved_as(descr: str, array: np.ndarray) -> bytes:
    """A file from a writer that spells the type in its own way."""
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": descr, "fortran_order": False, "shape": array.shape})
    return stream.getvalue() + array.tobytes()


def random_bits(shape: Sequence[int], dtype: Any) -> np.ndarray:
    dtype = np.dtype(dtype)
    data = np.random.default_rng(7).bytes(int(np.prod(shape)) * dtype.itemsize)
    return np.frombuffer(data, dtype).reshape(shape)


class CommandLineTest(unittest.TestCase):
    """Runs the program in an empty folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def start(self, *flags: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([PROGRAM, *flags], cwd=self.folder, capture_output=True, text=True, errors="replace")

    def shell(self, program: str, words: str) -> "subprocess.CompletedProcess[bytes]":
        """For `words` with redirections."""
        return subprocess.run(["sh", "-c", f'"$0" {words}', program], cwd=self.folder, capture_output=True)

    def succeed(self, *flags: str) -> str:
        result = self.start(*flags)
        self.assertEqual(result.returncode, 0, f"{flags}: {result.stdout}{result.stderr}")
        return result.stdout

    def refuse(self, cause: str, *flags: str) -> None:
        """Bad input exits with 2, prints one line that holds `cause`, and changes no file."""
        before = self.files()
        result = self.start(*flags)
        self.assertEqual(result.returncode, 2, f"{flags}: {result.stdout}{result.stderr}")
        self.assertIn(cause, result.stderr)
        self.assertEqual(result.stderr.count("\n"), 1, result.stderr)
        self.assertEqual(self.files(), before)

    def files(self) -> "dict[str, bytes]":
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def write(self, content: bytes, name: str = "in.npy") -> None:
        (self.folder / name).write_bytes(content)

    def expect_file(self, content: bytes, expected: np.ndarray, *flags: str) -> None:
        """The program turns a file of `content` into the very bytes that NumPy saves for `expected`."""
        self.write(content)
        self.assertIn("valid:y", self.succeed("-in=in.npy", "-out=out.npy", *flags))
        self.assertEqual(self.files()["out.npy"], saved(np.ascontiguousarray(expected)))
