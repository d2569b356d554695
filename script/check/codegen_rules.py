"""What each kernel's machine code must have, and must not."""
import re

from machine_code import Instruction, Kernel

LDS_KIB = {"gfx90a": 64, "gfx942": 64, "gfx950": 160, "gfx1100": 64, "gfx1201": 64, "sm_90": 48}
FAMILIES = ["tile", "channel", "plane", "word", "byte", "span", "direct", "grouped", "nibble", "gather", "quantize",
            "square", "whole", "relay", "piece", "conversion"]
WITHOUT_LDS = ["direct", "gather", "relay", "piece", "conversion"]
ARGUMENT_BYTES = 4096
LEAST_WAVES = 16

# The one asynchronous copy in platform/cuda.hpp moves 16 bytes.
WIDE_LOAD = r"global_load_(dwordx4|b128)|ld\.global\S*(v4\.\w32|v2\.\w64)|cp\.async\.c[ag]\S*"
WIDE_STORE = r"global_store_(dwordx4|b128)|st\.global\S*(v4\.\w32|v2\.\w64)"
NARROW_LOAD = r"global_load_(ubyte|ushort|short|u8|u16|d16)"
SHARED_READ = r"ds_(read|load).*|ld\.shared.*"
TRANSPOSING_READ = r"ds_read_b64_tr_b(8|16)"

# By target and detail::number_format: the instruction that rounds a float to that format, and the one that widens it.
# Other formats have none: fp8's instructions have one name, but read the bits as their target does.
FP8 = ("v_cvt_pk_fp8_f32.*", "v_cvt_f32_fp8.*")
BF8 = ("v_cvt_pk_bf8_f32.*", "v_cvt_f32_bf8.*")
CONVERSIONS = {("gfx942", 4): FP8, ("gfx942", 5): BF8, ("gfx950", 2): FP8, ("gfx950", 3): BF8,
               ("gfx950", 1): ("v_cvt_pk_bf16_f32", "")}


def wave_size(target: str) -> int:
    return 64 if target.startswith("gfx9") else 32


def moves_bits(kernel: Kernel) -> bool:
    return kernel.family in ("tile", "grouped") or "keep_bits,false" in kernel.name


def asks_for_transposing_reads(kernel: Kernel) -> bool:
    return "pipeline)1" in kernel.name


def has_wide_vectors(kernel: Kernel) -> bool:
    """The word kernel, the direct kernel, some small tiles and the narrow side of a conversion have narrower ones."""
    return (kernel.family in ("byte", "span", "grouped") or "vector_bytes<16,16>" in kernel.name
            or kernel.family in ("channel", "plane") and moves_bits(kernel))


def is_non_temporal(access: Instruction) -> bool:
    return bool(re.search(r"\b(nt|slc)\b|_NT", access.operands))


def may_be_the_operations(load: Instruction, kernel: Kernel) -> bool:
    """normalize_to loads its constants as words. axpby loads the old output, which looks the same as the input."""
    return "axpby" in kernel.name or "normalize_to" in kernel.name and load.mnemonic.endswith(("dword", "b32"))


def loads_after_a_wait(kernel: Kernel, non_temporal: bool) -> int:
    """Among one of the two kinds, of which a launch uses one: the loads that follow a wait for earlier loads of their
    tile. A barrier or a store ends a tile. The rolled loops that fetch the bytes at a tensor's ends do not count."""
    loading = waited = False
    late = 0
    for each in kernel.instructions:
        if re.match(r"s_barrier|s_endpgm|global_store", each.mnemonic):
            loading = waited = False
        elif "loadcnt" in each.mnemonic or "vmcnt" in each.operands:
            waited = loading
        elif each.mnemonic.startswith("global_load") and is_non_temporal(each) == non_temporal:
            if each.in_loop and re.match(NARROW_LOAD, each.mnemonic) or may_be_the_operations(each, kernel):
                continue
            late += waited
            loading = True
    return late


def waves_on_gfx942(kernel: Kernel) -> int:
    """As far as registers and static LDS decide. A compute unit has four SIMDs with 512 registers a lane."""
    block_waves = -(-kernel.threads // 64)
    waves = 4 * min(8, 512 // (-(-max(kernel.registers, 1) // 8) * 8))
    blocks_in_lds = (LDS_KIB["gfx942"] << 10) // (-(-max(kernel.lds_bytes, 1) // 512) * 512)
    return min(waves // block_waves, blocks_in_lds) * block_waves


def streams(kernel: Kernel, access: str) -> set[bool]:
    """Whether the kernel has global accesses of this kind that are non-temporal, and ones that are not."""
    return {is_non_temporal(each) for each in kernel.instructions if each.mnemonic.startswith(f"global_{access}")}


def formats_of(kernel: Kernel) -> tuple[int, int]:
    """The number formats that it widens and rounds to, or -1. NVFP4 does both with its E4M3 scales."""
    if "recipe::nvfp4" in kernel.name:
        return 2, 2
    number = r"(?:small_float<\(number_format\)(\d)[^>]*>|[^,<]+)"
    sides = re.search(rf"(?:element_hook|conversion_kernel|quantize_kernel)<{number},(?:recipe::\w+<)?{number}[,>]",
                      kernel.name)
    return (int(sides[1] or -1), int(sides[2] or -1)) if sides else (-1, -1)


def conversion_faults(kernel: Kernel, target: str) -> list[str]:
    source, result = (CONVERSIONS.get((target, each), ("", "")) for each in formats_of(kernel))
    wanted = [] if "keep_bits" in kernel.name else [each for each in (source[1], result[0]) if each]
    faults = [f"does not convert with {each.removesuffix('.*')}" for each in wanted if not kernel.count(each)]
    return faults + [f"uses {each.removesuffix('.*')} on another encoding" for each in FP8 + BF8
                     if each not in wanted and kernel.count(each)]


def amd_faults(kernel: Kernel, target: str) -> dict[str, bool]:
    should_transpose = target == "gfx950" and asks_for_transposing_reads(kernel)
    # The fitted kernel has few waves, but each keeps many loads in flight.
    needs_waves = target == "gfx942" and not asks_for_transposing_reads(kernel) and "fitted" not in kernel.name
    may_stream = kernel.family in ("tile", "byte", "span", "grouped", "direct", "nibble", "quantize")
    loads_only_vectors = moves_bits(kernel) and kernel.family in ("tile", "byte", "span")
    late_loads = loads_after_a_wait(kernel, False) + loads_after_a_wait(kernel, True)
    # The tile API waits for each tile, and the square kernel loads two.
    second_tile = kernel.count("global_load.*") // 2 if kernel.name.startswith("square") else 0
    has_several_ways_to_load = "(edges)0" in kernel.name  # masked, and a listing does not tell them apart
    return {
        "waits before it has issued all its loads": late_loads > second_tile and not has_several_ways_to_load,
        "merges arithmetic into a conversion, which turns -0 into +0": kernel.count(r"v_(fma|mad)_mix(lo|hi).*") > 0,
        f"keeps fewer than {LEAST_WAVES} waves on a unit": needs_waves and waves_on_gfx942(kernel) < LEAST_WAVES,
        f"takes over {ARGUMENT_BYTES} bytes of arguments": kernel.argument_bytes > ARGUMENT_BYTES,
        "fetches a narrow argument with a vector load": loads_only_vectors and any(
            re.match(NARROW_LOAD, each.mnemonic) and not each.in_loop for each in kernel.instructions),
        "lacks plain or non-temporal loads": may_stream and streams(kernel, "load") != {False, True},
        "lacks plain or non-temporal stores": may_stream and streams(kernel, "store") != {False, True},
        "uses flat accesses, which wait on both memories": kernel.count("flat_.*") > 0,
        "has the wrong wave size": kernel.wave_size != wave_size(target),
        "lacks its transposing reads": should_transpose and kernel.count(TRANSPOSING_READ) == 0,
        "has transposing reads": not should_transpose and kernel.count(TRANSPOSING_READ) > 0,
        **dict.fromkeys(conversion_faults(kernel, target), True),
    }


def nvidia_faults(kernel: Kernel) -> dict[str, bool]:
    is_launched = kernel.family != "conversion"
    order = [each.mnemonic for each in kernel.instructions if re.match(r"ld\.global|griddep.*wait", each.mnemonic)]
    return {
        "loads before its wait": is_launched and bool(order) and order[0].startswith("ld"),
        "does not wait for the kernel before": is_launched and kernel.count(r"griddepcontrol\.wait") == 0,
        "has a read-only load, which may pass the wait": is_launched and kernel.count(r"ld\.global\.nc.*") > 0,
    }


def faults_of(kernel: Kernel, target: str) -> list[str]:
    rules = {
        "has no 16-byte global load": has_wide_vectors(kernel) and kernel.count(WIDE_LOAD) == 0,
        "has no 16-byte global store": has_wide_vectors(kernel) and kernel.count(WIDE_STORE) == 0,
        "has no LDS read": kernel.family not in WITHOUT_LDS and kernel.count(SHARED_READ) == 0,
        "uses scratch": kernel.scratch_bytes > 0,
        f"needs over {LDS_KIB[target]} KiB of LDS": kernel.lds_bytes > LDS_KIB[target] << 10,
        **(nvidia_faults(kernel) if target == "sm_90" else amd_faults(kernel, target)),
    }
    return [fault for fault, broken in rules.items() if broken]
