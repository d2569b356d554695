"""Compiles a file for AMD GPUs or for sm_90, and reads its kernels back."""
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Instruction:
    mnemonic: str
    operands: str = ""
    in_loop: bool = False


@dataclass
class Kernel:
    name: str
    instructions: list[Instruction]
    registers: int = 0
    lds_bytes: int = 0  # static
    scratch_bytes: int = 0
    wave_size: int = 64
    threads: int = 256  # the most
    argument_bytes: int = 0  # with those that the compiler adds

    def count(self, mnemonic: str) -> int:
        """Of the instructions whose mnemonic matches this regular expression."""
        return sum(1 for each in self.instructions if re.fullmatch(mnemonic, each.mnemonic))

    @property
    def family(self) -> str:
        return re.findall(r"([a-z]+)_kernel<", self.name)[0]


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if result.returncode != 0:
        raise OSError(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout + result.stderr


def name_of(symbol: str) -> str:
    """Without namespaces, parameters and the entry point's own name."""
    name = re.sub(r"tilepose::|on_hip::|on_cuda::|detail::|^void ", "", run("llvm-cxxfilt-22", symbol))
    return name.removeprefix("dependent_entry<").split(">(", 1)[0].replace(" ", "")


def build_for_amd(source: Path, targets: list[str], folder: Path) -> Path:
    binary = folder / f"{targets[0]}.so"
    run(ROOT / "script/clang-hip.sh", ",".join(targets), "-O3", "-Xarch_host", "-O0", "-fPIC", "-shared",
        f"-I{ROOT / 'include'}", source, "-o", binary)
    return binary


def registered_symbols(binary: Path) -> set[str]:
    """Of the kernels that the host side knows."""
    return set(re.findall(r" [VDd] (\S*(?:dependent_entry|conversion_kernel)\S*)", run("llvm-nm-22", binary)))


def amd_instructions(listing: str) -> list[Instruction]:
    """From one function of llvm-objdump's output."""
    lines = [(mnemonic, operands.strip(), int(address, 16)) for mnemonic, operands, address in
             re.findall(r"^\t(\w+)(.*?)// ([0-9A-F]+):", listing, re.MULTILINE) if mnemonic != "s_code_end"]
    # A branch counts words from the next instruction, in 16 bits with a sign.
    loops = [(address + 4 * (int(operands) + 1 - 0x10000), address) for mnemonic, operands, address in lines
             if re.match(r"s_c?branch", mnemonic) and int(operands) >= 0x8000]
    return [Instruction(mnemonic, operands, any(first <= address <= last for first, last in loops))
            for mnemonic, operands, address in lines]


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
    listings = dict(zip(parts[1::2], parts[2::2]))
    kernels = {}
    for entry in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        symbol = re.findall(r"\.symbol: +(\S+)\.kd", entry)[0]
        used = {key: int(value) for key, value in re.findall(r"\.(\w+): +(\d+)$", entry, re.MULTILINE)}
        kernels[symbol] = Kernel(name_of(symbol), amd_instructions(listings[symbol]), used["vgpr_count"],
                                 used["group_segment_fixed_size"], used["private_segment_fixed_size"],
                                 used["wavefront_size"], used["max_flat_workgroup_size"], used["kernarg_segment_size"])
    return kernels


def nvidia_kernels(source: Path, folder: Path) -> list[Kernel]:
    """The instructions are PTX, where an access already has its final width."""
    ptx = folder / "sm_90.ptx"
    run("nvcc", "-x", "cu", "-std=c++17", "-arch=sm_90", "-ptx", f"-I{ROOT / 'include'}", source, "-o", ptx)
    log = run("nvcc", "-arch=sm_90", "-cubin", "-Xptxas=-v", ptx, "-o", ptx.with_suffix(".cubin"))
    parts = re.split(r"\.entry (\w+)", ptx.read_text())
    kernels = []
    for symbol, body in zip(parts[1::2], parts[2::2]):
        usage = log.split(f"Function properties for {symbol}")[1].split("Compiling entry")[0]
        used = {what: int(amount) for amount, what in re.findall(r"(\d+) (registers|bytes \w+)", usage)}
        instructions = [Instruction(each) for each in re.findall(r"^\s*(?:@\S+ )?([a-z][\w.]*)", body, re.MULTILINE)]
        kernels.append(Kernel(name_of(symbol), instructions, used["registers"], used.get("bytes smem", 0),
                              used["bytes stack"], wave_size=32))
    return kernels
