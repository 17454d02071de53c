/* Callbacks to give to PyGObject, which prints and drops what a callback raises. Written in Python they could not
 * prevent that, since a signal's handler can run before a function's first statement. */
#include "config.h"

#include "cumem/python/helper/helper.h"

/* post (append, *values, **more_values) */
static PyObject *
post (PyObject *module, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  Py_ssize_t length = n_args - 1 + (keywords != NULL ? PyTuple_Size (keywords) : 0);
  g_autoptr (PyObject) values = PyTuple_New (n_args > 0 ? length : -1);

  if (values == NULL)
    return NULL;
  for (Py_ssize_t i = 0; i < length; i++)
    PyTuple_SetItem (values, i, Py_NewRef (args[i + 1]));
  return PyObject_CallFunctionObjArgs (args[0], values, NULL);
}

/* call_or_cancel (function, errors, cancellable, *arguments) */
static PyObject *
call_or_cancel (PyObject *module, PyObject *args)
{
  g_autoptr (PyObject) own = PyTuple_GetSlice (args, 0, 3);
  g_autoptr (PyObject) arguments = PyTuple_GetSlice (args, 3, PY_SSIZE_T_MAX);
  g_autoptr (PyObject) result = NULL, type = NULL, value = NULL, traceback = NULL;
  PyObject *function, *errors;
  GCancellable *cancellable;

  if (own == NULL || arguments == NULL ||
      !PyArg_ParseTuple (own, "OO!O&", &function, &PyList_Type, &errors, helper_to_cancellable, &cancellable))
    return NULL;

  if (PyList_Size (errors) > 0)
    return Py_NewRef (Py_None);
  result = PyObject_CallObject (function, arguments);
  if (result != NULL)
    return Py_NewRef (Py_None);

  PyErr_Fetch (&type, &value, &traceback);
  PyErr_NormalizeException (&type, &value, &traceback);
  if (traceback != NULL)
    PyException_SetTraceback (value, traceback);
  WITHOUT_GIL (g_cancellable_cancel (cancellable));
  return PyList_Append (errors, value) == 0 ? Py_NewRef (Py_None) : NULL;
}

typedef struct
{
  GCancellable *source;
  gulong handler;
} Forwarding;

static void
on_cancelled (GCancellable *source, gpointer target)
{
  g_cancellable_cancel (target);
}

static void
release_target (gpointer target, GClosure *closure)
{
  g_object_unref (target);
}

/* Not g_cancellable_disconnect(), which deadlocks inside another handler of the same cancellable. */
static void
end_forwarding (Forwarding *forwarding)
{
  g_signal_handler_disconnect (forwarding->source, forwarding->handler);
  g_object_unref (forwarding->source);
  g_free (forwarding);
}

static void
destroy_forwarding (PyObject *capsule)
{
  end_forwarding (PyCapsule_GetPointer (capsule, NULL));
}

static PyObject *
forward_cancellation (PyObject *module, PyObject *args)
{
  GCancellable *source, *target;
  Forwarding *forwarding;
  PyObject *capsule;

  if (!PyArg_ParseTuple (args, "O&O&", helper_to_cancellable, &source, helper_to_cancellable, &target))
    return NULL;

  forwarding = g_new (Forwarding, 1);
  forwarding->source = g_object_ref (source);
  forwarding->handler =
      g_signal_connect_data (source, "cancelled", G_CALLBACK (on_cancelled), g_object_ref (target), release_target, 0);
  if (g_cancellable_is_cancelled (source))
    g_cancellable_cancel (target);

  capsule = PyCapsule_New (forwarding, NULL, destroy_forwarding);
  if (capsule == NULL)
    end_forwarding (forwarding);
  return capsule;
}

PyMethodDef helper_callback_functions[] = {
  { "post", WITH_KEYWORDS (post) },
  { "call_or_cancel", call_or_cancel, METH_VARARGS },
  { "forward_cancellation", forward_cancellation, METH_VARARGS },
  { NULL },
};
