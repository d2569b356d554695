"""A signal that ends the program leaves the old files, and no others."""
import os
import resource
import signal
import subprocess
import time
import unittest

from command_line import PROGRAM, CommandLineTest

OLD = {"out.npy": b"earlier result"}


class SignalsTest(CommandLineTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(OLD["out.npy"], "out.npy")
        os.mkfifo(self.folder / "pipe")

    def hold_with_a_hidden_file(self, number: signal.Signals, action: signal.Handlers) -> "subprocess.Popen[bytes]":
        """The program has begun the array, and cannot end until the pipe for its JSON is read."""
        process = subprocess.Popen([PROGRAM, "-out=out.npy", "-json=1", "-jsonfile=pipe"], cwd=self.folder,
                                   stdout=subprocess.DEVNULL, preexec_fn=lambda: signal.signal(number, action))
        self.addCleanup(process.kill)
        while not any(self.folder.glob(".tilepose-*")):
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        return process

    def test_it_cleans_up_and_dies_of_the_signal(self) -> None:
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            process = self.hold_with_a_hidden_file(number, signal.SIG_DFL)
            process.send_signal(number)
            self.assertEqual((process.wait(), self.files()), (-number, OLD))

    def test_an_ignored_signal_stays_ignored(self) -> None:
        process = self.hold_with_a_hidden_file(signal.SIGHUP, signal.SIG_IGN)
        process.send_signal(signal.SIGHUP)
        self.addCleanup(os.close, os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK))
        self.assertEqual(process.wait(), 0)
        self.assertNotEqual(self.files(), OLD)

    def test_a_closed_pipe_with_both_files_staged(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        result = subprocess.run([PROGRAM, "-out=out.npy", "-json=1"], cwd=self.folder, stdout=writer)
        self.assertEqual((result.returncode, self.files()), (-signal.SIGPIPE, OLD))

    def test_a_limit_on_the_size_of_files(self) -> None:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))

        result = subprocess.run([PROGRAM, "-shape=600,600", "-pr=complex128", "-v=0", "-out=out.npy"], cwd=self.folder,
                                capture_output=True, preexec_fn=limit)
        self.assertEqual((result.returncode, self.files()), (-signal.SIGXFSZ, OLD))


if __name__ == "__main__":
    unittest.main()
