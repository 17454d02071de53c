/* The one rule by which every call takes a buffer: plain bytes of any element type, but no object references. */
#include "config.h"

#include "cumem/python/helper/helper.h"

#include <string.h>

/* Keeps a buffer exported, so that its object cannot resize or close it. */
typedef struct
{
  PyObject parent;
  Py_buffer view;
} Holder;

static PyObject *holder_class;
static PyObject *objects_error;
static PyObject *adapter; /* gives a buffer for an array that has none, or raises */

/* The name of a record's field is between colons. */
static gboolean
format_has_objects (const char *format)
{
  gboolean in_name = FALSE;

  for (; *format != '\0' && (in_name || *format != 'O'); format++)
    in_name ^= *format == ':';
  return *format != '\0';
}

static gboolean
dtype_has_objects (PyObject *object)
{
  g_autoptr (PyObject) dtype = PyObject_GetAttrString (object, "dtype");
  g_autoptr (PyObject) answer = dtype != NULL ? PyObject_GetAttrString (dtype, "hasobject") : NULL;

  PyErr_Clear ();
  return answer == Py_True;
}

static gboolean
get_strided_buffer (PyObject *object, PyObject *user, Py_buffer *view)
{
  g_autoptr (PyObject) adapted = NULL;

  if (G_UNLIKELY (!PyObject_CheckBuffer (object)))
    {
      adapted = PyObject_CallFunctionObjArgs (adapter, object, user, NULL);
      if (adapted == NULL)
        return FALSE;
      object = adapted;
    }

  if (PyObject_GetBuffer (object, view, PyBUF_RECORDS_RO) != 0)
    {
      /* Arrays of dates or bfloat16 cannot give a format, so ask for their bytes without one. */
      if (!PyErr_ExceptionMatches (PyExc_Exception))
        return FALSE;
      PyErr_Clear ();
      if (PyObject_GetBuffer (object, view, PyBUF_STRIDED_RO) != 0)
        return FALSE;
    }

  /* A view of some fields of NumPy's records leaves the others out of its format, but not out of its bytes. */
  gboolean shows_all = view->format != NULL && strchr (view->format, '{') == NULL;

  if (!(view->format != NULL && format_has_objects (view->format)) && (shows_all || !dtype_has_objects (object)))
    return TRUE;

  PyErr_SetString (objects_error, _ ("The buffer holds references to Python objects. Pass an array of plain numbers"));
  return FALSE;
}

gboolean
helper_get_buffer (PyObject *object, PyObject *user, gboolean writable, Py_buffer *view)
{
  if (!get_strided_buffer (object, user, view))
    return FALSE;

  if (!PyBuffer_IsContiguous (view, 'C'))
    PyErr_SetString (PyExc_BufferError, _ ("The buffer is not contiguous in C order. Make it so, or copy it with its "
                                           "strides through Cumem.Tensor.from_object()"));
  else if (writable && view->readonly)
    PyErr_SetString (PyExc_BufferError, _ ("The buffer is read-only. Pass a writable one, such as a bytearray"));
  else
    return TRUE;

  return FALSE;
}

static int
holder_traverse (PyObject *self, visitproc visit, void *arg)
{
  Py_VISIT (Py_TYPE (self));
  Py_VISIT (((Holder *) self)->view.obj);
  return 0;
}

static void
holder_dealloc (PyObject *self)
{
  G_GNUC_UNUSED g_autoptr (PyObject) type = (PyObject *) Py_TYPE (self);

  PyObject_GC_UnTrack (self);
  PyBuffer_Release (&((Holder *) self)->view);
  PyObject_GC_Del (self);
}

static PyObject *
new_holder (Py_buffer **view)
{
  Holder *holder = (Holder *) PyType_GenericAlloc ((PyTypeObject *) holder_class, 0);

  *view = holder != NULL ? &holder->view : NULL;
  return (PyObject *) holder;
}

static PyObject *
hold_buffer (PyObject *module, PyObject *args)
{
  PyObject *object, *user;
  int writable;
  Py_buffer *view;
  g_autoptr (PyObject) holder = new_holder (&view);

  if (holder == NULL || !PyArg_ParseTuple (args, "OOp", &object, &user, &writable) ||
      !helper_get_buffer (object, user, writable, view))
    return NULL;

  return Py_BuildValue ("NnNO", PyLong_FromVoidPtr (view->buf), view->len, PyBool_FromLong (view->readonly), holder);
}

/* `values` may be NULL, which gives an empty tuple. */
static PyObject *
new_tuple (const Py_ssize_t *values, int length)
{
  g_autoptr (PyObject) tuple = PyTuple_New (values != NULL ? length : 0);

  for (int i = 0; tuple != NULL && values != NULL && i < length; i++)
    {
      PyObject *value = PyLong_FromSsize_t (values[i]);

      if (value == NULL || PyTuple_SetItem (tuple, i, value) < 0)
        return NULL;
    }
  return g_steal_pointer (&tuple);
}

static PyObject *
hold_elements (PyObject *module, PyObject *object)
{
  Py_buffer *view;
  g_autoptr (PyObject) holder = new_holder (&view);

  if (holder == NULL || !get_strided_buffer (object, Py_None, view))
    return NULL;

  return Py_BuildValue ("NznNNNO", PyLong_FromVoidPtr (view->buf), view->format, view->itemsize,
                        new_tuple (view->shape, view->ndim), new_tuple (view->strides, view->ndim),
                        PyBool_FromLong (view->readonly), holder);
}

static PyObject *
has_buffer (PyObject *module, PyObject *object)
{
  return PyBool_FromLong (PyObject_CheckBuffer (object));
}

static PyObject *
copy_buffer (PyObject *module, PyObject *args)
{
  PyObject *object, *user;
  g_auto (Py_buffer) view = { 0 };
  g_autoptr (PyObject) bytes = NULL;
  Py_buffer untyped;

  if (!PyArg_ParseTuple (args, "OO", &object, &user) || !get_strided_buffer (object, user, &view))
    return NULL;

  /* Python needs some format for a strided copy, but goes by the element's size. */
  untyped = view;
  untyped.format = (char *) "B";
  bytes = PyBytes_FromStringAndSize (NULL, view.len);
  if (bytes == NULL || PyBuffer_ToContiguous (PyBytes_AsString (bytes), &untyped, view.len, 'C') < 0)
    return NULL;
  return g_steal_pointer (&bytes);
}

/* Only a GObject can be handed to PyGObject from here, and a GBytesIcon is GIO's simplest one that holds a GBytes. */
static PyObject *
box_bytes (PyObject *module, PyObject *args)
{
  PyObject *object, *user;
  Py_buffer *view;
  g_autoptr (PyObject) holder = new_holder (&view);
  g_autoptr (GBytes) bytes = NULL;

  if (holder == NULL || !PyArg_ParseTuple (args, "OO", &object, &user) ||
      !helper_get_buffer (object, user, FALSE, view))
    return NULL;

  bytes = helper_bytes_new (view->buf, view->len, holder);
  return helper_return_object (g_bytes_icon_new (bytes), NULL);
}

static PyObject *
set_buffer_adapter (PyObject *module, PyObject *function)
{
  Py_DecRef (adapter);
  adapter = Py_NewRef (function);
  return Py_NewRef (function);
}

gboolean
helper_set_up_buffers (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "has_buffer", has_buffer, METH_O },
    { "hold_buffer", hold_buffer, METH_VARARGS },
    { "hold_elements", hold_elements, METH_O },
    { "copy_buffer", copy_buffer, METH_VARARGS },
    { "box_bytes", box_bytes, METH_VARARGS },
    { "set_buffer_adapter", set_buffer_adapter, METH_O },
    { NULL },
  };
  PyType_Slot slots[] = { { Py_tp_traverse, holder_traverse }, { Py_tp_dealloc, holder_dealloc }, { 0 } };
  PyType_Spec spec = { "_helper.Holder", sizeof (Holder), 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots };
  /* To Tensor.from_object(), references are also one more type that no Cumem.DType has. */
  g_autoptr (PyObject) bases = PyTuple_Pack (2, PyExc_BufferError, PyExc_TypeError);

  objects_error = bases != NULL ? PyErr_NewException ("Cumem.BufferError", bases, NULL) : NULL;
  holder_class = objects_error != NULL ? PyType_FromSpec (&spec) : NULL;
  return holder_class != NULL && PyModule_AddFunctions (module, functions) == 0;
}
