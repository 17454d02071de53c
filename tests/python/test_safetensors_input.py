"""Where load_safetensors() finds a checkpoint, and what it says of a bad one."""

import json
import os
import pickle
import random
import re
import struct

import numpy
from checkpoint_support import ARRAYS, TestCase, count, decode, encode, entry, pack

import cumem

INDEX = "model.safetensors.index.json"
SHARDS = {
    "model-00001-of-00002.safetensors": dict(list(ARRAYS.items())[:2]),
    "model-00002-of-00002.safetensors": dict(list(ARRAYS.items())[2:]),
}
WEIGHT_MAP = {name: file for file, arrays in SHARDS.items() for name in arrays}


def load(source, **options):
    return cumem.load_safetensors(source, framework="numpy", **options)


class InputCase(TestCase):
    def write_shards(self):
        return [self.write(arrays, name) for name, arrays in SHARDS.items()]

    def write_index(self, weight_map=WEIGHT_MAP, name=INDEX):
        return self.write(json.dumps({"metadata": {}, "weight_map": weight_map}, indent=2).encode(), name)

    def assertRefused(self, source, path, cause, **options):
        with self.assertRaisesRegex(ValueError, f"{re.escape(str(path))}.*{cause}"):
            load(source, **options)


class Sources(InputCase):
    def test_files_lists_and_folders(self):
        shards = self.write_shards()
        for source in shards, map(str, shards), self.folder:
            self.assertArrays(load(source), ARRAYS)
        self.write({"weight": count(1)}, "consolidated.safetensors")
        for source in self.write_index(), self.folder, str(self.folder):
            self.assertArrays(load(source), ARRAYS)

    def test_a_hubs_cache(self):
        snapshot = self.folder / "snapshots" / "0123abc"
        snapshot.mkdir(parents=True)
        self.write(b"0123abc", "refs/main")
        for number, (name, arrays) in enumerate(SHARDS.items()):
            self.write(arrays, f"blobs/{number}")
            (snapshot / name).symlink_to(f"../../blobs/{number}")
        self.write_index(name="blobs/index")
        (snapshot / INDEX).symlink_to("../../blobs/index")
        for source in self.folder, snapshot, snapshot / INDEX:
            self.assertArrays(load(source), ARRAYS)
        (self.folder / "blobs/1").unlink()
        self.assertRefused(self.folder, snapshot / list(SHARDS)[1], "missing")

    def test_an_index_from_windows(self):
        self.write_shards()
        text = json.dumps({"weight_map": WEIGHT_MAP}, indent=2, ensure_ascii=False).replace("\n", "\r\n")
        for encoding in "utf-8", "utf-8-sig", "utf-16":
            self.assertArrays(load(self.write(text.encode(encoding), INDEX)), ARRAYS)

    def test_a_missing_shard(self):
        first, second = self.write_shards()
        second.unlink()
        for source in self.folder, [first, second]:
            self.assertRefused(source, second, "missing")
        self.assertRefused(self.write_index(), second, "missing")
        self.assertArrays(load(self.folder, names=["mask"]), {"mask": ARRAYS["mask"]})
        self.assertRaises(FileNotFoundError, load, second)

    def test_bad_indices(self):
        first, _ = self.write_shards()
        for name in f"../{first.name}", str(first), f"a/../../{first.name}", "a\0":
            index = self.write_index({"mask": name}, f"inner/{INDEX}")
            self.assertRefused(index, index, "outside its folder")
        self.assertRefused(self.write_index({"other": first.name}), first, "lacks 'other'")
        for text, cause in [
            (b"{", "not valid JSON"),
            (b"[" * 100_000, "not valid JSON"),
            (b"version 1\noid sha256:00\n", "Git LFS"),
            (b"[]", "no weight_map"),
            (b'{"weight_map": {"a": 1}}', "no weight_map"),
        ]:
            self.assertRefused(self.write(text, INDEX), INDEX, cause)

    def test_ambiguous_and_empty_sources(self):
        self.assertRefused(self.folder, self.folder, "no safetensors file")
        self.assertRaisesRegex(ValueError, "empty list", load, [])
        os.mkfifo(self.folder / "pipe")
        self.assertRefused(self.folder / "pipe", "pipe", "not a regular file")
        files = [self.write(ARRAYS, f"{name}.safetensors") for name in "ab"]
        self.assertRefused(self.folder, files[1], "'mask' is also in .*a.safetensors")
        for name in "ab":
            self.write_index(name=f"{name}.safetensors.index.json")
        self.assertRefused(self.folder, self.folder, "several indices")

    def test_a_file_that_is_replaced_meanwhile(self):
        self.write({"a": count(4)})

        def replace(done, total):
            self.write({"bb": count(8)}, "new").replace(self.path)

        self.assertRefused(self.path, self.path, "changed while", progress=replace)


class Headers(InputCase):
    def test_what_is_no_checkpoint(self):
        whole = encode(ARRAYS)
        for contents, cause in [
            *((whole[:length], "cut short") for length in (0, 5, 8, 40, len(whole) - 1)),
            (whole + b"\0", "but the file has"),
            (b"version 1\noid sha256:00\nsize 1\n", "Git LFS pointer"),
            *((pickle.dumps(ARRAYS, protocol), "pickle") for protocol in (2, 3, 4, 5)),
            (b"PK\3\4\0\0\x08\x08" + bytes(100), "pickle"),
            (b"<!DOCTYPE html><html>", "web page"),
            (pack(b"[" * 1_000_000), "nested too deeply"),
            (pack(b'{"a":' * 100_000), "nested too deeply"),
            (pack({"__metadata__": {"step": 7}}), "metadata"),
            (pack({"a": entry("U8", [3], 0, 3), "b": entry("U8", [2], 2, 4)}, b"1234"), "'b' begins .* overlap"),
            (pack({"a": entry("U8", [4], 2**62, 2**62 + 4)}, b"1234"), "'a' begins"),
            (pack({"a": entry("U8", [0, 2**62, 2**62], 0, 0)}), "too large"),
            (pack({"a": entry("U8", [1] * 65, 0, 1)}, b"1"), "at most 64"),
            (pack({"a": entry("F4", [3], 0, 1)}, b"1"), "whole byte"),
        ]:
            with self.subTest(cause):
                self.assertRefused(self.write(contents), self.path, cause)

    def test_a_header_past_the_limit(self):
        os.truncate(self.write(struct.pack("<Q", 100_000_001)), 200_000_000)
        self.assertRefused(self.path, self.path, "limit is 100000000")

    def test_random_mutations(self):
        """Each is refused with the file's name, or loads what a plain reader finds."""
        whole = encode({"mask": count(3, dtype="uint8"), "w": count(2, 3), "none": count(0, 7), "s": count()})
        text, data = whole[8:-31], whole[-31:]
        pieces = (
            b"-1",
            b"0",
            b"1",
            b"1e3",
            b"9" * 30,
            b"null",
            b"NaN",
            b"true",
            b"[]",
            b"{}",
            b'"U8"',
            b'"\\ud800"',
            b" ",
        )
        tokens, n_loaded = [match.span() for match in re.finditer(rb'\d+|"\w+"|\[.*?\]', text)], 0
        for seed in range(1500):
            choose, mutant = random.Random(seed), bytearray(text)
            for _ in range(choose.randint(1, 2)):
                start, stop = choose.choice(tokens)
                at = choose.randrange(len(mutant))
                match choose.randrange(4):
                    case 0:
                        mutant[at] ^= 1 << choose.randrange(8)
                    case 1:
                        del mutant[at : at + choose.randrange(6)]
                    case 2:
                        mutant[start:stop] = choose.choice(pieces)
                    case 3:
                        mutant[start:stop] = text[slice(*choose.choice(tokens))]
            contents = bytearray(pack(bytes(mutant), data))
            if seed % 10 == 0:
                contents[choose.randrange(8)] ^= 1 << choose.randrange(8)
            with self.subTest(seed=seed):
                try:
                    loaded = load(self.write(bytes(contents)))
                except ValueError as error:
                    self.assertIn(str(self.path), str(error))
                    continue
                n_loaded += 1
                plain = decode(re.sub(rb'"[IUF]32"', b'"I32"', re.sub(rb'"I8"', b'"U8"', contents)))
                self.assertEqual(
                    *({name: (a.shape, a.tobytes()) for name, a in arrays.items()} for arrays in (loaded, plain))
                )
        self.assertTrue(50 < n_loaded < 1000, n_loaded)


class Arguments(InputCase):
    def test_nothing_is_written_before_a_refusal(self):
        arrays = {f"t{index}": count(4, 4) for index in range(50)}
        self.write(arrays)
        read_only, shared = numpy.zeros((4, 4), "int32"), numpy.zeros(20, "int32")
        read_only.flags.writeable = False
        repeated = numpy.lib.stride_tricks.as_strided(shared, (4, 4), (0, 4))
        for changes, cause in [
            ({"t49": numpy.zeros((4, 5), "int32")}, r"'t49'.*int32 \[4, 4\].*int32 \[4, 5\]"),
            ({"t49": numpy.zeros((4, 4), "float32")}, "'t49'.*int32.*float32"),
            ({"t49": numpy.zeros((4, 4), ">i4")}, "'t49'.*byte order"),
            ({"t49": read_only}, "'t49'.*read-only"),
            ({"t49": repeated}, "'t49'.*overlap"),
            ({"t49": None}, "'t49'.*NoneType"),
            ({"t48": shared[:16].reshape(4, 4), "t49": shared[4:].reshape(4, 4)}, "'t48' and 't49' overlap"),
            ({"other": numpy.zeros(1)}, "lacks 'other'"),
        ]:
            with self.subTest(cause):
                into = {name: numpy.zeros((4, 4), "int32") for name in arrays} | changes
                self.assertRefused(self.path, self.path, cause, into=into)
                self.assertFalse(any(numpy.any(array) for array in into.values()))

    def test_bad_names_and_slices(self):
        self.write(ARRAYS)
        for options, cause in [
            ({"names": ["mask", "other"]}, "no tensor 'other'"),
            ({"slices": {"other": 0}}, "no tensor 'other'"),
            ({"names": ["mask"], "slices": {"Mask": 0}}, "no tensor 'Mask'"),
            ({"slices": {"weight": 5}}, "'weight'.*outside axis 0"),
            ({"slices": {"weight": (0, 0, 0)}}, "'weight'.*too many"),
            ({"slices": {"weight": slice(0, 1, 0)}}, "'weight'.*zero"),
            ({"slices": {"weight": [0]}}, "'weight'.*not list"),
            ({"names": ["mask"], "into": {}}, "“into” has no tensor 'mask'"),
        ]:
            self.assertRefused(self.path, self.path, cause, **options)
        self.assertRaises(TypeError, load, self.path, names="mask")
        self.assertRaisesRegex(TypeError, "state_dict", load, self.path, into=[])
        self.assertRaisesRegex(TypeError, "state_dict", cumem.save_safetensors, [], self.path)
        self.assertRaises(FileNotFoundError, load, "")
        self.assertArrays(load(self.path, names=["mask"], slices={"weight": 0}), {"mask": ARRAYS["mask"]})
        self.assertRaisesRegex(ValueError, "framework", cumem.load_safetensors, self.path, framework="pt")
