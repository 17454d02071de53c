"""Starts the `cumem` command that the wheel holds."""

import os
import sys
from pathlib import Path


def main() -> None:
    """Replace this process with the command."""
    native = Path(__file__).with_name("_native")
    os.environ.setdefault("CUMEM_LOCALEDIR", str(native / "locale"))
    os.execv(native / "tool" / "cumem", ["cumem", *sys.argv[1:]])


if __name__ == "__main__":
    main()
