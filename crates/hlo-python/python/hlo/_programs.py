"""`hlo-opt` and `hlo-run`, which share the package's one copy of LLVM."""

import signal
import sys
from collections.abc import Callable

from . import _native


def _start(main: Callable[[list[str]], int]) -> int:
    # Python would only note the signal, and act on it once the program has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return main(sys.argv)


def opt() -> int:
    return _start(_native.opt_main)


def run() -> int:
    return _start(_native.run_main)
