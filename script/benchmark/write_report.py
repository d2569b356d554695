"""Runs the tests, the benchmark beside PyTorch and the tuning, and writes one Markdown report. A step that fails is
reported with its output, and the others still run."""

import argparse
import platform
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from benchmark_runs import (BANDWIDTH_CASES, LAYER_CASES, ROOT, VIEW_CASES, add_benchmark_flag, call_benchmark, refuse,
                            refuse_to_overwrite)
from peer_results import case_table, load_results, markdown, summary_table

HERE = Path(__file__).resolve().parent
CASE_SETS = {"Large tensors": [BANDWIDTH_CASES, VIEW_CASES, "--fused"],
             "Layers": [LAYER_CASES, "--warm-and-cold"]}
QUOTED_LINES = 300
INTERRUPTED = 130
ROUTINE_LINE = re.compile(r"\s*(\[ *\d+[/%]|Start +\d+:|\d+/\d+ Test .* Passed |\[ *(RUN|OK|-+) *\]|-- |$)")


@dataclass
class Run:
    status: int
    lines: list[str]


@dataclass
class Section:
    title: str
    text: str
    status: int = 0


def run(command: list[str], shown: bool = True) -> Run:
    lines = []
    try:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              errors="replace") as process:
            for line in process.stdout or []:
                lines.append(line.rstrip())
                if shown:
                    print(lines[-1], flush=True)
    except OSError as error:
        return Run(127, [f"{command[0]}: {error.strerror}"])
    except KeyboardInterrupt:
        return Run(INTERRUPTED, [*lines, "(stopped with Ctrl-C)"])
    return Run(process.returncode, lines)


def quoted(lines: list[str]) -> str:
    """Indented, so that no line can end the block. Of a long output, the start and the end are kept."""
    half = QUOTED_LINES // 2
    if len(lines) > QUOTED_LINES:
        lines = [*lines[:half], f"({len(lines) - 2 * half} lines are left out)", *lines[-half:]]
    return "\n".join(f"    {line}".rstrip() for line in lines)


def section_of(title: str, done: Run, lines: list[str]) -> Section:
    verdict = f"**Failed**, with status {done.status}.\n\n" if done.status else ""
    return Section(title, verdict + quoted(lines), done.status)


def tests(command: str) -> Section:
    done = run(shlex.split(command))
    return section_of("Tests", done, [line for line in done.lines if not ROUTINE_LINE.match(line)])


def machine(benchmark: str) -> dict[str, str]:
    """What is missing, as after a failed build, is left out."""
    cache = Path(benchmark).parents[1] / "CMakeCache.txt"
    cached = cache.read_text("utf-8", "replace") if cache.exists() else ""
    settings = dict(re.findall(r"^(\w+):\w+=(.*)$", cached, re.MULTILINE))
    shown = dict(line.partition("=")[::2] for line in run([benchmark, "--show-tuning"], shown=False).lines)
    compiler = settings.get("CMAKE_CUDA_COMPILER") or settings.get("CMAKE_CXX_COMPILER")
    version = run([compiler, "--version"], shown=False).lines if compiler else []
    commit = run(["git", "-C", str(ROOT), "describe", "--always", "--dirty"], shown=False)
    facts = {"device": shown.get("device"), "tuning row": shown.get("target"),
             "platform": settings.get("TILEPOSE_PLATFORM"), "built for": settings.get("TILEPOSE_ARCH"),
             "compiler": "; ".join(version[:4]), "system": platform.platform(),
             "commit": commit.lines[0] if commit.status == 0 else None}
    return {name: value for name, value in facts.items() if value}


def comparison(title: str, benchmark: str, cases: list[str]) -> Section:
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder, "peers.csv")
        done = run([sys.executable, "-B", str(HERE / "compare_peers.py"), "--benchmark", benchmark,
                    "--peers", "pytorch", "--csv", str(results), *cases])
        rows = load_results(str(results)) if results.exists() else []
    notes = done.lines if done.status else [line for line in done.lines if line.startswith("Skipping")]
    section = section_of(title, done, notes)
    if rows:
        section.text += (f"\n\nShare of a copy: geometric mean / worst case.\n\n{summary_table(rows)}"
                         f"\n\n{case_table(rows)}")
    return section


def tuning(benchmark: str, cases: list[str]) -> Section:
    done = run([sys.executable, "-B", str(HERE / "tune.py"), "--benchmark", benchmark, "--passes", "1", *cases])
    return section_of("Tuning", done, done.lines)


def sections(test_command: str, benchmark: str, cases: list[str]) -> Iterator[Section]:
    facts = machine(benchmark)
    yield Section("Machine", markdown(["what", "found"], map(list, facts.items())))
    yield tests(test_command)
    if "device" not in facts or "emulator" in facts["device"] and not cases:
        yield Section("Speed", "Not measured, because the benchmark did not get a GPU. The tests' output says why.")
        return
    for title, chosen in ({"Chosen cases": cases} if cases else CASE_SETS).items():
        yield comparison(title, benchmark, chosen)
    yield tuning(benchmark, cases)


def check_cases(benchmark: str, cases: list[str]) -> None:
    """Before the long steps, and before an older report is overwritten."""
    if any(argument.startswith("--csv") for argument in cases):
        refuse("--csv: the results go into the report. compare_peers.py writes them as CSV")
    if cases and Path(benchmark).exists():
        with tempfile.TemporaryDirectory() as folder:
            call_benchmark(benchmark, [*cases, "--write-cases", str(Path(folder, "cases.csv"))], capture=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="report.sh", description=__doc__, allow_abbrev=False)
    add_benchmark_flag(parser)
    parser.add_argument("--out", default="tilepose-report.md", help="default: %(default)s")
    parser.add_argument("--test-command", default=shlex.join([str(ROOT / "script/test.sh"), "--timeout", "1800"]),
                        help="builds and tests (default: script/test.sh, with half an hour for each test)")
    options, cases = parser.parse_known_args()
    refuse_to_overwrite(cases, options.out)
    benchmark = str(Path(options.benchmark).resolve())
    check_cases(benchmark, cases)

    failed = []
    try:
        # Each section is written when it is done, so a GPU that hangs costs only the rest.
        with open(options.out, "w", encoding="utf-8", buffering=1) as report:
            report.write("# tilepose on this machine\n")
            for section in sections(options.test_command, benchmark, cases):
                text = section.text.strip("\n").replace(f"{ROOT}/", "").replace(f"{Path.home()}/", "~/")
                report.write(f"\n## {section.title}\n\n{text}\n")
                failed += [section.title] if section.status else []
                if section.status == INTERRUPTED:
                    break
    except OSError as error:
        refuse(f"{options.out}: {error.strerror}")
    print(f"\nThe report is in {options.out}." + (f" These parts failed: {', '.join(failed)}." if failed else ""))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
