/* Cumem.Memory as a sequence of bytes: its length, views and indices. */
#include "config.h"

#include "cumem/python/helper/helper.h"

static gboolean
locate_slice (PyObject *key, Py_ssize_t length, gsize *offset, gsize *size)
{
  Py_ssize_t start, stop, step;

  if (PySlice_Unpack (key, &start, &stop, &step) < 0)
    return FALSE;
  if (step != 1)
    {
      helper_raise_message (PyExc_ValueError,
                            _ ("A slice of a memory cannot have the step %d. A slice of a Cumem.Tensor can"),
                            Py_BuildValue ("(N)", PyObject_GetAttrString (key, "step")));
      return FALSE;
    }

  *size = PySlice_AdjustIndices (length, &start, &stop, step);
  *offset = start;
  return TRUE;
}

static gboolean
locate_index (PyObject *key, Py_ssize_t length, gsize *offset, gsize *size)
{
  /* An index too large for Py_ssize_t is clamped, and then fails the range check. */
  Py_ssize_t index = PyNumber_AsSsize_t (key, NULL);

  if (index == -1 && PyErr_Occurred ())
    return FALSE;
  if (index < -length || index >= length)
    {
      helper_raise_message (PyExc_IndexError, _ ("The index %d is outside a memory of %d bytes"),
                            Py_BuildValue ("(On)", key, length));
      return FALSE;
    }

  *offset = index < 0 ? index + length : index;
  *size = 1;
  return TRUE;
}

static gboolean
locate (CumemMemory *memory, PyObject *key, gsize *offset, gsize *size)
{
  Py_ssize_t length = (Py_ssize_t) MIN (cumem_memory_get_size (memory), (gsize) PY_SSIZE_T_MAX);

  return (PySlice_Check (key) ? locate_slice : locate_index) (key, length, offset, size);
}

static PyObject *
view (CumemMemory *memory, gsize offset, gsize size)
{
  CumemMemory *part;
  GError *error = NULL;

  WITHOUT_GIL (part = cumem_memory_view (memory, offset, size, &error));
  return helper_return_object (part, error);
}

static PyObject *
memory_length (PyObject *self, PyObject *unused)
{
  CumemMemory *memory;

  return helper_to_memory (self, &memory) ? PyLong_FromSize_t (cumem_memory_get_size (memory)) : NULL;
}

static PyObject *
memory_view (PyObject *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *values[2] = { NULL };
  CumemMemory *memory;
  gsize offset, size;

  if (!helper_parse_arguments (args, n_args, keywords, "offset", "size", FALSE, values) ||
      !helper_to_memory (self, &memory) || !helper_to_size (values[0], &offset) || !helper_to_size (values[1], &size))
    return NULL;
  return view (memory, offset, size);
}

static PyObject *
locate_key (PyObject *module, PyObject *args)
{
  PyObject *key;
  CumemMemory *memory;
  gsize offset, size;

  if (!PyArg_ParseTuple (args, "O&O", helper_to_memory, &memory, &key) || !locate (memory, key, &offset, &size))
    return NULL;
  return Py_BuildValue ("(nn)", (Py_ssize_t) offset, (Py_ssize_t) size);
}

static PyObject *
memory_get_item (PyObject *self, PyObject *key)
{
  CumemMemory *memory;
  gsize offset, size;
  guint8 byte = 0;
  GError *error = NULL;

  if (!helper_to_memory (self, &memory) || !locate (memory, key, &offset, &size))
    return NULL;
  if (PySlice_Check (key))
    return view (memory, offset, size);

  INTERRUPTIBLY (cumem_memory_read (memory, offset, &byte, size, &error));
  return helper_check (error) ? PyLong_FromLong (byte) : NULL;
}

PyMethodDef helper_sequence_functions[] = {
  { "locate", locate_key, METH_VARARGS, "Return the offset and size that an index or a slice stands for." },
  { NULL },
};

PyMethodDef helper_sequence_methods[] = {
  { "view", WITH_KEYWORDS (memory_view),
    "view($self, /, offset, size)\n--\n\nReturn another memory for a part of the same bytes." },
  { "__len__", memory_length, METH_NOARGS, "__len__($self, /)\n--\n\nReturn the size in bytes." },
  { "__getitem__", memory_get_item, METH_O,
    "__getitem__($self, key, /)\n--\n\nReturn a view for a slice, or the value of one byte for an index." },
  { NULL },
};
