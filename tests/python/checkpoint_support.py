"""Writes and reads safetensors files without Cumem."""

import json
import struct

import numpy
import support

NAMES = {"uint8": "U8", "int16": "I16", "int32": "I32", "int64": "I64", "float32": "F32", "bool": "BOOL"}


def entry(dtype, shape, begin, end):
    return {"dtype": dtype, "shape": shape, "data_offsets": [begin, end]}


def pack(header, data=b""):
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def encode(arrays):
    """In the order given, so that the tensors may lie at odd offsets."""
    header, data = {}, b""
    for name, array in arrays.items():
        header[name] = entry(NAMES[array.dtype.name], list(array.shape), len(data), len(data) + array.nbytes)
        data += array.tobytes()
    return pack(header, data)


def decode(contents):
    (length,) = struct.unpack_from("<Q", contents)
    header, data = json.loads(contents[8 : 8 + length]), contents[8 + length :]
    header.pop("__metadata__", None)
    dtypes = {name: dtype for dtype, name in NAMES.items()}
    return {
        name: numpy.frombuffer(data[slice(*fields["data_offsets"])], dtypes[fields["dtype"]]).reshape(fields["shape"])
        for name, fields in header.items()
    }


def count(*shape, dtype="int32"):
    return numpy.arange(1, 1 + numpy.prod(shape, dtype=int)).astype(dtype).reshape(shape)


ARRAYS = {
    "mask": count(3, dtype="bool"),
    "weight": count(5, 7, dtype="float32"),
    "empty": count(0, 7, dtype="int64"),
    "scale": count(dtype="uint8"),
    "größe": count(300, 301, dtype="int16"),
}


class TestCase(support.TestCase):
    def setUp(self):
        self.folder = self.new_folder()
        self.path = self.folder / "model.safetensors"

    def write(self, arrays, name="model.safetensors"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(arrays if isinstance(arrays, bytes) else encode(arrays))
        return path

    def assertArrays(self, actual, expected):
        self.assertCountEqual(actual, expected)
        for name, array in expected.items():
            got = actual[name] if isinstance(actual[name], numpy.ndarray) else support.cumem.to_host(actual[name])
            self.assertEqual((got.dtype, got.shape), (array.dtype, array.shape), name)
            self.assertTrue(numpy.array_equal(got, array), name)

    def assertTensors(self, actual, expected):
        """The same for PyTorch, bit by bit."""
        torch = support.require("torch")
        self.assertCountEqual(actual, expected)
        for name, tensor in expected.items():
            got = actual[name]
            self.assertEqual((got.dtype, got.shape, got.device), (tensor.dtype, tensor.shape, tensor.device), name)
            if tensor.numel():
                self.assertTrue(torch.equal(*(t.contiguous().view(-1).view(torch.uint8) for t in (got, tensor))), name)
