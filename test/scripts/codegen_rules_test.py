"""Each rule of check_codegen.py can fail. Real code passes them all, so here they get made-up code."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "script/check"))

from codegen_rules import faults_of  # noqa: E402
from machine_code import Instruction, Kernel, amd_instructions  # noqa: E402

LOAD, STORE, WAIT = "global_load_dwordx4 v[0:3]", "global_store_dwordx4 v[0:3]", "s_waitcnt vmcnt(0)"
REST = [WAIT, "s_barrier", "ds_read_b128", STORE, f"{STORE} nt"]
SOUND = [LOAD, LOAD, WAIT, f"{LOAD} nt", f"{LOAD} nt", *REST]
TO_FNUZ = "conversion_kernel<float,small_float<(number_format)4,unsignedchar,(overflow)0>,halve"


def faults(code: list[str], target: str = "gfx942", name: str = "tile_kernel<vector_bytes<16,16>", **used: int) -> str:
    listing = "".join(f"\t{line} // {4 * number:08X}: 0\n" for number, line in enumerate(code))
    return "; ".join(faults_of(Kernel(name, amd_instructions(listing), **used), target))


class Rules(unittest.TestCase):
    def test_sound_code_has_no_fault(self) -> None:
        self.assertEqual(faults(SOUND, lds_bytes=16384, registers=128, argument_bytes=4096), "")
        self.assertEqual(faults(["v_cvt_pk_fp8_f32"], name=TO_FNUZ), "")
        self.assertEqual(faults([], "gfx950", TO_FNUZ), "")

    def test_a_wait_between_loads(self) -> None:
        self.assertIn("waits before", faults([LOAD, WAIT, "ds_write_b128", *SOUND]))
        self.assertIn("waits before", faults([f"{LOAD} nt", "s_wait_loadcnt 0x0", f"{LOAD} nt", LOAD, *REST]))

    def test_single_bytes_are_loaded_only_in_loops(self) -> None:
        self.assertEqual(faults(["global_load_ubyte", WAIT, "s_cbranch_scc1 65533", *SOUND]), "")
        self.assertIn("fetches a narrow argument", faults(["global_load_ubyte", WAIT, "s_cbranch_scc1 65534", *SOUND]))

    def test_resources(self) -> None:
        self.assertIn("fewer than 16 waves", faults(SOUND, lds_bytes=16385))
        self.assertIn("fewer than 16 waves", faults(SOUND, registers=129))
        self.assertIn("bytes of arguments", faults(SOUND, argument_bytes=4104))
        self.assertIn("scratch", faults(SOUND, scratch_bytes=4))

    def test_accesses_of_the_wrong_kind(self) -> None:
        narrow = [line.replace("dwordx4", "dwordx2") for line in SOUND]
        self.assertIn("no 16-byte global load; has no 16-byte global store", faults(narrow))
        self.assertIn("no LDS read", faults([line for line in SOUND if "ds_" not in line]))
        self.assertIn("flat accesses", faults([*SOUND, "flat_store_dword"]))

    def test_what_depends_on_the_target(self) -> None:
        self.assertIn("over 64 KiB", faults(SOUND, "gfx90a", lds_bytes=65540))
        self.assertIn("wave size", faults(SOUND, "gfx1100"))
        self.assertIn("lacks its transposing reads", faults(SOUND, "gfx950", "tile_kernel<(pipeline)1>"))
        self.assertIn("has transposing reads", faults([*SOUND, "ds_read_b64_tr_b8"], name="tile_kernel<(pipeline)1>"))
        early = Kernel("direct_kernel<", [Instruction("ld.global.nc.u32")])
        self.assertEqual(len(faults_of(early, "sm_90")), 3)
        load, wait = Instruction("ld.global.u32"), Instruction("griddepcontrol.wait")
        self.assertEqual(faults_of(Kernel("direct_kernel<", [load, wait]), "sm_90"), ["loads before its wait"])
        self.assertEqual(faults_of(Kernel("direct_kernel<", [wait, load]), "sm_90"), [])

    def test_accesses_that_were_merged(self) -> None:
        self.assertIn("non-temporal loads", faults([LOAD, *REST]))
        self.assertIn("non-temporal stores", faults(SOUND[:-1]))

    def test_conversions(self) -> None:
        self.assertIn("-0 into +0", faults([*SOUND, "v_fma_mixlo_f16 v1, v1, v2, 0"]))
        self.assertIn("does not convert with v_cvt_pk_fp8_f32", faults([], name=TO_FNUZ))
        self.assertIn("another encoding", faults(["v_cvt_pk_fp8_f32"], "gfx950", TO_FNUZ))
        mxfp8 = "quantize_kernel<float,recipe::mx<small_float<(number_format)2,unsignedchar,(overflow)0>>,(edges)1"
        self.assertIn("does not convert with v_cvt_pk_fp8_f32", faults(SOUND, "gfx950", mxfp8))


if __name__ == "__main__":
    unittest.main()
