"""Runs both benchmarks and the report at a tiny size, to keep them working. No timing is asserted."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

SCRIPTS = Path(__file__).resolve().parents[1] / "bench"
sys.path.append(str(SCRIPTS))
from measure import Side, take_turns


def start(*words):
    return subprocess.run(words, capture_output=True, text=True, env=dict(os.environ, LC_ALL="C.UTF-8", LANGUAGE=""))


def run(*words, status=0):
    process = start(*words)
    assert process.returncode == status, process.stdout + process.stderr
    return process


def run_script(name, *words, status=0):
    return run(sys.executable, "-B", SCRIPTS / name, *words, status=status)


@unittest.skipIf("built without" in start("cumem", "bench", "--list").stderr, "built with -Dbenchmark=false")
class Scripts(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.paths = cls.folder / "c.json", cls.folder / "python.json"
        run("cumem", "bench", "--tiny", "--save", cls.paths[0], "default", "sizes")
        cls.table = run_script("bench.py", "--tiny", "--directory", cls.folder, "--save", cls.paths[1]).stdout
        cls.c, cls.python = (json.loads(path.read_text()) for path in cls.paths)

    def test_rows(self):
        self.assertEqual([row["number"] for row in self.c["rows"][:15]], list(range(1, 16)))
        names = {row["number"]: row["name"] for row in self.c["rows"]}
        numbered = {row["number"]: row["name"] for row in self.python["rows"] if row["number"]}
        self.assertEqual(numbered, {number: names[number] for number in (1, 2, 3, 4, 5, 7, 10, 11, 12, 14)})
        self.assertEqual(len({result["case"] for result in self.c["rows"][5]["results"]}), 25)

    def test_results(self):
        for report in self.c, self.python:
            for row in report["rows"]:
                with self.subTest(row["name"]):
                    self.assertIsNone(row["error"])
                    self.assertTrue(row["results"] or "needs torch" in row["notes"][0])
                    self.assertFalse([note for note in row["notes"] if " failed: " in note])
                    for result in row["results"]:
                        self.check_result(result, report["emulated"])

    def check_result(self, result, emulated):
        self.assertEqual(result["figures"][0]["name"], "cumem")
        self.assertEqual(result["met"] is None, emulated or result["target"] is None)
        for figure in result["figures"]:
            self.assertTrue(0 <= figure["low"] <= figure["median"] <= figure["high"])
        if result["met"] is not None and result["target"] == "speed":
            cumem, baseline = (figure["median"] for figure in result["figures"][:2])
            self.assertEqual(result["met"], cumem * result["goal"] <= baseline)

    def test_every_peer_is_accounted_for(self):
        for name in "torch", "cupy", "cuda.core", "safetensors":
            self.assertNotEqual(name in self.python["peers"], name in self.python["missing"])
            self.assertIn(f"\n{name}: ", self.table)
        self.assertEqual("All figures are emulated" in self.table, self.python["emulated"])

    def test_choice(self):
        report = json.loads(run_script("bench.py", "--tiny", "--json", "1", "host").stdout)
        self.assertEqual([row["name"] for row in report["rows"]], ["upload", "host"])
        self.assertIn("no row '6'", run_script("bench.py", "6", status=2).stderr)
        self.assertIn("not 0", run_script("bench.py", "--size=0", status=2).stderr)

    def test_no_file_is_left(self):
        self.assertEqual(list(self.folder.glob("cumem-bench-*")), [])

    def test_tables(self):
        tables = run_script("report.py", *self.paths).stdout
        for text in (
            "## From C",
            "| 15 grow | peak-memory |",
            "## From Python",
            "## Where a peer wins",
            "The worst 5 of",
        ):
            self.assertIn(text, tables)
        self.assertIn("missing.json", run_script("report.py", self.folder / "missing.json", status=1).stderr)

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs matplotlib")
    def test_plot(self):
        run_script("report.py", *self.paths, "--plot", self.folder / "plot.svg")
        texts = [text.text for text in ElementTree.parse(self.folder / "plot.svg").iterfind(".//{*}text")]
        self.assertIn("Cumem", texts)
        self.assertIn("GB/s", texts)


class Turns(unittest.TestCase):
    def test_a_failing_peer_is_left_out(self):
        notes = []
        sides = [Side("cumem", list), Side("broken", lambda: 1 / 0), Side("sound", list)]
        self.assertEqual([figure["name"] for figure in take_turns(sides, 1, 0, notes)], ["cumem", "sound"])
        self.assertEqual(notes, ["broken failed: ZeroDivisionError: division by zero"])

    def test_a_case_near_its_target_gets_more_samples(self):
        def count_samples(cumem_seconds):
            now = 0

            def side(name, seconds):
                def run():
                    nonlocal now
                    now += seconds

                return Side(name, run)

            with mock.patch("time.perf_counter", lambda: now):
                return take_turns([side("cumem", cumem_seconds), side("bus", 1)], 1, 2, [], (0.5, "bus"))[0]["samples"]

        # The target is met at 2 s or less.
        self.assertEqual([count_samples(seconds) for seconds in (1, 1.9, 2.1, 4)], [3, 15, 15, 3])

    def test_wrong_bytes_are_an_error(self):
        with self.assertRaisesRegex(RuntimeError, "differ"):
            take_turns([Side("cumem", list, check=lambda: False)], 1, 0, [])
