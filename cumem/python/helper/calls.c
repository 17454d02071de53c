/* Lets a signal's exception cancel a blocking call, and reach its caller. */
#include "config.h"

#include "cumem/python/helper/helper.h"

#include <sys/syscall.h>
#include <unistd.h>

/* Taking the GIL from a busy thread takes 5 ms, so it is not done each time that Cumem asks. */
#define CHECK_INTERVAL (35 * G_TIME_SPAN_MILLISECOND)

static _Thread_local HelperCall *current;
static PyObject *method_class;

void
helper_call_begin (HelperCall *call)
{
  *call = (HelperCall){ .outer = current };
  current = call;
}

void
helper_call_end (HelperCall *call)
{
  current = call->outer;
  if (G_LIKELY (call->type == NULL))
    return;

  /* The outer call ends with it too, since PyGObject drops what a virtual method raises. */
  if (current != NULL && current->type == NULL)
    {
      PyErr_NormalizeException (&call->type, &call->value, &call->traceback);
      current->type = Py_NewRef (call->type);
      current->value = Py_NewRef (call->value);
      current->traceback = Py_XNewRef (call->traceback);
    }
  PyErr_Restore (call->type, call->value, call->traceback);
}

void
helper_call_run_signal_handlers (void)
{
  if (current != NULL && current->type == NULL && PyErr_CheckSignals () < 0)
    PyErr_Fetch (&current->type, &current->value, &current->traceback);
}

static gboolean
is_interrupted (void)
{
  HelperCall *call = current;

  if (call == NULL)
    return FALSE;

  /* Python runs signal handlers on the main thread only. */
  if (call->type == NULL && g_get_monotonic_time () >= call->next_check && syscall (SYS_gettid) == getpid ())
    {
      PyGILState_STATE state = PyGILState_Ensure ();

      if (!PyErr_Occurred ())
        helper_call_run_signal_handlers ();
      PyGILState_Release (state);
      call->next_check = g_get_monotonic_time () + CHECK_INTERVAL;
    }
  return call->type != NULL;
}

/* A signal that arrives late in a failing call is handled inside GLib.Error.__init__(). PyGObject then prints the
 * handler's exception, which leaves it in sys.last_value, and raises this RuntimeError in its place. */
static void
recover_printed_exception (void)
{
  static const char *const names[] = { "last_exc", "last_type", "last_value", "last_traceback" };
  PyObject *type, *value, *traceback, *printed;
  g_autoptr (PyObject) message = NULL;

  if (PyErr_Occurred () != PyExc_RuntimeError)
    return;

  PyErr_Fetch (&type, &value, &traceback);
  message = PyObject_Str (value);
  printed = PySys_GetObject ("last_value");
  PyErr_Restore (type, value, traceback);
  if (message == NULL || PyUnicode_CompareWithASCIIString (message, "Converting the GError failed") != 0 ||
      printed == NULL || !PyExceptionInstance_Check (printed))
    return;

  PyErr_SetObject ((PyObject *) Py_TYPE (printed), printed);
  /* These would keep the caller's frames alive. */
  PyErr_Fetch (&type, &value, &traceback);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (PySys_GetObject (names[i]) != NULL)
      PySys_SetObject (names[i], NULL);
  PyErr_Restore (type, value, traceback);
}

/* An introspected function, called as a HelperCall. It binds as a Python function does, and has the attributes of the
 * function that it wraps. */
typedef struct
{
  PyObject parent;
  PyObject *function;
} Interruptible;

static PyObject *
interruptible_new (PyTypeObject *type, PyObject *args, PyObject *keywords)
{
  PyObject *function;
  PyObject *self = PyArg_ParseTuple (args, "O", &function) ? PyType_GenericAlloc (type, 0) : NULL;

  if (self != NULL)
    ((Interruptible *) self)->function = Py_NewRef (function);
  return self;
}

static void
interruptible_dealloc (PyObject *self)
{
  G_GNUC_UNUSED g_autoptr (PyObject) type = (PyObject *) Py_TYPE (self);

  Py_DecRef (((Interruptible *) self)->function);
  PyObject_Free (self);
}

static PyObject *
interruptible_call (PyObject *self, PyObject *args, PyObject *keywords)
{
  HelperCall call;
  PyObject *result;

  helper_call_begin (&call);
  result = PyObject_Call (((Interruptible *) self)->function, args, keywords);
  if (result == NULL)
    recover_printed_exception ();
  else if (call.type != NULL)
    Py_CLEAR (result);
  helper_call_end (&call);
  return result;
}

static PyObject *
interruptible_bind (PyObject *self, PyObject *instance, PyObject *type)
{
  if (instance == NULL || instance == Py_None)
    return Py_NewRef (self);
  return PyObject_CallFunctionObjArgs (method_class, self, instance, NULL);
}

static PyObject *
interruptible_get_attribute (PyObject *self, PyObject *name)
{
  const char *own[] = { "__class__", "__call__", "__get__" };

  for (gsize i = 0; i < G_N_ELEMENTS (own); i++)
    if (PyUnicode_CompareWithASCIIString (name, own[i]) == 0)
      return PyObject_GenericGetAttr (self, name);
  return PyObject_GetAttr (((Interruptible *) self)->function, name);
}

static PyObject *
interruptible_repr (PyObject *self)
{
  return PyObject_Repr (((Interruptible *) self)->function);
}

gboolean
helper_set_up_calls (PyObject *module)
{
  PyType_Slot slots[] = {
    { Py_tp_new, interruptible_new },
    { Py_tp_dealloc, interruptible_dealloc },
    { Py_tp_call, interruptible_call },
    { Py_tp_descr_get, interruptible_bind },
    { Py_tp_getattro, interruptible_get_attribute },
    { Py_tp_repr, interruptible_repr },
    { 0 },
  };
  PyType_Spec spec = { "_helper.Interruptible", sizeof (Interruptible), 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_METHOD_DESCRIPTOR, slots };
  g_autoptr (PyObject) type = PyType_FromSpec (&spec);

  cumem_set_interrupt_func (is_interrupted);
  return type != NULL && PyModule_AddObjectRef (module, "Interruptible", type) == 0 &&
         helper_import_from ("types", "MethodType", &method_class);
}
