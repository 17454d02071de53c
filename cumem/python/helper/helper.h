/* The part of the Python override that needs C: the buffer protocol, capsules and the most frequent calls.
 *
 * It keeps to Python's stable ABI and does not link to PyGObject, so one build serves every version of both.
 * Every call into Cumem releases the GIL: any of them may wait for a stream that runs a Python function. */
#pragma once

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cumem/cumem.h>
#include <glib/gi18n-lib.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PyObject, Py_DecRef)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Py_buffer, PyBuffer_Release)

/* Raises `type` with the message `format % values`, and returns NULL. It takes ownership of the tuple, which is
 * NULL if building it raised. PyErr_Format() cannot take a translation: its format must be ASCII. */
PyObject *helper_raise_message (PyObject *type, const char *format, PyObject *values);

/* Runs a statement without the GIL. */
#define WITHOUT_GIL(statement)                                                                                         \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    PyThreadState *thread_state = PyEval_SaveThread ();                                                                \
    statement;                                                                                                         \
    PyEval_RestoreThread (thread_state);                                                                               \
  }                                                                                                                    \
  G_STMT_END

/* For a PyMethodDef. */
#define WITH_KEYWORDS(function) (PyCFunction) (function), METH_FASTCALL | METH_KEYWORDS

gboolean helper_import_pygobject (void);

/* Parses the arguments of a METH_FASTCALL function that has two parameters into `values`, which start as NULL. This
 * avoids building the tuple that PyArg_ParseTupleAndKeywords() needs. */
gboolean helper_parse_arguments (PyObject *const *args, Py_ssize_t n_args, PyObject *keywords, const char *first,
                                 const char *second, gboolean second_is_optional, PyObject *values[2]);

/* Converters for the "O&" format. The objects are borrowed from their wrappers. */
int helper_to_size (PyObject *object, gsize *size);
int helper_to_memory (PyObject *object, CumemMemory **memory);
int helper_to_tensor (PyObject *object, CumemTensor **tensor);
int helper_to_context (PyObject *object, CumemContext **context);
int helper_to_context_or_null (PyObject *object, CumemContext **context);
int helper_to_stream_or_null (PyObject *object, CumemStream **stream);

/* Gets a C-contiguous buffer, or raises an exception that says what to do. Release the view either way. */
gboolean helper_get_buffer (PyObject *object, gboolean writable, Py_buffer *view);

/* Each takes ownership of the error and, if it is set, raises it as a GLib.Error. The first also takes ownership of
 * the object. */
PyObject *helper_return_object (gpointer object, GError *error);
PyObject *helper_return_true (GError *error);

extern PyMethodDef helper_sequence_methods[];
extern PyMethodDef helper_sequence_functions[];
extern PyMethodDef helper_memory_functions[];
extern PyMethodDef helper_buffer_functions[];
extern PyMethodDef helper_tensor_functions[];
extern PyMethodDef helper_dlpack_functions[];
extern PyMethodDef helper_main_context_functions[];
