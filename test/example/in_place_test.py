"""-in_place=1."""
import unittest

import numpy as np

from command_line import CommandLineTest, random_bits, saved

IN_PLACE = "-in_place=1"


class InPlaceTest(CommandLineTest):
    def test_elements_of_every_size(self) -> None:
        for size in range(1, 17):
            with self.subTest(size):
                x = random_bits((37, 29), f"S{size}")
                self.expect_file(saved(x), x.T, IN_PLACE)

    def test_every_order_that_is_a_batch_of_transposes(self) -> None:
        x = random_bits((2, 3, 5, 7), "f2")
        for perm in (0, 2, 3, 1), (0, 3, 1, 2), (2, 3, 0, 1), (0, 1, 2, 3):
            self.expect_file(saved(x), x.transpose(perm), IN_PLACE, "-perm=" + ",".join(map(str, perm)))
        self.expect_file(saved(x[:, :1, :, :1]), x[:, :1, :, :1].T, IN_PLACE, "-perm=3,2,1,0")
        self.expect_file(saved(np.asfortranarray(x[0, 0])), x[0, 0].T, IN_PLACE)
        self.expect_file(saved(x[:0]), x[:0].transpose(0, 2, 3, 1), IN_PLACE)

    def test_timed_runs_do_not_change_the_result(self) -> None:
        x = random_bits((211, 307), "f4")
        self.expect_file(saved(x), x.T, IN_PLACE, "-warmup=1", "-repeat=2")
        report = self.succeed(IN_PLACE, "-shape=251,251", "-pr=fp32", "-repeat=2", "-k_name=1")
        self.assertIn("kernel: ragged square", report)
        self.assertIn("valid:y", report)

    def test_refusals(self) -> None:
        self.refuse("batch of matrices", IN_PLACE, "-shape=2,3,4", "-perm=1,0,2")
        self.refuse("-pr_out", IN_PLACE, "-pr_out=fp32")
        self.refuse("-pad_c", IN_PLACE, "-C=3", "-pad_c=4")
        self.write(saved(random_bits((2, 3), "S17")))
        self.refuse("16 bytes", IN_PLACE, "-in=in.npy", "-out=out.npy")


if __name__ == "__main__":
    unittest.main()
