#!/usr/bin/env python3
"""Installs a build, with sudo if need be, and prints the lines to export if the system does not find it."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

# A missing override is silent, so the probe asks for something that only the override has.
PROBE = """
import gi
gi.require_version("Cumem", "1.0")
from gi.repository import Cumem
Cumem.DeviceMemory.read_into
"""

# The variable that finds a file, the end of the file's path, and so the folder to add.
LANDMARKS = {
    "PATH": ("bin/cumem", 0),
    "LD_LIBRARY_PATH": ("libcumem-1.0.so", 0),
    "PKG_CONFIG_PATH": ("cumem-1.0.pc", 0),
    "GI_TYPELIB_PATH": ("Cumem-1.0.typelib", 0),
    "GST_PLUGIN_PATH": ("libgstcumem.so", 0),
    "PYTHONPATH": ("gi/overrides/Cumem.py", 2),
    "XDG_DATA_DIRS": ("vala/vapi/cumem-1.0.vapi", 2),
}


def introspect(build, what):
    return json.loads(Path(build, "meson-info", f"intro-{what}.json").read_text())


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def is_writable(path):
    return os.access(next(folder for folder in path.parents if folder.exists()), os.W_OK)


def print_exports(files):
    for variable, (ending, levels) in LANDMARKS.items():
        file = next((file for file in files if file.match(ending)), None)
        if file is None:
            continue
        folder = file.parents[levels]
        # An empty entry would stand for the working directory.
        rest = f"${{{variable}:+:${variable}}}"
        if variable == "XDG_DATA_DIRS":
            rest = ":${XDG_DATA_DIRS:-/usr/local/share:/usr/share}"
        print(f'export {variable}={shlex.quote(str(folder))}"{rest}"')


def main(build):
    files = [Path(file) for file in introspect(build, "installed").values()]
    sudo = [] if all(map(is_writable, files)) else ["sudo"]
    subprocess.run([*sudo, "meson", "install", "-C", build, "--no-rebuild", "--quiet"], check=True)
    if sudo or os.geteuid() == 0:
        subprocess.run([*sudo, "/sbin/ldconfig"], check=True)

    options = {option["name"]: option["value"] for option in introspect(build, "buildoptions")}
    prefix = options["prefix"]
    python = options["python"] or ("python3" if succeeds("python3", "-c", "import gi") else "/usr/bin/python3")
    if succeeds(python, "-c", PROBE) and succeeds("pkg-config", "--exists", "cumem-1.0"):
        print(f"# Cumem is installed in {prefix}, and {python} finds it.")
    else:
        print(f"# Cumem is installed in {prefix}. To use it, with {python} as the Python, run:")
        print_exports(files)


if __name__ == "__main__":
    main(sys.argv[1])
