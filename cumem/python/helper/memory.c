/* The methods of Cumem.Memory that take buffers or are called most often. */
#include "config.h"

#include "cumem/python/helper/helper.h"

#include <sys/mman.h>

#define HUGE_PAGE_SIZE ((gsize) 2 << 20)

typedef gpointer (*NewFunc) (CumemContext *context, gsize size, GError **error);

static PyObject *
allocate (NewFunc new_memory, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *values[2] = { NULL };
  CumemContext *context;
  gsize size;
  gpointer memory;
  GError *error = NULL;

  if (!helper_parse_arguments (args, n_args, keywords, "context", "size", FALSE, values) ||
      !helper_to_context (values[0], &context) || !helper_to_size (values[1], &size))
    return NULL;

  INTERRUPTIBLY (memory = new_memory (context, size, &error));
  return helper_return_object (memory, error);
}

#define DEFINE_NEW(kind)                                                                                               \
  static PyObject *new_##kind (PyObject *module, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)         \
  {                                                                                                                    \
    return allocate ((NewFunc) cumem_##kind##_memory_new, args, n_args, keywords);                                     \
  }

DEFINE_NEW (device)
DEFINE_NEW (pinned)
DEFINE_NEW (managed)
DEFINE_NEW (host)

static PyObject *
memory_write (PyObject *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *values[2] = { NULL };
  g_auto (Py_buffer) view = { 0 };
  CumemMemory *memory;
  gsize offset = 0;
  GError *error = NULL;

  if (!helper_parse_arguments (args, n_args, keywords, "data", "offset", TRUE, values) ||
      !helper_to_memory (self, &memory) || (values[1] != NULL && !helper_to_size (values[1], &offset)) ||
      !helper_get_buffer (values[0], self, FALSE, &view))
    return NULL;

  INTERRUPTIBLY (cumem_memory_write (memory, offset, view.buf, view.len, &error));
  return helper_return_true (error);
}

static PyObject *
memory_read_into (PyObject *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *values[2] = { NULL };
  g_auto (Py_buffer) view = { 0 };
  CumemMemory *memory;
  gsize offset = 0;
  GError *error = NULL;

  if (!helper_parse_arguments (args, n_args, keywords, "buffer", "offset", TRUE, values) ||
      !helper_to_memory (self, &memory) || (values[1] != NULL && !helper_to_size (values[1], &offset)) ||
      !helper_get_buffer (values[0], self, TRUE, &view))
    return NULL;

  INTERRUPTIBLY (cumem_memory_read (memory, offset, view.buf, view.len, &error));
  return helper_return_true (error);
}

/* Page faults on new memory cost more than the copy that fills it, and huge pages need far fewer faults. */
static void
prefer_huge_pages (char *data, gsize size)
{
  gsize head = -(guintptr) data % HUGE_PAGE_SIZE;

  if (size >= head + HUGE_PAGE_SIZE)
    madvise (data + head, (size - head) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}

static PyObject *
memory_to_bytes (PyObject *self, PyObject *unused)
{
  g_autoptr (PyObject) bytes = NULL;
  CumemMemory *memory;
  gsize size;
  char *data;
  GError *error = NULL;

  if (!helper_to_memory (self, &memory))
    return NULL;

  size = cumem_memory_get_size (memory);
  bytes = PyBytes_FromStringAndSize (NULL, (Py_ssize_t) MIN (size, (gsize) PY_SSIZE_T_MAX));
  if (bytes == NULL)
    return NULL;

  data = PyBytes_AsString (bytes);
  prefer_huge_pages (data, size);
  INTERRUPTIBLY (cumem_memory_read (memory, 0, data, size, &error));
  return helper_check (error) ? g_steal_pointer (&bytes) : NULL;
}

static PyObject *
memory_copy_from (PyObject *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *values[2] = { NULL };
  CumemMemory *memory, *source;
  CumemStream *stream = NULL;
  GError *error = NULL;

  if (!helper_parse_arguments (args, n_args, keywords, "source", "stream", TRUE, values) ||
      !helper_to_memory (self, &memory) || !helper_to_memory (values[0], &source) ||
      (values[1] != NULL && !helper_to_stream_or_null (values[1], &stream)))
    return NULL;

  INTERRUPTIBLY (cumem_memory_copy_from (memory, source, stream, &error));
  return helper_return_true (error);
}

static PyObject *
memory_set_from_bytes (PyObject *self, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  PyObject *values[2] = { NULL };
  g_auto (Py_buffer) view = { 0 };
  g_autoptr (GBytes) pattern = NULL;
  CumemMemory *memory;
  CumemStream *stream = NULL;
  GError *error = NULL;

  if (!helper_parse_arguments (args, n_args, keywords, "pattern", "stream", TRUE, values) ||
      !helper_to_memory (self, &memory) || (values[1] != NULL && !helper_to_stream_or_null (values[1], &stream)) ||
      !helper_get_buffer (values[0], self, FALSE, &view))
    return NULL;

  /* A copy, since an overriding method may keep the pattern. */
  pattern = g_bytes_new (view.buf, view.len);
  INTERRUPTIBLY (cumem_memory_set (memory, pattern, stream, &error));
  return helper_return_true (error);
}

static PyMethodDef methods[] = {
  { "write", WITH_KEYWORDS (memory_write),
    "write($self, /, data, offset=0)\n--\n\n"
    "Copy all of a C-contiguous buffer into the memory at `offset`, and wait for it to arrive." },
  { "read_into", WITH_KEYWORDS (memory_read_into),
    "read_into($self, /, buffer, offset=0)\n--\n\n"
    "Fill a writable C-contiguous buffer with the bytes from `offset` on." },
  { "copy_from", WITH_KEYWORDS (memory_copy_from),
    "copy_from($self, /, source, stream=None)\n--\n\n"
    "Copy a memory of the same size into this one: queued on `stream`, or finished on return." },
  { "_set_from_bytes", WITH_KEYWORDS (memory_set_from_bytes), "The fast path of set(), for a bytes object." },
  { "__bytes__", memory_to_bytes, METH_NOARGS, "__bytes__($self, /)\n--\n\nReturn a copy of the contents." },
  { NULL },
};

static gboolean
add_methods (PyObject *class, PyMethodDef *table)
{
  for (; table->ml_name != NULL; table++)
    {
      g_autoptr (PyObject) method = PyDescr_NewMethod ((PyTypeObject *) class, table);

      if (method == NULL || PyObject_SetAttrString (class, table->ml_name, method) < 0)
        return FALSE;
    }
  return TRUE;
}

static PyObject *
add_memory_methods (PyObject *module, PyObject *args)
{
  PyObject *class;

  if (!PyArg_ParseTuple (args, "O!", &PyType_Type, &class) || !add_methods (class, methods) ||
      !add_methods (class, helper_sequence_methods))
    return NULL;
  return Py_NewRef (Py_None);
}

#define NEW_ENTRY(kind)                                                                                                \
  {                                                                                                                    \
    "new_" #kind, WITH_KEYWORDS (new_##kind),                                                                          \
        "new_" #kind "(context, size)\n--\n\nAllocate `size` bytes, of undefined contents, from the context's pool."   \
  }

PyMethodDef helper_memory_functions[] = {
  NEW_ENTRY (device),
  NEW_ENTRY (pinned),
  NEW_ENTRY (managed),
  NEW_ENTRY (host),
  { "add_memory_methods", add_memory_methods, METH_VARARGS },
  { NULL },
};
