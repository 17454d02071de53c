/* A GMainContext that another event loop polls. PyGObject cannot call g_main_context_query(). */
#include "config.h"

#include "cumem/python/helper/helper.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define CAPSULE_NAME "GMainContext"

/* One for the new context, and one each for GLib's default and worker contexts, which the first call may create. */
#define DESCRIPTORS_NEEDED 3

static void
destroy_capsule (PyObject *capsule)
{
  GMainContext *context = PyCapsule_GetPointer (capsule, CAPSULE_NAME);

  WITHOUT_GIL (g_main_context_unref (context));
}

/* GLib aborts if a main context cannot have its descriptor. */
static gboolean
check_descriptors (void)
{
  int fds[DESCRIPTORS_NEEDED];
  int n_open = 0;

  while (n_open < DESCRIPTORS_NEEDED && (fds[n_open] = eventfd (0, EFD_CLOEXEC)) >= 0)
    n_open++;
  if (n_open < DESCRIPTORS_NEEDED)
    PyErr_SetFromErrno (PyExc_OSError);

  for (int i = 0; i < n_open; i++)
    close (fds[i]);
  return n_open == DESCRIPTORS_NEEDED;
}

static gpointer
do_nothing (gpointer data)
{
  return data;
}

/* The first GTask starts GLib's worker thread, and GLib aborts if it cannot. */
static gboolean
check_thread (void)
{
  GThread *thread;

  if (g_type_from_name ("GTask") != G_TYPE_INVALID)
    return TRUE;

  thread = g_thread_try_new ("cumem-probe", do_nothing, NULL, NULL);
  if (thread == NULL)
    {
      errno = EAGAIN;
      PyErr_SetFromErrno (PyExc_OSError);
      return FALSE;
    }
  g_thread_join (thread);
  g_type_ensure (G_TYPE_TASK);
  return TRUE;
}

static PyObject *
new_main_context (PyObject *module, PyObject *unused)
{
  g_autoptr (GMainContext) context = NULL;
  PyObject *capsule;

  if (!check_descriptors () || !check_thread ())
    return NULL;

  context = g_main_context_new_with_flags (G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING);
  capsule = PyCapsule_New (context, CAPSULE_NAME, destroy_capsule);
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

/* Dispatches what is ready, then fills `fds` with what to poll. Returns the timeout in milliseconds, or -1. If more is
 * ready, a descriptor says so too. */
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

  if (timeout == 0)
    g_main_context_wakeup (context);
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

  INTERRUPTIBLY (timeout = iterate (context, fds));
  if (!helper_check (NULL))
    return NULL;

  for (guint i = 0; i < fds->len; i++)
    {
      g_autoptr (PyObject) fd = PyLong_FromLong (g_array_index (fds, GPollFD, i).fd);

      if (fd == NULL || PySet_Add (readers, fd) < 0)
        return NULL;
    }
  return Py_BuildValue ("iO", timeout, readers);
}

static PyObject *
wake_main_context (PyObject *module, PyObject *capsule)
{
  GMainContext *context = PyCapsule_GetPointer (capsule, CAPSULE_NAME);

  if (context == NULL)
    return NULL;
  g_main_context_wakeup (context);
  return Py_NewRef (Py_None);
}

PyMethodDef helper_main_context_functions[] = {
  { "new_main_context", new_main_context, METH_NOARGS },
  { "call_in_main_context", call_in_main_context, METH_VARARGS },
  { "iterate_main_context", iterate_main_context, METH_O },
  { "wake_main_context", wake_main_context, METH_O },
  { NULL },
};
