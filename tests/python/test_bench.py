"""Runs both benchmarks and the report at a tiny size, to keep them working. No timing is asserted."""

import copy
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
from pages import PAGES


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

    def write_runs(self, change=lambda runs: None):
        """The tiny runs' own benchmarks and cases as if from a GPU, with Cumem at 10 ms and every other side at 20."""
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "docs").mkdir()
        for page, names in PAGES.items():
            blocks = (f"<!-- begin figures: {name} -->\nstale\n<!-- end figures -->\n" for name in names)
            (root / page).write_text("Before.\n" + "Between.\n".join(blocks) + "After.\n")

        runs = [copy.deepcopy(report) for report in (self.c, self.python, self.c)]
        # Without PyTorch the checkpoint and the matrix products have no result.
        runs[1]["rows"][-1]["results"] = [{"case": "300-tensors", "show": "rate"}]
        (beside,) = (row for row in runs[1]["rows"] if row["name"] == "beside-compute")
        beside["results"] = [{"case": f"down-{form}-4096", "show": "time"} for form in ("whole", "ranges")]
        runs[1]["peers"] = {"safetensors": "9.9"}
        sides = "cumem", "bus", "driver", "memcpy", "torch", "cupy", "cuda.core", "safetensors", "read", "products"
        for report, cpus in zip(runs, (16, 16, 2), strict=True):
            report.update(emulated=False, size=1 << 30, hardware={"gpu": "Test GPU", "cpus": cpus})
            for result in (result for row in report["rows"] for result in row["results"]):
                figures = [{"name": name, "median": 0.01 if name == "cumem" else 0.02, "cpu": 0.3} for name in sides]
                result.update(bytes=1 << 30, target=None, figures=figures)
        change(runs)

        paths = [root / name for name in ("c.json", "python.json", "more.json")]
        for path, report, count in zip(paths, runs, (1, 1, 2), strict=True):
            path.write_text(f"{json.dumps(report)}\n" * count)
        return root, [*paths[:2], "--more", paths[2], "--update", root]

    def test_update(self):
        def let_cupy_win(runs):
            runs[1]["rows"][0]["results"][0]["figures"][5]["median"] = 0.005

        root, arguments = self.write_runs(let_cupy_win)
        run_script("report.py", *arguments)
        readme, page = texts = [(root / page).read_text() for page in PAGES]

        upload = "ordinary memory to the GPU | 107 GB/s | the driver 53.7 GB/s, the bus 53.7 GB/s | 300 ms / 300 ms |"
        self.assertIn(upload, readme)
        self.assertIn("Test GPU, 16 CPUs:", readme)
        self.assertIn("safetensors 9.9", page)
        for line in readme.splitlines():
            self.assertTrue(not line.startswith("|") or line in page, line)
        self.assertEqual(page.count("| 2 | 1 GiB | 107 GB/s | 53.7 GB/s | 107 GB/s | 53.7 GB/s |"), 2)
        slower = page.partition("figures: slower")[2]
        self.assertEqual(slower.count("GB/s |\n"), 1)
        self.assertIn("from Python | `upload`, 1 GiB | 107 GB/s | CuPy 215 GB/s |", slower)
        for text, names in zip(texts, PAGES.values(), strict=True):
            self.assertRegex(text, r"(?s)\ABefore.\n<!--.*-->\nAfter.\n\Z")
            self.assertEqual((text.count("Between."), text.count("stale")), (len(names) - 1, 0))

        run_script("report.py", *arguments)
        self.assertEqual([(root / page).read_text() for page in PAGES], texts)

    def test_update_refuses_what_it_must_not_show(self):
        changes = {
            "emulated": lambda runs: runs[2].update(emulated=True),
            "size 1 GiB": lambda runs: runs[1].update(size=1 << 20),
            "different GPUs": lambda runs: runs[1]["hardware"].update(gpu="Other"),
            "upload failed: wrong": lambda runs: runs[0]["rows"][0].update(error="wrong"),
            "checkpoint has no case": lambda runs: runs[1]["rows"].pop(),
            "fewer cores": lambda runs: runs[2]["hardware"].update(cpus=16),
            "no markers": lambda runs: None,
        }
        for message, change in changes.items():
            with self.subTest(message):
                root, arguments = self.write_runs(change)
                if message == "no markers":
                    (root / "docs/performance.md").write_text("stale")
                self.assertIn(message, run_script("report.py", *arguments, status=1).stderr)
                for page in PAGES:
                    self.assertIn("stale", (root / page).read_text())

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
