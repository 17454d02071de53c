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

/* A call from Python that a signal can cancel. It keeps what the signal's handler raised. */
typedef struct HelperCall
{
  struct HelperCall *outer;
  gint64 next_check;
  PyObject *type, *value, *traceback;
} HelperCall;

void helper_call_begin (HelperCall *call);
/* Raises the exception, if there is one, in place of any other. */
void helper_call_end (HelperCall *call);
/* If this thread is in a call. It needs the GIL, and raises nothing. */
void helper_call_run_signal_handlers (void);

/* Runs a statement that may block. Pass its error on to one of the helper_return functions. */
#define INTERRUPTIBLY(statement)                                                                                       \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    HelperCall call;                                                                                                   \
    helper_call_begin (&call);                                                                                         \
    WITHOUT_GIL (statement);                                                                                           \
    helper_call_end (&call);                                                                                           \
  }                                                                                                                    \
  G_STMT_END

/* For a PyMethodDef. */
#define WITH_KEYWORDS(function) (PyCFunction) (function), METH_FASTCALL | METH_KEYWORDS

gboolean helper_import_from (const char *module_name, const char *name, PyObject **value);
gboolean helper_import_pygobject (void);

/* Parses the arguments of a METH_FASTCALL function that has two parameters into `values`, which start as NULL. This
 * avoids building the tuple that PyArg_ParseTupleAndKeywords() needs. */
gboolean helper_parse_arguments (PyObject *const *args, Py_ssize_t n_args, PyObject *keywords, const char *first,
                                 const char *second, gboolean second_is_optional, PyObject *values[2]);

/* Converters for the "O&" format. The objects are borrowed from their wrappers. */
int helper_to_size (PyObject *object, gsize *size);
int helper_to_object (PyObject *object, GObject **instance);
int helper_to_cancellable (PyObject *object, GCancellable **cancellable);
int helper_to_memory (PyObject *object, CumemMemory **memory);
int helper_to_tensor (PyObject *object, CumemTensor **tensor);
int helper_to_context (PyObject *object, CumemContext **context);
int helper_to_context_or_null (PyObject *object, CumemContext **context);
int helper_to_stream_or_null (PyObject *object, CumemStream **stream);

/* Gets a C-contiguous buffer, or raises an exception that says what to do. Release the view either way. `user` is
 * the context that the buffer is for, or an object of that context. */
gboolean helper_get_buffer (PyObject *object, PyObject *user, gboolean writable, Py_buffer *view);

/* Bytes that keep `owner` alive. */
GBytes *helper_bytes_new (gconstpointer data, gsize size, PyObject *owner);

/* Each takes ownership of the error and, if it is set, raises it as a GLib.Error, unless an exception has been raised
 * already. The first also takes ownership of the object. */
PyObject *helper_return_object (gpointer object, GError *error);
PyObject *helper_return_true (GError *error);
gboolean helper_check (GError *error);

gboolean helper_set_up_buffers (PyObject *module);
gboolean helper_set_up_calls (PyObject *module);
gboolean helper_set_up_owners (PyObject *module);

extern PyMethodDef helper_sequence_methods[];
extern PyMethodDef helper_sequence_functions[];
extern PyMethodDef helper_memory_functions[];
extern PyMethodDef helper_callback_functions[];
extern PyMethodDef helper_tensor_functions[];
extern PyMethodDef helper_dlpack_functions[];
extern PyMethodDef helper_main_context_functions[];
