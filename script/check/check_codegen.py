#!/usr/bin/env python3
"""Checks the code that clang 22 generates for AMD GPUs, without one.

It builds the host calls into one binary for several architectures, takes each architecture's code back out of that
binary, and checks every kernel: 16-byte global loads and stores, no scratch, LDS within the target's size, and
transposing reads on gfx950 and nowhere else. Where nvcc is installed, sm_90 gets the checks that apply to it.
"""
import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LDS_KIB = {"gfx90a": 64, "gfx942": 64, "gfx950": 160, "gfx1100": 64, "gfx1201": 64, "sm_90": 48}
ELEMENTS = {1: "std::uint8_t", 2: "std::uint16_t", 4: "float", 8: "double"}
# The one asynchronous copy in platform/cuda.hpp moves 16 bytes.
WIDE_LOAD = re.compile(r"(global|buffer)_load_(dwordx4|b128)|ld\.global\S*(v4\.\w32|v2\.\w64)|cp\.async\.c[ag]\S*")
WIDE_STORE = re.compile(r"(global|buffer)_store_(dwordx4|b128)|st\.global\S*(v4\.\w32|v2\.\w64)")
SHARED_READ = re.compile(r"ds_(read|load).*|ld\.shared.*")
TRANSPOSING_READ = re.compile(r"ds_read_b64_tr_b(8|16)")


@dataclass
class Kernel:
    name: str
    instructions: list[str]
    registers: int
    lds_bytes: int
    scratch_bytes: int
    wave_size: int

    def count(self, mnemonic: re.Pattern[str]) -> int:
        return sum(1 for each in self.instructions if mnemonic.fullmatch(each))

    @property
    def family(self) -> str:
        return re.findall(r"(\w+)_kernel<", self.name)[0]

    @property
    def has_wide_vectors(self) -> bool:
        """The word kernel, the direct kernel and some small tiles have narrower ones."""
        return self.family in ("span", "channel", "plane") or "vector_bytes<16, 16>" in self.name

    @property
    def asks_for_transposing_reads(self) -> bool:
        return "pipeline)1" in self.name

    @property
    def short_name(self) -> str:
        name = re.sub(r"tilepose::|on_hip::|on_cuda::|detail::| ", "", self.name)
        return name.removeprefix("voiddependent_entry<").split(">(", 1)[0]


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        raise OSError(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout + result.stderr


def wave_size(target: str) -> int:
    return 64 if target.startswith("gfx9") else 32


def write_calls(sizes: list[int], folder: Path) -> Path:
    source = folder / "calls.cpp"
    source.write_text("#include <tilepose/tilepose.hpp>\n" + "".join(
        f"bool call(const {element}* in, {element}* out, int b, int r, int c) {{\n"
        "  return tilepose::batched_transpose(in, out, {b, r, c}).ok();\n}\n" for element in map(ELEMENTS.get, sizes)))
    return source


def build_for_amd(source: Path, targets: list[str]) -> Path:
    binary = source.with_suffix(".so")
    run(ROOT / "script/clang-hip.sh", ",".join(targets), "-O3", "-Xarch_host", "-O0", "-fPIC", "-shared",
        f"-I{ROOT / 'include'}", source, "-o", binary)
    return binary


def demangled(symbol: str) -> str:
    return run("llvm-cxxfilt-22", symbol).strip()


def amd_kernels(binary: Path, target: str) -> dict[str, Kernel]:
    """By symbol, from the code that the runtime would load for `target`."""
    bundle, code = binary.with_suffix(".bundle"), binary.with_suffix(f".{target}")
    run("llvm-objcopy-22", "-O", "binary", "--only-section=.hip_fatbin", binary, bundle)
    run("clang-offload-bundler-22", "--unbundle", "--type=o", f"--targets=hipv4-amdgcn-amd-amdhsa--{target}",
        f"--input={bundle}", f"--output={code}")
    notes = run("llvm-readelf-22", "--notes", code)
    if f"amdgcn-amd-amdhsa--{target}" not in notes:
        raise OSError(f"the binary's entry for {target} holds code for another architecture")

    parts = re.split(r"^[0-9a-f]+ <(\S+)>:$", run("llvm-objdump-22", "-d", code), flags=re.MULTILINE)
    bodies = dict(zip(parts[1::2], parts[2::2]))
    kernels = {}
    for entry in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        symbol = re.findall(r"\.symbol: +(\S+)\.kd", entry)[0]
        instructions = re.findall(r"^\t(\w+)", bodies[symbol].rsplit("s_endpgm", 1)[0], re.MULTILINE)
        resources = {key: int(value) for key, value in re.findall(r"\.(\w+): +(\d+)$", entry, re.MULTILINE)}
        kernels[symbol] = Kernel(demangled(symbol), instructions, resources["vgpr_count"],
                                 resources["group_segment_fixed_size"], resources["private_segment_fixed_size"],
                                 resources["wavefront_size"])
    return kernels


def nvidia_kernels(source: Path) -> list[Kernel]:
    """The instructions are PTX, where an access already has its final width."""
    ptx = source.with_suffix(".ptx")
    run("nvcc", "-x", "cu", "-std=c++17", "-arch=sm_90", "-ptx", f"-I{ROOT / 'include'}", source, "-o", ptx)
    log = run("nvcc", "-arch=sm_90", "-cubin", "-Xptxas=-v", ptx, "-o", source.with_suffix(".cubin"))
    parts = re.split(r"\.entry (\w+)", ptx.read_text())
    kernels = []
    for symbol, body in zip(parts[1::2], parts[2::2]):
        usage = log.split(f"Function properties for {symbol}")[1].split("Compiling entry")[0]
        amounts = {what: int(amount) for amount, what in re.findall(r"(\d+) (registers|bytes \w+)", usage)}
        instructions = re.findall(r"^\s*(?:@\S+ )?([a-z][\w.]*)", body, re.MULTILINE)
        kernels.append(Kernel(demangled(symbol), instructions, amounts["registers"], amounts.get("bytes smem", 0),
                              amounts["bytes stack"], wave_size("sm_90")))
    return kernels


def faults_of(kernel: Kernel, target: str) -> list[str]:
    should_transpose = target == "gfx950" and kernel.asks_for_transposing_reads
    rules = {
        "has no 16-byte global load": kernel.has_wide_vectors and kernel.count(WIDE_LOAD) == 0,
        "has no 16-byte global store": kernel.has_wide_vectors and kernel.count(WIDE_STORE) == 0,
        "has no LDS read": kernel.family != "direct" and kernel.count(SHARED_READ) == 0,
        "does not wait for the kernel before": target == "sm_90" and "griddepcontrol.wait" not in kernel.instructions,
        "has a read-only load, which may pass the wait": kernel.count(re.compile(r"ld\.global\.nc.*")) > 0,
        "uses flat accesses, which wait on both memories": kernel.count(re.compile(r"flat_.*")) > 0,
        "uses scratch": kernel.scratch_bytes > 0,
        f"needs over {LDS_KIB[target]} KiB of LDS": kernel.lds_bytes > LDS_KIB[target] * 1024,
        "has the wrong wave size": kernel.wave_size != wave_size(target),
        "lacks its transposing reads": should_transpose and kernel.count(TRANSPOSING_READ) == 0,
        "has transposing reads": not should_transpose and kernel.count(TRANSPOSING_READ) > 0,
    }
    return [f"{kernel.short_name} {fault}" for fault, broken in rules.items() if broken]


def report(kernels: list[Kernel], target: str, sizes: list[int]) -> list[str]:
    """Prints a line for each kernel, and returns the faults."""
    for kernel in kernels:
        print(f"{target:8}{len(kernel.instructions):13}{kernel.registers:11}{kernel.lds_bytes:7}"
              f"{kernel.count(WIDE_LOAD):7}{kernel.count(WIDE_STORE):8}{kernel.count(TRANSPOSING_READ):10}"
              f"  {kernel.short_name}", flush=True)
    faults = [fault for kernel in kernels for fault in faults_of(kernel, target)]
    faults += [f"no {family} kernel was found" for family in ("tile", "channel", "plane", "word", "span", "direct")
               if all(kernel.family != family for kernel in kernels)]
    mnemonics = {each for kernel in kernels for each in kernel.instructions}
    faults += [f"no kernel has ds_read_b64_tr_b{8 * size}" for size in sizes
               if target == "gfx950" and size <= 2 and f"ds_read_b64_tr_b{8 * size}" not in mnemonics]
    return [f"{target}: {fault}" for fault in faults]


def check_amd(source: Path, targets: list[str], sizes: list[int]) -> list[str]:
    binary = build_for_amd(source, targets)
    # The host registers kernels by name, so every name that it knows must exist for every architecture.
    registered = set(re.findall(r" [VDd] (\S*dependent_entry\S*)", run("llvm-nm-22", binary)))
    faults = []
    for target in targets:
        kernels = amd_kernels(binary, target)
        faults += report(list(kernels.values()), target, sizes)
        faults += [f"{target}: only one of host and device has {each}" for each in sorted(registered ^ set(kernels))]
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--targets", nargs="+", choices=LDS_KIB,
                        default=[each for each in LDS_KIB if each != "sm_90" or shutil.which("nvcc")])
    parser.add_argument("--bytes", nargs="+", type=int, choices=ELEMENTS, default=[1, 2, 4], help="element sizes")
    arguments = parser.parse_args()
    sizes = sorted(set(arguments.bytes))
    amd = [each for each in LDS_KIB if each in arguments.targets and each != "sm_90"]

    faults = []
    print("target   instructions  registers    LDS  loads  stores  tr reads  kernel (loads and stores of 16 bytes)")
    try:
        with tempfile.TemporaryDirectory() as folder:
            source = write_calls(sizes, Path(folder))
            for lanes in sorted(set(map(wave_size, amd)), reverse=True):  # HIP 5.2's headers take one at a time
                faults += check_amd(source, [each for each in amd if wave_size(each) == lanes], sizes)
            if "sm_90" in arguments.targets:
                faults += report(nvidia_kernels(source), "sm_90", sizes)
    except OSError as error:
        print(f"check_codegen.py: {error}", file=sys.stderr)
        return 2
    print("\n".join(faults) or "The generated code passes every check.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
