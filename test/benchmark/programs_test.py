"""Runs tile_benchmark (named by $TILE_BENCHMARK) and the scripts around it, on small cases."""

import csv
import importlib.util
import itertools
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

HERE = Path(__file__).resolve().parent
SCRIPTS = HERE.parents[1] / "script/benchmark"
sys.path.insert(0, str(SCRIPTS))

from peer_case import case_of, merge_axes  # noqa: E402
from peer_results import COLUMNS  # noqa: E402
from tune import choose, score  # noqa: E402

CASES = str(HERE / "cases.csv")
ONCE = ["--rounds", "1", "--repeats", "1"]


class WithFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.csv = str(self.folder / "results.csv")

    def run_command(self, command: list[str], status: int) -> str:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def benchmark(self, *arguments: str, status: int = 0) -> str:
        return self.run_command([os.environ["TILE_BENCHMARK"], *arguments], status)

    def script(self, name: str, *arguments: str, status: int = 0) -> str:
        return self.run_command([sys.executable, "-B", str(SCRIPTS / name), *arguments], status)

    def rows(self) -> list[dict[str, str]]:
        with open(self.csv, newline="") as file:
            return list(csv.DictReader(file))


class Benchmark(WithFolder):
    def test_every_kind_of_case_is_right_under_every_variant(self) -> None:
        self.benchmark(CASES, "--textbook", "--batched", "--raw", "--csv", self.csv, *ONCE)
        rows = {(row["name"], row["variant"]): row for row in self.rows()}
        self.assertEqual(len(rows), 25 * 4)
        for (name, variant), row in rows.items():
            if variant == "tilepose" and "TILEPOSE_BENCHMARK_FUSED" not in row["note"]:
                self.assertEqual(row["result"], "ok", name)
                self.assertTrue(row["kernel"], name)
        self.assertEqual(rows["ragged", "textbook"]["result"], "ok")
        self.assertEqual(rows["ragged", "batched_transpose"]["result"], "ok")
        self.assertEqual(rows["rank_6", "raw_view"]["result"], "ok")
        self.assertEqual(rows["rank_6", "textbook"]["result"], "skipped")
        self.assertEqual(rows["quarter_turn", "textbook"]["result"], "skipped")
        self.assertEqual(rows["upside_down", "raw_view"]["result"], "ok")

    def test_generated_sets_are_right(self) -> None:
        self.benchmark("--sweep", "--every", "138", "--random", "8", "--padded", "--megabytes", "0.01",
                       "--random-views", "60", "--random-in-place", "9", "--csv", self.csv, *ONCE)
        self.assertEqual([row["result"] for row in self.rows()], ["ok"] * (24 + 8 + 12 + 60 + 9))

    def test_layers_run_warm_and_cold(self) -> None:
        layers = str(SCRIPTS.parents[1] / "example/benchmark/layers.csv")
        self.benchmark(layers, "--warm-and-cold", "--name", "small_odd", "--csv", self.csv, *ONCE)
        self.assertEqual([(row["family"], row["timing"], row["result"]) for row in self.rows()],
                         [("layers_warm", "graph", "ok"), ("layers_cold", "cold", "ok")])

    def test_a_tuning_reaches_the_planner(self) -> None:
        self.benchmark(CASES, "--name", "ragged", "--tuning", "small_bytes=0,word_bytes=0",
                       "--tuning", "small_bytes=1000000,word_bytes=0",
                       "--csv", self.csv, *ONCE)
        self.assertEqual([row["kernel"] for row in self.rows()[1:]], ["span", "direct"])

    def test_a_case_too_large_is_skipped_and_the_rest_run(self) -> None:
        cases = self.folder / "cases.csv"
        cases.write_text("shape,perm,dtype\n9000000x9000000,1-0,fp64\n3x5,1-0,fp16\n")
        self.assertIn("does not fit", self.benchmark(str(cases), "--csv", self.csv, *ONCE))
        self.assertEqual([row["result"] for row in self.rows()], ["skipped", "ok"])

    def test_bad_input_is_named_and_overwrites_nothing(self) -> None:
        self.benchmark(CASES, "--write-cases", self.csv)
        before = Path(self.csv).read_text()
        refused: list[tuple[list[str], str]] = [
            (["missing.csv"], "missing.csv"), ([CASES, "--family", "pln"], "pln"), ([self.csv], "another file"),
            ([CASES, "--tuning", "tile=1"], "'tile'"), ([CASES, "--tuning", "small_bytes=big"], "big"),
            ([CASES, "--rounds", "0"], "--rounds"), ([], "no cases"), ([CASES, "--seed", "2"], "--random")]
        refused += [([CASES, "--tuning", change], change.replace("=", " is ")) for change in (
            "span_thread_bytes=0", "span_seam_bytes=24", "span_seam_bytes=256", "span_lanes=0", "span_threads=100",
            "span_threads=1024", "small_bytes=-1", "pipeline=2")]
        for arguments, cause in refused:
            self.assertIn(cause, self.benchmark(*arguments, "--csv", self.csv, status=2))
            self.assertEqual(Path(self.csv).read_text(), before)


class Scripts(WithFolder):
    def test_merged_axes_move_the_same_elements(self) -> None:
        shape = [2, 1, 3, 5, 4]
        x = np.arange(120).reshape(shape)
        for perm, keep in itertools.product(itertools.permutations(range(5)), [None, 1, 4]):
            merged_shape, merged_perm = merge_axes(shape, list(perm), keep)
            np.testing.assert_array_equal(x.reshape(merged_shape).transpose(merged_perm).ravel(),
                                          x.transpose(perm).ravel())
        self.assertEqual(merge_axes([8, 3, 5, 7], [0, 2, 3, 1]), ([8, 3, 35], [0, 2, 1]))
        self.assertEqual(merge_axes([8, 3, 5, 7], [0, 2, 3, 1], keep=3), ([8, 3, 5, 7], [0, 2, 3, 1]))

    def test_a_view_reaches_the_peers_as_it_is(self) -> None:
        self.benchmark(CASES, "--name", "upside_down", "--csv", self.csv, *ONCE)
        case = case_of(self.rows()[0])
        self.assertEqual((case.shape, case.strides, case.span), ((5, 7, 3), (-42, 6, 0), 4 * 42 + 6 * 6 + 1))

    def test_a_peer_is_either_run_or_said_to_be_skipped(self) -> None:
        said = self.script("compare_peers.py", "--benchmark", os.environ["TILE_BENCHMARK"], "--csv", self.csv,
                           "--peers", "pytorch", CASES, "--name", "aligned", *ONCE)
        peers = ["tilepose"] if "Skipping pytorch" in said else ["tilepose", "pytorch"]
        self.assertEqual([(row["peer"], row["result"]) for row in self.rows()], [(peer, "ok") for peer in peers])

    def test_tuning_takes_only_a_right_and_clear_gain(self) -> None:
        timed = [{"result": "ok", "timing": "stream", "share": share} for share in ("1", "0.25")]
        self.assertAlmostEqual(score(timed), 0.5)
        self.assertEqual(score([*timed, {"result": "wrong"}]), 0)
        self.assertEqual(choose([32, 16, 64], [0.9, 0, 0.95]), 64)
        self.assertEqual(choose([32, 16, 64], [0.9, 0.9001, 0.5]), 32)

    def test_tune_prints_a_row_of_every_field(self) -> None:
        said = self.script("tune.py", "--benchmark", os.environ["TILE_BENCHMARK"], "--fields", "span_seam_bytes",
                           "--passes", "1", CASES, "--name", "ragged", *ONCE)
        fields = [line.split("=")[0] for line in self.benchmark("--show-tuning").splitlines()[2:]]
        rows = "".join(rf"    row\.{field} = \d+;\n" for field in fields)
        self.assertRegex(said, r"if \(target == gpu::\w+\) \{  // measured on .+\n" + rows + "  }")

    def report(self, test_script: str, *arguments: str, status: int) -> str:
        out = self.folder / "report.md"
        # A job that a shell has put in the background inherits an ignored Ctrl-C.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        self.script("write_report.py", "--benchmark", os.environ["TILE_BENCHMARK"], "--out", str(out),
                    "--test-command", shlex.join(["sh", "-c", test_script]), *arguments, status=status)
        return out.read_text()

    def test_the_report_goes_on_after_failed_tests_and_quotes_them(self) -> None:
        failing = f"echo '1/2 Test #1: a ... Passed 1 sec'; echo '# {HERE}/b.cpp:7: Failure'; exit 8"
        report = self.report(failing, CASES, "--name", "ragged", *ONCE, status=1)
        self.assertEqual(re.findall("^#+ (.*)", report, re.MULTILINE)[1:],
                         ["Machine", "Tests", "Chosen cases", "Tuning"])
        self.assertIn("**Failed**, with status 8.\n\n    # test/benchmark/b.cpp:7: Failure\n", report)
        self.assertEqual(report.count("Failed"), 1)
        self.assertRegex(report, r"\| device \| .+ \|")
        self.assertRegex(report, r"\| ragged \| .* \| \**\d+\.\d\d")
        self.assertRegex(report, r"row\.span_threads = \d+;")

    def test_bad_arguments_leave_the_last_report_as_it_is(self) -> None:
        (self.folder / "report.md").write_text("earlier")
        for arguments in ["missing.csv"], ["--output", "x"], [CASES, "--csv", "x"], [str(self.folder / "report.md")]:
            self.assertEqual(self.report("true", *arguments, status=2), "earlier")

    def test_ctrl_c_keeps_what_the_report_has_so_far(self) -> None:
        report = self.report("echo hanging; sleep 1; kill -INT $PPID", CASES, status=1)
        self.assertRegex(report, r"(?s)\| device \|.*\n    hanging\n    \(stopped with Ctrl-C\)\n$")

    def write_results(self, device: str = "card", ours: str = "0.25") -> None:
        with open(self.csv, "w", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS[:-1])  # as 0.1 wrote them, without strides
            writer.writeheader()
            for name, peer, result, share in [("a|b", "tilepose", "ok", "1"), ("c", "tilepose", "ok", ours),
                                              ("a|b", "xla", "wrong", ""), ("c", "xla", "ok", "0.4")]:
                writer.writerow({"family": "<odd>", "name": name, "shape": "2x3", "perm": "1-0", "dtype": "fp16",
                                 "device": device, "peer": peer, "result": result, "share": share})

    def test_tables_show_losses_and_gaps(self) -> None:
        self.write_results()
        tables = self.script("plot_results.py", self.csv)
        self.assertIn("| <odd> | 0.50 / 0.25 | 0.40 / 0.40 (1 of 2) | 0.40 / 0.40 (1 of 2) |", tables)
        self.assertIn("| a\\|b | 2×3 | 1-0 | fp16 | **1.00** | wrong |", tables)
        self.assertIn("| c | 2×3 | 1-0 | fp16 | 0.25 | **0.40** |", tables)
        self.assertIn("| <odd> | c | 0.250 | 0.400 | XLA |", tables)
        self.assertIn("has no column", self.script("plot_results.py", CASES, status=2))

    def test_a_later_file_replaces_the_figures_of_the_same_card_only(self) -> None:
        self.write_results()
        earlier = str(Path(self.csv).rename(self.folder / "earlier.csv"))
        self.write_results(ours="0.39")
        tables = self.script("plot_results.py", earlier, self.csv)
        self.assertIn("| <odd> | 0.62 / 0.39 |", tables)
        self.assertIn("more than 1 point\n\nNone.", tables)
        self.write_results(device="other", ours="0.39")
        tables = self.script("plot_results.py", earlier, self.csv)
        self.assertIn("| <odd>, card | 0.50 / 0.25 |", tables)
        self.assertIn("| <odd>, other | 0.62 / 0.39 |", tables)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "Matplotlib is not installed")
    def test_the_chart_has_the_figures(self) -> None:
        self.write_results()
        chart = self.folder / "chart.svg"
        self.script("plot_results.py", self.csv, "--svg", str(chart))
        texts = set(ElementTree.parse(chart).getroot().itertext())
        self.assertLessEqual({"<odd>", "Share of a copy's speed on card", "0.50", "0.40 (1 of 2)"}, texts)


if __name__ == "__main__":
    unittest.main()
