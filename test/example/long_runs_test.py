"""The progress lines, under a clock that makes every run a long one."""
import fcntl
import os
import re
import subprocess
import unittest
from unittest import mock

import numpy as np

from command_line import PROGRAM, CommandLineTest, random_bits, saved

MATRIX = random_bits((700, 900), "f4")


class LongRunsTest(CommandLineTest):
    def setUp(self) -> None:
        super().setUp()
        clock = mock.patch.dict(os.environ, LD_PRELOAD=os.environ["TILEPOSE_FAST_CLOCK"])
        clock.start()
        self.addCleanup(clock.stop)
        self.write(saved(MATRIX))

    def test_each_phase_counts_up_to_100(self) -> None:
        result = self.start("-in=in.npy", "-out=out.npy", "-warmup=1", "-repeat=2")
        self.assertIn("valid:y", result.stdout)
        self.assertNotIn("progress", result.stdout)
        self.assertRegex(result.stderr, r"\A(progress: [a-z ]+ \d+%\n)+\Z")
        phases: "dict[str, list[int]]" = {}
        for phase, percent in re.findall(r"progress: (.+) (\d+)%", result.stderr):
            phases.setdefault(phase, []).append(int(percent))
        self.assertEqual(list(phases), ["reading", "preparing", "transposing", "reading again", "checking", "writing"])
        for percents in phases.values():
            self.assertEqual(percents, sorted(percents))
            self.assertLess(percents[0], 50)
            self.assertEqual(percents[-1], 100)
        self.assertGreater(len(set(phases["transposing"])), 3, "there is progress inside each of the 3 kernels")

    def test_an_input_that_changes_during_the_run_fails_the_check(self) -> None:
        reader, writer = os.pipe()
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)  # so that its progress lines hold the program up
        with subprocess.Popen([PROGRAM, "-in=in.npy", "-out=out.npy", "-repeat=20"], cwd=self.folder, text=True,
                              stdout=subprocess.PIPE, stderr=writer) as process, open(reader, "rb", 0) as lines:
            os.close(writer)
            next(line for line in lines if b"transposing" in line)
            changed = MATRIX.copy()
            changed.view("u4")[5, 800] ^= 1 << 20
            self.write(saved(changed))
            lines.read()
            report = process.communicate()[0]
        self.assertIn(f"output element {800 * 700 + 5} differs from the CPU reference\nvalid:n", report)
        self.assertEqual((process.returncode, list(self.files())), (1, ["in.npy"]))

    def test_progress_stays_out_of_the_array(self) -> None:
        for redirection in "-out=/dev/stderr 2>out.npy", "-out=/dev/stdout >out.npy 2>&1", "-out=out.npy <&- 2>&-":
            with self.subTest(redirection):
                self.assertEqual(self.shell(PROGRAM, f"-shape=700,900 -pr=fp32 -seed=1 {redirection}").returncode, 0)
                self.assertEqual(len(self.files()["out.npy"]), len(saved(MATRIX)))
                self.assertEqual(np.load(self.folder / "out.npy").shape, (900, 700))


if __name__ == "__main__":
    unittest.main()
