"""Gathers a wheel's folder `_native` from the build. cumem/_loader.py reads it.

The binaries keep the places that they have in the build's folder cumem/, so that their run paths still hold.
"""

import shutil
import subprocess
import sys
from pathlib import Path

# The last release that builds against a GLib older than 2.80.
PYGOBJECT = "PyGObject==3.50.2"


def build_pygobject(folder: Path) -> None:
    """A dependency on PyGObject would bring pycairo with it, which needs cairo's headers."""
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-compile", "--no-cache-dir", "--target", folder]
    settings = [f"--config-settings=setup-args={option}" for option in ("-Dpycairo=disabled", "-Dtests=false")]
    subprocess.run([sys.executable, "-m", "pip", "install", *map(str, options), *settings, PYGOBJECT], check=True)


def stage(kind: str, build: Path, output: Path, library: Path, *others: Path) -> None:
    shutil.rmtree(output, ignore_errors=True)
    source = build / "cumem"
    overrides = [path for path in source.glob("python/gi/**/*") if path.suffix in (".py", ".so")]
    places = {path: path.relative_to(source) for path in [*others, *overrides]}
    places |= {path: Path("locale", path.relative_to(build / "po")) for path in build.glob("po/**/*.mo")}
    # A wheel cannot hold links, so the library's file takes its soname.
    places[library] = Path(library.name.rsplit(".", 2)[0])
    for path, place in places.items():
        (output / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, output / place)
    if kind == "local":
        build_pygobject(output / "pygobject")


if __name__ == "__main__":
    stage(sys.argv[1], *(Path(word).resolve() for word in sys.argv[2:]))
