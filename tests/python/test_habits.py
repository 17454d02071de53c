"""Element types, numbers and arrays as Python's libraries have them."""

import copy
import enum
import fractions
import math
import pickle
import random

import numpy
from support import KINDS, Cumem, TestCase, context, new_memory, require, run_python

DTYPES = {name.lower(): dtype for name, dtype in vars(Cumem.DType).items() if name.isupper()}
NUMPY_NAMES = [name for name, dtype in DTYPES.items() if Cumem.dtype_get_typestr(dtype)]
ML_NAMES = [name for name in DTYPES if name not in NUMPY_NAMES and name != "float4_e2m1fn_x2"]


class Types(TestCase):
    def assertMeans(self, name, *values):
        for value in values:
            self.assertIs(Cumem.DType.from_object(value), DTYPES[name], value)

    def test_names_and_numpy(self):
        for name, dtype in DTYPES.items():
            self.assertMeans(name, name, f"torch.{name}", dtype, int(dtype))
        for name in NUMPY_NAMES:
            dtype = numpy.dtype(name)
            self.assertMeans(name, dtype, dtype.type, dtype.str, dtype.str[1:])
        for kind in bool, int, float, complex:
            self.assertMeans(numpy.dtype(kind).name, kind)

    def test_ml_dtypes(self):
        ml_dtypes = require("ml_dtypes")
        for name in ML_NAMES:
            self.assertMeans(name, getattr(ml_dtypes, name), numpy.dtype(getattr(ml_dtypes, name)))
        # It has one number in a byte, not two.
        self.assertRaises(TypeError, Cumem.DType.from_object, ml_dtypes.float4_e2m1fn)

    def test_pytorch(self):
        torch = require("torch")
        for name, dtype in DTYPES.items():
            self.assertMeans(name, getattr(torch, name))
            tensor = Cumem.Tensor.from_object(torch.zeros(2, 16, dtype=torch.uint8).view(getattr(torch, name)), context)
            self.assertEqual((tensor.dtype, tensor.shape), (dtype, (2, 16 // Cumem.dtype_get_size(dtype))))
            back = torch.from_dlpack(tensor)
            self.assertEqual((back.dtype, back.shape), (getattr(torch, name), tensor.shape))

    def test_a_wrong_type_says_what_to_pass(self):
        swapped = numpy.dtype("f4").newbyteorder()
        for wrong in None, "", "float", "f\0", swapped, swapped.str, object, numpy.floating, 1.0, True, numpy.ones(2):
            self.assertRaisesRegex(TypeError, "float16, bfloat16", Cumem.DType.from_object, wrong)

    def test_every_call_takes_them(self):
        host, device = new_memory("host", 16), new_memory("device", 16)
        shape, strides, access = numpy.array([2, 2]), numpy.array([4, 8]), Cumem.Access.READ
        for dtype in numpy.float32, "float32":
            strided = [
                Cumem.Tensor.new_strided(device, dtype, shape, strides),
                Cumem.Tensor.new_for_address(context, host.get_address(), dtype, shape, strides, access, host),
                Cumem.Tensor.new_for_cuda_address(context, device.get_address(), dtype, shape, strides, access, device),
            ]
            self.assertEqual({tensor.strides for tensor in strided}, {(4, 8)})
            for tensor in (
                *strided,
                Cumem.Tensor.new(host, dtype, shape),
                Cumem.Tensor.new_pitched(context, dtype, shape),
            ):
                self.assertEqual((tensor.dtype, tensor.shape), (Cumem.DType.FLOAT32, (2, 2)))
            self.assertEqual(Cumem.Array.new(context, dtype, 1, 4).get_dtype(), Cumem.DType.FLOAT32)
            self.assertEqual((Cumem.dtype_get_size(dtype), Cumem.DType.get_name(dtype)), (4, "float32"))


def list_floats(dtype):
    """Return edge cases, and numbers at, next to and halfway between a type's own."""
    size, generator = numpy.dtype(dtype).itemsize, random.Random(1)
    codes = [generator.getrandbits(8 * size) for _ in range(60)] if size > 1 else range(256)
    numbers = [0.0, -0.0, 0.1, 1e-320, -1e-60, 1e-45, 1e-40, 1e300, math.inf, -math.inf, math.nan, 65520, 2**100]
    for code in codes:
        with numpy.errstate(all="ignore"):
            low, high = numpy.array([code, code ^ 1], f"u{size}").view(dtype).astype(float)
            middle = float(low / 2 + high / 2)
        if math.isfinite(middle):
            numbers += [float(low), middle, math.nextafter(middle, 0), math.nextafter(middle, math.inf), middle * 1.125]
    return numbers


class Numbers(TestCase):
    def fill(self, dtype, number):
        tensor = Cumem.Tensor.new(new_memory("host", b"?" * 16), dtype, [1])
        tensor.set(number)
        return bytes(tensor)

    def assertRounds(self, dtype, numbers):
        for number in numbers:
            with numpy.errstate(all="ignore"):
                self.assertEqual(self.fill(dtype, number), numpy.array([dtype(number)]).tobytes(), (dtype, number))

    def test_floats_round_as_in_numpy(self):
        for dtype in numpy.float16, numpy.float32, numpy.float64:
            self.assertRounds(dtype, list_floats(dtype))
        for dtype in numpy.complex64, numpy.complex128:
            self.assertRounds(dtype, [0, True, 0.1, 0.1 - 1e300j])

    def test_floats_round_as_in_ml_dtypes(self):
        ml_dtypes = require("ml_dtypes")
        for name in ML_NAMES:
            numbers = map(float, list_floats(getattr(ml_dtypes, name)))
            with self.subTest(name), numpy.errstate(over="ignore"):
                # Some of its conversions round a double to single precision first, and so round twice.
                self.assertRounds(getattr(ml_dtypes, name), [float(numpy.float32(number)) for number in numbers])
        for number in [step / 8 for step in range(-60, 60)] + [-0.0, math.inf, -math.inf, math.nan]:
            code = numpy.array([ml_dtypes.float4_e2m1fn(number)]).tobytes()[0]
            self.assertEqual(self.fill("float4_e2m1fn_x2", number), bytes([code | code << 4]), number)

    def test_known_bit_patterns(self):
        codes = {"bfloat16": 0x3F80, "float8_e4m3fn": 0x38, "float8_e5m2": 0x3C, "float8_e4m3fnuz": 0x40}
        codes |= {"float8_e5m2fnuz": 0x40, "float8_e8m0fnu": 0x7F, "float4_e2m1fn_x2": 0x22}
        for name, code in codes.items():
            self.assertEqual(self.fill(name, 1), numpy.array(code, f"u{Cumem.dtype_get_size(name)}").tobytes(), name)
        self.assertEqual(self.fill("bfloat16", math.nextafter(1 + 2**-8, 2)), numpy.uint16(0x3F81).tobytes())

    def test_integers(self):
        for dtype in (numpy.dtype(name).type for name in NUMPY_NAMES if "int" in name):
            limits = numpy.iinfo(dtype)
            self.assertRounds(dtype, [limits.min, limits.max, 0, True, 2.9, -0.9, enum.IntEnum("Kind", "A").A])
            for number in limits.min - 1, limits.max + 1, math.inf:
                self.assertRaises(OverflowError, self.fill, dtype, number)
            self.assertRaises(ValueError, self.fill, dtype, math.nan)
        self.assertRounds(numpy.bool_, [0, 2, 0.5, 1j])
        self.assertRaises(TypeError, self.fill, "float32", 1j)

    def test_assignment_and_cuda_arrays(self):
        tensor, texture = Cumem.Tensor.new_pitched(context, "f4", [2, 2]), Cumem.Array.new(context, "f4", 1, 2, 2)
        texture.set(fractions.Fraction(1, 4))
        texture.copy_to(tensor)
        tensor[:, 1] = 7
        self.assertEqual(bytes(tensor), numpy.array([0.25, 7] * 2, "f4").tobytes())
        tensor[0] = numpy.float32(3)
        self.assertEqual(bytes(tensor), numpy.array([3, 3, 0.25, 7], "f4").tobytes())


class Copies(TestCase):
    def test_tensors_copy_and_pickle_by_value(self):
        values = numpy.arange(12, dtype="u2").reshape(3, 4)
        for kind in KINDS:
            for duplicate in copy.copy, copy.deepcopy, lambda tensor: pickle.loads(pickle.dumps(tensor)):
                for key in numpy.s_[::-1, 1::2], numpy.s_[1, 2], numpy.s_[:0]:
                    tensor = Cumem.Tensor.new(new_memory(kind, values.tobytes()), "bfloat16", values.shape)[key]
                    result = duplicate(tensor)
                    tensor.set(0)
                    tensor.close()
                    self.assertEqual((result.dtype, result.shape), (Cumem.DType.BFLOAT16, values[key].shape))
                    self.assertEqual(bytes(result), values[key].tobytes())
                    self.assertEqual(result.get_memory().get_kind().value_nick, kind.replace("registered", "pinned"))

    def test_another_process_unpickles(self):
        # It imports nothing of Cumem's itself, as a spawned worker may not.
        script = self.new_folder() / "worker.py"
        tensor = Cumem.Tensor.new(new_memory("device", b"abcd"), "int16", [2])
        for value, shown, expected in (
            (tensor, "x.shape, bytes(x)", "(2,) b'abcd'"),
            (tensor.dtype, "x.value_nick", "int16"),
        ):
            script.write_text(f"import pickle; x = pickle.loads({pickle.dumps(value)!r}); print({shown})")
            self.assertPrints(run_python(script), expected + "\n")
