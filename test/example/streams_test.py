"""Output to open descriptors, and output that cannot be written, in each program that writes files."""
import json
import os
import unittest

import numpy as np

from command_line import PROGRAM, CommandLineTest, random_bits, saved

BENCHMARK = os.environ["TILE_BENCHMARK"]
DRAW_POLICY = os.environ["TILEPOSE_DRAW_POLICY"]
MATRIX = random_bits((5, 7), "f4")
RESULT = saved(np.ascontiguousarray(MATRIX.T))
EARLIER = b"an earlier line\n"
BENCHMARK_RUN = "cases.csv --rounds 1 --repeats 1"

# A path, and a redirection that makes it the end of the file `log`.
APPENDING = [("/dev/stdout", ">>log"), ("/dev/stderr", "2>>log"), ("/dev/fd/7", "7>>log"), ("/proc/self/fd/1", ">>log"),
             ("link", "7>>log"), ("log", ">>log"), ("./log", "2>>log"), ("/dev/stdout", ">>log 2>&1")]


class StreamsTest(CommandLineTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(saved(MATRIX))
        self.write(b"shape,perm,dtype\n3x5,1-0,fp16\n", "cases.csv")
        self.write(EARLIER, "log")
        (self.folder / "link").symlink_to("/dev/fd/7")

    def appended(self, program: str, flags: str) -> "list[bytes]":
        """What the program adds to the log, for each way to name it. The path follows `flags`."""
        added = []
        for path, redirection in APPENDING:
            self.write(EARLIER, "log")
            result = self.shell(program, f"{flags}{path} {redirection}")
            self.assertEqual(result.returncode, 0, f"{path} {redirection}: {result.stderr!r}")
            log = (self.folder / "log").read_bytes()
            self.assertEqual(log[:len(EARLIER)], EARLIER, f"{path} {redirection}")
            added.append(log[len(EARLIER):])
        return added

    def expect_refusal(self, cause: str, program: str, words: str) -> None:
        before = self.files()
        result = self.shell(program, words)
        messages = [line for line in result.stderr.decode().splitlines() if line.startswith(os.path.basename(program))]
        self.assertEqual((result.returncode, len(messages)), (2, 1), f"{words}: {result.stderr!r}")
        self.assertIn(cause, messages[0])
        self.assertEqual(self.files(), before, words)

    def test_an_array_is_appended_alone(self) -> None:
        self.assertEqual(set(self.appended(PROGRAM, "-in=in.npy -out=")), {RESULT})

    def test_json_is_appended_alone(self) -> None:
        for text in self.appended(PROGRAM, "-json=1 -jsonfile="):
            self.assertEqual(json.loads(text)["verification"], "pass")

    def test_the_report_makes_way(self) -> None:
        result = self.shell(PROGRAM, "-in=in.npy -out=/dev/stdout")
        self.assertEqual(result.stdout, RESULT)
        self.assertIn(b"valid:y", result.stderr)
        result = self.shell(PROGRAM, "-in=in.npy -out=/dev/stdout -json=1 -jsonfile=/dev/stderr")
        self.assertEqual((result.stdout, json.loads(result.stderr)["shape_out"]), (RESULT, [7, 5]))
        self.assertIn(b"valid:y", self.shell(PROGRAM, "-jsonfile=/dev/stdout").stdout)  # no JSON was asked for
        self.assertNotIn(b"valid", self.shell(PROGRAM, "-out=/dev/null >/dev/null").stderr)

    def test_two_files_cannot_share_a_stream(self) -> None:
        for words in "-jsonfile=/dev/stdout", "-jsonfile=/dev/fd/7 7>&1", "-jsonfile=log >>log":
            self.expect_refusal("-jsonfile", PROGRAM, f"-out=/dev/stdout -json=1 {words}")

    def test_a_descriptor_must_be_open_for_writing(self) -> None:
        self.expect_refusal("-out=/dev/fd/3", PROGRAM, "-in=in.npy -out=/dev/fd/3 3>&-")
        self.expect_refusal("-out=/dev/stdin", PROGRAM, "-out=/dev/stdin <log")

    def test_the_benchmark_appends(self) -> None:
        for table in self.appended(BENCHMARK, f"{BENCHMARK_RUN} --csv "):
            self.assertRegex(table, rb"\Afamily,.*\n.*,3x5,.*,ok,.*\n\Z")
        for table in self.appended(BENCHMARK, "cases.csv --write-cases "):
            self.assertRegex(table, rb"\Afamily,.*\n.*,3x5,.*\n\Z")
        self.assertIn(b"1 cases", self.shell(BENCHMARK, f"{BENCHMARK_RUN} --csv /dev/stdout").stderr)

    def test_a_picture_is_appended(self) -> None:
        self.shell(DRAW_POLICY, "square square.svg")
        self.assertEqual(set(self.appended(DRAW_POLICY, "square ")), {self.files()["square.svg"]})

    def test_stdout_that_cannot_be_written_replaces_no_file(self) -> None:
        for program, words in [(PROGRAM, ""), (PROGRAM, "-h"), (BENCHMARK, "--help"), (BENCHMARK, "--show-tuning"),
                               (PROGRAM, "-in=in.npy -out=in.npy -json=1 -jsonfile=log"),
                               (BENCHMARK, f"{BENCHMARK_RUN} --csv log")]:
            for redirection in ">/dev/full", ">&-":
                self.expect_refusal("standard output", program, f"{words} {redirection}")

    def test_a_file_that_cannot_be_written(self) -> None:
        for program, flags in [(PROGRAM, "-out="), (PROGRAM, "-out=log -json=1 -jsonfile="), (DRAW_POLICY, "square "),
                               (BENCHMARK, f"{BENCHMARK_RUN} --csv "), (BENCHMARK, "cases.csv --write-cases ")]:
            self.expect_refusal("/dev/full", program, f"{flags}/dev/full")
            self.expect_refusal("/dev/stdout", program, f"{flags}/dev/stdout >/dev/full")


if __name__ == "__main__":
    unittest.main()
