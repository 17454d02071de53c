"""Element types, numbers and arrays as Python's libraries have them."""

import numpy
from support import Cumem, TestCase, context, require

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
