"""The `drypoint` command."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would only note Ctrl-C, for code that does not run until the command ends.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.cpu_count() == 2:
        # As the program does: two of lavapipe's threads often end up on one core.
        os.environ.setdefault("LP_NUM_THREADS", "4")
    return _native.command(["drypoint", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
