"""Turns a wheel without PyGObject into self-contained ones, with conda-forge's builds of PyGObject and GLib.

Usage: bundle.py WHEEL WORK_DIR OUTPUT_DIR VERSION... `./dev wheel` runs it, with auditwheel and patchelf on PATH.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GLIB = "libglib=2.90"
PYGOBJECT = "pygobject=3.56.2"
# What GLib links to, beyond the manylinux policy's libraries. auditwheel copies these.
GRAFTED = ["libffi", "libiconv", "pcre2"]
LIBRARY = "libcumem-1.0.so.0"
TYPELIBS = ["GLib", "GLibUnix", "GModule", "GObject", "Gio", "GioUnix"]

# auditwheel would leave GLib to the system, and the typelibs name the libraries too. So they are renamed here, to
# names of the same length, which can be replaced inside a typelib.
SONAMES = {f"lib{name}-2.0.so.0": f"lib{name}-cumem.so" for name in "glib gobject gmodule gio girepository".split()}

NOTICE = """\
This wheel bundles the following software, as conda-forge built it. Only the libraries' names and search paths were
changed. Each folder here has a package's licences, and its recipe with the patches that were applied to the source.
To use other builds of GLib and PyGObject, install PyGObject: Cumem then loads none of these, except in its command.
"""


def run(*words: object) -> None:
    subprocess.run([str(word) for word in words], check=True, stdout=subprocess.DEVNULL)


def fetch(prefix: Path, *arguments: str) -> Path:
    if not (prefix / "conda-meta").is_dir():
        # GLib would look for modules and typelibs in the folder where it was installed.
        options = ["--quiet", "--yes", "--override-channels", "--channel=conda-forge", "--relocate-prefix=/nonexistent"]
        run("micromamba", "create", *options, "--prefix", prefix, *arguments)
    return prefix


def link_to_bundled(file: Path, run_path: str) -> None:
    run("patchelf", *(word for names in SONAMES.items() for word in ("--replace-needed", *names)), file)
    run("patchelf", "--force-rpath", "--set-rpath", run_path, file)


def bundle_glib(native: Path, prefix: Path) -> None:
    bundled = native / "bundled"
    bundled.mkdir()
    shutil.copy(native / LIBRARY, bundled)
    link_to_bundled(bundled / LIBRARY, "$ORIGIN")
    for old, new in SONAMES.items():
        shutil.copy(prefix / "lib" / old, bundled / new)
        run("patchelf", "--set-soname", new, bundled / new)
        link_to_bundled(bundled / new, f"$ORIGIN:{prefix / 'lib'}")

    for name in TYPELIBS:
        typelib = (prefix / f"lib/girepository-1.0/{name}-2.0.typelib").read_bytes()
        for old, new in SONAMES.items():
            typelib = typelib.replace(old.encode(), new.encode())
        (bundled / f"{name}-2.0.typelib").write_bytes(typelib)

    link_to_bundled(native / "tool/cumem", "$ORIGIN/../bundled")
    link_to_bundled(native / "tool/bench/cumem-bench", "$ORIGIN/../../bundled")
    # The helper gets GLib through whichever copy of the library has been loaded.
    helper = next(native.glob("python/**/_helper.*.so"))
    run("patchelf", *(word for name in SONAMES for word in ("--remove-needed", name)), helper)


def bundle_pygobject(native: Path, prefix: Path, glib: Path, number: str) -> None:
    gi = native / "pygobject/gi"
    shutil.copytree(
        next(prefix.glob("lib/*/site-packages/gi")), gi, ignore=shutil.ignore_patterns("_gi_cairo*", "*.pyc")
    )
    link_to_bundled(next(gi.glob(f"_gi.cpython-{number}-*.so")), f"$ORIGIN/../../bundled:{glib / 'lib'}")


def add_notices(folder: Path, packages: dict[str, Path]) -> None:
    notice = NOTICE
    for name, prefix in packages.items():
        record = json.loads(next(prefix.glob(f"conda-meta/{name}-[0-9]*.json")).read_text())
        info = Path(record["extracted_package_dir"], "info")
        shutil.copytree(info / "licenses", folder / name)
        shutil.copytree(info / "recipe", folder / name / "recipe")
        recipe = next(
            path for path in (info / "recipe/rendered_recipe.yaml", info / "recipe/meta.yaml") if path.exists()
        )
        sources = re.findall(r"url: (\S+\.tar\.[gx]z)$", recipe.read_text(), re.MULTILINE)
        if not sources:
            sys.exit(f"{recipe} names no source")
        notice += f"\n{name} {record['version']}, build {record['build']}: {record['license']}\n"
        notice += "".join(f"  Source: {source}\n" for source in dict.fromkeys(sources))
    (folder / "NOTICE").write_text(notice)


def make_wheel(wheel: Path, work: Path, output: Path, version: str, scratch: Path) -> None:
    number = version.replace(".", "")
    glib = fetch(work / GLIB, GLIB)
    pygobject = fetch(work / f"{PYGOBJECT}-{number}", "--no-deps", f"{PYGOBJECT}=py{number}*")

    run("wheel", "unpack", "--dest", scratch, wheel)
    (root,) = scratch.iterdir()
    native, info = root / "cumem/_native", next(root.glob("*.dist-info"))
    bundle_glib(native, glib)
    bundle_pygobject(native, pygobject, glib, number)
    add_notices(info / "licenses/bundled", dict.fromkeys(["libglib", *GRAFTED], glib) | {"pygobject": pygobject})
    (info / "WHEEL").write_text(re.sub(r"cp\d+-cp\d+", f"cp{number}-cp{number}", (info / "WHEEL").read_text()))
    run("wheel", "pack", "--dest-dir", scratch, root)
    # GIO is left out for the copy of the library that works with the user's PyGObject.
    run("auditwheel", "repair", "--exclude=libgio-2.0.so.0", "--wheel-dir", output, *scratch.glob("*.whl"))


if __name__ == "__main__":
    for version in sys.argv[4:]:
        with tempfile.TemporaryDirectory() as scratch:
            make_wheel(*(Path(word).resolve() for word in sys.argv[1:4]), version, Path(scratch))
