"""Runs the unittest modules that are named, and reports in TAP, so that Meson counts the cases and shows the skips."""

import sys
import unittest

import cumem  # noqa: F401  A wheel's PyGObject can be imported only after this.


class TapResult(unittest.TestResult):
    def startTest(self, test):
        super().startTest(test)
        self.problems_before = len(self.errors) + len(self.failures)
        self.skips_before = len(self.skipped)

    def stopTest(self, test):
        verdict = "not ok" if len(self.errors) + len(self.failures) > self.problems_before else "ok"
        skips = [f" # SKIP {reason}" for _, reason in self.skipped[self.skips_before :]]
        print(f"{verdict} {self.testsRun} {test.id()}{skips[0] if skips else ''}", flush=True)


if __name__ == "__main__":
    result = TapResult()
    unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:]).run(result)
    print(f"1..{result.testsRun}")
    for test, traceback in result.errors + result.failures:
        print(test, traceback, sep="\n", file=sys.stderr)
    sys.exit(not result.wasSuccessful())
