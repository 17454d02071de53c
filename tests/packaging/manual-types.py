"""Checks the manual's Python programs as a user would: with `mypy --strict`, against the installed package."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from manual import SOURCE, find_blocks

with tempfile.TemporaryDirectory() as folder:
    files = [SOURCE / "tests/packaging/consumer/typed.py", SOURCE / "examples/hello.py"]
    for place, language, code in find_blocks():
        modules = set(re.findall(r"^(?:import|from) (\w+)", code, re.M))
        # PyGObject and the GPU libraries bring types of their own, or none.
        if language == "python" and "cumem" in modules and not modules & {"gi", "cupy", "jax", "safetensors", "torch"}:
            files.append(Path(folder, re.sub(r"\W", "_", place) + ".py"))
            files[-1].write_text(code)
    sys.exit(subprocess.run([sys.executable, "-m", "mypy", "--strict", *files], cwd=folder).returncode)
