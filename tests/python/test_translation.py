"""The override's own exceptions in another language."""

import os
import tempfile
from pathlib import Path

from support import TestCase, run_python

# gettext translates nothing in the C locales, so the one that every glibc has is loaded under the language's name.
C_LOCALE = Path("/usr/lib/locale/C.utf8")

RAISE_ERRORS = """
import locale, os, gi
os.environ.update(LOCPATH={folder!r}, LANGUAGE="")
locale.setlocale(locale.LC_ALL, "zh_CN.UTF-8")
gi.require_version("Cumem", "1.0")
from gi.repository import Cumem
locale.bindtextdomain("cumem", {catalogues!r})
memory = Cumem.HostMemory.new(Cumem.Context.get_default(), 16)
for call in (lambda: memory[99], lambda: memory.write(b"x", -77), lambda: memory.copy_from(3.5), memory.write):
    try:
        call()
    except Exception as error:
        print(type(error).__name__, not str(error).isascii(), [w for w in ("99", "-77", "float") if w in str(error)])
"""


class Translation(TestCase):
    def test_exceptions_keep_their_type_and_their_values(self):
        if not C_LOCALE.exists():
            self.skipTest(f"There is no {C_LOCALE} to stand in for the locale")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "zh_CN.UTF-8").symlink_to(C_LOCALE)
            script = RAISE_ERRORS.format(folder=folder, catalogues=os.environ.get("CUMEM_TEST_LOCALEDIR"))
            result = run_python("-c", script)
        self.assertEqual(
            result.stdout.splitlines(),
            ["IndexError True ['99']", "OverflowError True ['-77']", "TypeError True ['float']", "TypeError True []"],
        )
