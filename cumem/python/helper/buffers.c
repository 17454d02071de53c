/* Keeps Python objects and buffers alive for C code, which may release them on any thread. */
#include "config.h"

#include "cumem/python/helper/helper.h"

static void
release_object (gpointer object)
{
  PyGILState_STATE state;

  /* Once the interpreter is shutting down, taking the GIL would end or hang this thread. */
  if (!Py_IsInitialized ())
    return;

  state = PyGILState_Ensure ();
  Py_DecRef (object);
  PyGILState_Release (state);
}

static PyObject *
new_owner (PyObject *module, PyObject *object)
{
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);

  g_object_set_data_full (owner, "cumem-python-object", Py_NewRef (object), release_object);
  return helper_return_object (owner, NULL);
}

/* The capsule keeps the buffer exported, so that its owner cannot resize or close it. */
static void
release_view (PyObject *capsule)
{
  g_autofree Py_buffer *view = PyCapsule_GetPointer (capsule, NULL);

  PyBuffer_Release (view);
}

static PyObject *
new_view_holder (Py_buffer **view)
{
  Py_buffer *empty = g_new0 (Py_buffer, 1);
  PyObject *capsule = PyCapsule_New (empty, NULL, release_view);

  if (capsule == NULL)
    g_clear_pointer (&empty, g_free);
  *view = empty;
  return capsule;
}

static PyObject *
hold_buffer (PyObject *module, PyObject *args)
{
  PyObject *object;
  int writable;
  Py_buffer *view;
  g_autoptr (PyObject) holder = new_view_holder (&view);

  if (holder == NULL || !PyArg_ParseTuple (args, "Op", &object, &writable) ||
      !helper_get_buffer (object, writable, view))
    return NULL;

  return Py_BuildValue ("NnNO", PyLong_FromVoidPtr (view->buf), view->len, PyBool_FromLong (view->readonly), holder);
}

static PyObject *
get_address (PyObject *module, PyObject *object)
{
  g_auto (Py_buffer) view = { 0 };

  return PyObject_GetBuffer (object, &view, PyBUF_STRIDED_RO) == 0 ? PyLong_FromVoidPtr (view.buf) : NULL;
}

/* Only a GObject can be handed to PyGObject from here, and a GBytesIcon is GIO's simplest one that holds a GBytes. */
static PyObject *
box_bytes (PyObject *module, PyObject *object)
{
  Py_buffer *view;
  g_autoptr (PyObject) holder = new_view_holder (&view);
  g_autoptr (GBytes) bytes = NULL;

  if (holder == NULL || !helper_get_buffer (object, FALSE, view))
    return NULL;

  bytes = g_bytes_new_with_free_func (view->buf, view->len, release_object, g_steal_pointer (&holder));
  return helper_return_object (g_bytes_icon_new (bytes), NULL);
}

PyMethodDef helper_buffer_functions[] = {
  { "new_owner", new_owner, METH_O },
  { "hold_buffer", hold_buffer, METH_VARARGS },
  { "get_address", get_address, METH_O },
  { "box_bytes", box_bytes, METH_O },
  { NULL },
};
