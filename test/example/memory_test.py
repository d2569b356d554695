"""How much memory the program takes, and how it ends without enough."""
import os
import resource
import subprocess
import unittest

import numpy as np

from command_line import EMULATED, PROGRAM, CommandLineTest

MIB = 1 << 20


class MemoryTest(CommandLineTest):
    def write_zeros(self, mebibytes: int) -> None:
        """It takes no memory here, which would count in a child's peak."""
        np.lib.format.open_memmap(self.folder / "in.npy", "w+", "f8", (mebibytes * 128, 1024))

    def peak(self, *flags: str) -> int:
        with subprocess.Popen([PROGRAM, *flags], cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        self.assertEqual(status, 0)
        return usage.ru_maxrss * 1024

    def within(self, limit: int, *flags: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([PROGRAM, *flags], cwd=self.folder, capture_output=True, text=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))

    def test_the_peak_is_the_input_and_the_output(self) -> None:
        self.write_zeros(64)
        of_any_run = self.peak("-shape=256,256")
        for mebibytes, flag in (128, "-v=0"), (128, "-v=1"), (96, "-pr_out=fp32"), (96, "-in_place=1 -v=0"):
            with self.subTest(flag):
                self.assertLess(self.peak("-in=in.npy", "-out=out.npy", *flag.split()),
                                of_any_run + (mebibytes + 8) * MIB)

    @unittest.skipUnless(EMULATED, "a GPU's runtime does not start in a small address space")
    def test_every_lack_of_memory_ends_alike(self) -> None:
        self.write_zeros(3)
        self.write(b"earlier result", "out.npy")
        before = self.files()
        flags = "-in=in.npy", "-out=out.npy", "-json=1"
        endings = set()

        def fits(limit: int) -> bool:
            result = self.within(limit, *flags)
            if result.returncode == 0:
                self.write(before["out.npy"], "out.npy")
                (self.folder / "batched_transpose.json").unlink()
            else:
                lines = [line for line in result.stderr.splitlines() if not line.startswith("progress: ")]
                endings.add((result.returncode, *lines))
            self.assertTrue(self.files() == before, limit)
            return result.returncode == 0

        # Small steps pass the buffers and the first stacks. Halving then finds the run's last allocations.
        least = next(limit for limit in range(MIB, 256 * MIB, MIB // 2) if self.within(limit, "-h").returncode == 0)
        for limit in range(least, least + 12 * MIB, MIB // 4):
            self.assertFalse(fits(limit))
        low, high = least, 1024 * MIB
        self.assertTrue(fits(high))
        while high - low > 4096:
            middle = (low + high) // 2
            low, high = (low, middle) if fits(middle) else (middle, high)
        self.assertEqual(endings, {(2, "tile_example_transpose: the tensor does not fit in memory: expected smaller "
                                       "-N, -C, -H, -W, -shape or -in")})


if __name__ == "__main__":
    unittest.main()
