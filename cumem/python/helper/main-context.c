/* A GMainContext that another event loop polls. PyGObject cannot call g_main_context_query(). */
#include "config.h"

#include "cumem/python/helper/helper.h"

#define CAPSULE_NAME "GMainContext"

static void
destroy_capsule (PyObject *capsule)
{
  GMainContext *context = PyCapsule_GetPointer (capsule, CAPSULE_NAME);

  WITHOUT_GIL (g_main_context_unref (context));
}

static PyObject *
new_main_context (PyObject *module, PyObject *unused)
{
  g_autoptr (GMainContext) context = g_main_context_new_with_flags (G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING);
  PyObject *capsule = PyCapsule_New (context, CAPSULE_NAME, destroy_capsule);

  if (capsule != NULL)
    g_main_context_ref (context);
  return capsule;
}

static PyObject *
call_in_main_context (PyObject *module, PyObject *args)
{
  PyObject *capsule, *function, *result;
  GMainContext *context;

  if (!PyArg_ParseTuple (args, "OO", &capsule, &function))
    return NULL;
  context = PyCapsule_GetPointer (capsule, CAPSULE_NAME);
  if (context == NULL)
    return NULL;

  g_main_context_push_thread_default (context);
  result = PyObject_CallNoArgs (function);
  g_main_context_pop_thread_default (context);
  return result;
}

/* Dispatches what is ready, then fills `fds` with what to poll. Returns the timeout in milliseconds, or -1. */
static int
iterate (GMainContext *context, GArray *fds)
{
  int priority, timeout;
  guint capacity;

  g_main_context_push_thread_default (context);
  g_main_context_iteration (context, FALSE);
  g_main_context_prepare (context, &priority);
  do
    {
      capacity = fds->len;
      g_array_set_size (fds, g_main_context_query (context, priority, &timeout, (GPollFD *) fds->data, (int) capacity));
    }
  while (fds->len > capacity);
  g_main_context_pop_thread_default (context);

  return timeout;
}

static PyObject *
iterate_main_context (PyObject *module, PyObject *capsule)
{
  GMainContext *context = PyCapsule_GetPointer (capsule, CAPSULE_NAME);
  g_autoptr (GArray) fds = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  g_autoptr (PyObject) readers = context != NULL ? PySet_New (NULL) : NULL;
  int timeout;

  if (readers == NULL)
    return NULL;

  WITHOUT_GIL (timeout = iterate (context, fds));
  for (guint i = 0; i < fds->len; i++)
    {
      g_autoptr (PyObject) fd = PyLong_FromLong (g_array_index (fds, GPollFD, i).fd);

      if (fd == NULL || PySet_Add (readers, fd) < 0)
        return NULL;
    }
  return Py_BuildValue ("iO", timeout, readers);
}

PyMethodDef helper_main_context_functions[] = {
  { "new_main_context", new_main_context, METH_NOARGS },
  { "call_in_main_context", call_in_main_context, METH_VARARGS },
  { "iterate_main_context", iterate_main_context, METH_O },
  { NULL },
};
