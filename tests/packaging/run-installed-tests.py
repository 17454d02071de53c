#!/usr/bin/env python3
"""Runs Cumem's installed tests, wherever the installed tree has been moved to."""

import argparse
import configparser
import contextlib
import fnmatch
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

# Meson fills these in: where things were meant to be installed.
PREFIX = "@PREFIX@"
TESTS_DIR = "@TESTS_DIR@"
DESCRIPTIONS_DIR = "@DESCRIPTIONS_DIR@"
LOCALE_DIR = "@LOCALE_DIR@"
PYTHON = "@PYTHON@"
SEARCH_PATHS = {
    "PATH": "@BIN_DIR@",
    "LD_LIBRARY_PATH": "@LIB_DIR@",
    "GI_TYPELIB_PATH": "@LIB_DIR@/girepository-1.0",
    "GST_PLUGIN_PATH": "@LIB_DIR@/gstreamer-1.0",
    "PYTHONPATH": "@PYTHON_DIR@",
}


@dataclass
class Result:
    name: str
    status: int | None  # None after a timeout
    output: str
    seconds: float

    def skips(self):
        return re.findall(r"^ok .*# SKIP.*|^1\.\.0 # SKIP.*", self.output, re.M | re.I)

    def counts(self):
        """Passed, failed and skipped cases. A program that does not speak TAP is one case."""
        if self.status == 77:
            return 0, 0, 1
        passed = len(re.findall(r"^ok\b(?!.*# SKIP)", self.output, re.M | re.I))
        failed = len(re.findall(r"^not ok\b", self.output, re.M)) or int(self.status != 0)
        skipped = len(self.skips())
        return (passed if passed or failed or skipped else 1), failed, skipped


def relocate(path):
    return os.path.normpath(Path(__file__).resolve().parent / os.path.relpath(path, TESTS_DIR))


def make_environment():
    environment = dict(os.environ, G_DEBUG="fatal-criticals", PYTHONDONTWRITEBYTECODE="1")
    environment["CUMEM_TEST_LOCALEDIR"] = relocate(LOCALE_DIR)
    for variable, path in SEARCH_PATHS.items():
        environment[variable] = os.pathsep.join(filter(None, [relocate(path), os.environ.get(variable)]))
    return environment


def find_python():
    has_gi = subprocess.run([sys.executable, "-c", "import gi"], capture_output=True).returncode == 0
    return sys.executable if has_gi else PYTHON


def read_command(description, python):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(description)
    words = shlex.split(parser["Test"]["Exec"])
    return [python if word == PYTHON else relocate(word) if word.startswith(PREFIX + "/") else word for word in words]


def run(name, command, environment, timeout):
    if not shutil.which(command[0]):
        return Result(name, 127, f"{command[0]} was not found\n", 0)
    start = time.monotonic()
    # A file, not a pipe: a process that the test left behind must not hold the runner up.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        output.seek(0)
        return Result(name, status, output.read(), time.monotonic() - start)


def report(result, options):
    passed, failed, skipped = result.counts()
    verdict = "TIMEOUT" if result.status is None else "FAIL" if failed else "PASS" if passed else "SKIP"
    print(f"{verdict:7} {result.name:32} {result.seconds:6.1f} s  {passed} ok, {failed} not ok, {skipped} skipped")
    lines = result.skips() if options.skips else []
    if failed:
        lines = [line for line in result.output.splitlines() if not re.match(r"ok |# (Start|End) of ", line)]
        lines = [*lines[-options.lines :], f"exit status {result.status}"]
    print("".join(f"    {line}\n" for line in lines), end="", flush=True)
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
        (options.logs / f"{result.name}.log").write_text(result.output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="which programs to run, such as 'python-*'")
    parser.add_argument("--without", action="append", default=[], metavar="NAME", help="a program to leave out")
    parser.add_argument("-j", "--jobs", type=int, default=min(4, len(os.sched_getaffinity(0))), help="programs at once")
    parser.add_argument("-t", "--timeout", type=float, default=180, help="seconds for each program")
    parser.add_argument("--python", help="the interpreter for the Python tests; it needs PyGObject")
    parser.add_argument("--lines", type=int, default=30, help="how much of a failure's output to print")
    parser.add_argument("--skips", action="store_true", help="print each skipped case with its reason")
    parser.add_argument("--logs", type=Path, help="a folder for each program's whole output")
    options = parser.parse_args()

    descriptions = sorted(Path(relocate(DESCRIPTIONS_DIR)).glob("*.test"))
    chosen = [path for path in descriptions if any(fnmatch.fnmatch(path.stem, p) for p in options.patterns)]
    chosen = [path for path in chosen if path.stem not in options.without]
    if not chosen:
        parser.error("no such test; there are: " + " ".join(path.stem for path in descriptions))

    python, environment = options.python or find_python(), make_environment()
    counts = []
    with ThreadPoolExecutor(options.jobs) as pool:
        commands = {path.stem: read_command(path, python) for path in chosen}
        runs = [pool.submit(run, name, command, environment, options.timeout) for name, command in commands.items()]
        for future in as_completed(runs):
            report(future.result(), options)
            counts.append(future.result().counts())

    passed, failed, skipped = map(sum, zip(*counts, strict=True))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
