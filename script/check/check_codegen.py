#!/usr/bin/env python3
"""Checks the code that clang 22 generates for AMD GPUs, without one.

It builds codegen_calls.cpp into one binary for several architectures, takes each architecture's code back out of that
binary, and holds every kernel to codegen_rules.py. Where nvcc is installed, sm_90 gets the rules that apply to it.
"""
import argparse
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from codegen_rules import FAMILIES, LDS_KIB, faults_of, wave_size
from machine_code import Kernel, amd_kernels, build_for_amd, nvidia_kernels, registered_symbols

CALLS = Path(__file__).resolve().with_name("codegen_calls.cpp")


def kernels_of(targets: list[str], folder: Path) -> dict[str, list[Kernel]]:
    """By target. These are sm_90 alone, or AMD targets of one wave size."""
    if targets == ["sm_90"]:
        return {"sm_90": nvidia_kernels(CALLS, folder)}
    binary = build_for_amd(CALLS, targets, folder)
    registered = registered_symbols(binary)
    found = {}
    for target in targets:
        kernels = amd_kernels(binary, target)
        # The host registers kernels by name, so every name that it knows must exist for every architecture.
        if unmatched := registered ^ set(kernels):
            raise OSError(f"{target}: only one of host and device has {', '.join(sorted(unmatched))}")
        found[target] = list(kernels.values())
    return found


def report(kernels: list[Kernel], target: str) -> list[str]:
    """Prints a line for each kernel, and returns the faults."""
    for kernel in kernels:
        print(f"{target:8}{len(kernel.instructions):13}{kernel.registers:11}{kernel.lds_bytes:7}  {kernel.name}")
    faults = [f"{kernel.name} {fault}" for kernel in kernels for fault in faults_of(kernel, target)]
    faults += [f"no {family} kernel was found" for family in FAMILIES
               if all(kernel.family != family for kernel in kernels)]
    faults += [f"no kernel has {read}" for read in ("ds_read_b64_tr_b8", "ds_read_b64_tr_b16")
               if target == "gfx950" and not any(kernel.count(read) for kernel in kernels)]
    return [f"{target}: {fault}" for fault in faults]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--targets", nargs="+", choices=LDS_KIB,
                        default=[each for each in LDS_KIB if each != "sm_90" or shutil.which("nvcc")])
    builds: dict[tuple[bool, int], list[str]] = {}
    for target in dict.fromkeys(parser.parse_args().targets):  # HIP 5.2's headers take one wave size at a time
        builds.setdefault((target == "sm_90", wave_size(target)), []).append(target)

    faults = []
    print("target   instructions  registers    LDS  kernel")
    try:
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
            for found in pool.map(lambda targets: kernels_of(targets, Path(folder)), builds.values()):
                faults += [fault for target, kernels in found.items() for fault in report(kernels, target)]
    except OSError as error:
        print(f"check_codegen.py: {error}", file=sys.stderr)
        return 2
    print("\n".join(faults) or "The generated code passes every check.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
