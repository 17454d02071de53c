/* DLPack capsules. A consumer that takes the structure renames the capsule. A capsule that was never consumed deletes
 * the structure when it is destroyed. */
#include "config.h"

#include "cumem/python/helper/helper.h"

#define DLPACK_MAJOR 1
#define DLPACK_DEVICE_CUDA 2

/* The first fields of a DLTensor, with which the legacy structure begins. */
typedef struct
{
  gpointer data;
  gint32 device_type;
  gint32 device_id;
} TensorHead;

/* The first fields of a DLManagedTensorVersioned. */
typedef struct
{
  guint32 major;
  guint32 minor;
  gpointer unused[2];
  guint64 flags;
  TensorHead tensor;
} VersionedHead;

static const struct
{
  CumemDlpackFlags flags;
  const char *name;
  const char *used_name;
} formats[] = {
  { CUMEM_DLPACK_FLAGS_NONE, "dltensor_versioned", "used_dltensor_versioned" },
  { CUMEM_DLPACK_FLAGS_LEGACY, "dltensor", "used_dltensor" },
};

/* Returns an index into `formats`, or -1 for anything but an unused DLPack capsule. It raises nothing. */
static int
find_format (PyObject *capsule)
{
  for (int i = 0; i < (int) G_N_ELEMENTS (formats); i++)
    if (PyCapsule_IsValid (capsule, formats[i].name))
      return i;
  return -1;
}

/* The deleter can run Python code, which must not see or lose a pending exception. */
static void
delete_structure (gpointer managed, int format)
{
  PyObject *type, *value, *traceback;

  PyErr_Fetch (&type, &value, &traceback);
  WITHOUT_GIL (cumem_dlpack_delete ((guintptr) managed, formats[format].flags));
  PyErr_Restore (type, value, traceback);
}

static void
destroy_capsule (PyObject *capsule)
{
  int format = find_format (capsule);

  if (format >= 0)
    delete_structure (PyCapsule_GetPointer (capsule, formats[format].name), format);
}

static PyObject *
wrap_structure (gpointer managed, int format)
{
  PyObject *capsule = PyCapsule_New (managed, formats[format].name, destroy_capsule);

  if (capsule == NULL)
    delete_structure (managed, format);
  return capsule;
}

static PyObject *
new_dlpack_capsule (PyObject *module, PyObject *args)
{
  gsize address;
  int legacy;

  if (!PyArg_ParseTuple (args, "O&p", helper_to_size, &address, &legacy))
    return NULL;

  return wrap_structure ((gpointer) address, legacy);
}

static PyObject *
take_dlpack_capsule (PyObject *module, PyObject *args)
{
  PyObject *capsule;
  CumemContext *context;
  CumemStream *stream;
  CumemTensor *tensor;
  gpointer managed;
  int format;
  GError *error = NULL;

  if (!PyArg_ParseTuple (args, "OO&O&", &capsule, helper_to_context_or_null, &context, helper_to_stream_or_null,
                         &stream))
    return NULL;

  format = find_format (capsule);
  if (format < 0)
    return helper_raise_message (PyExc_ValueError, _ ("%r is not a DLPack capsule, or has been used already"),
                                 PyTuple_Pack (1, capsule));

  managed = PyCapsule_GetPointer (capsule, formats[format].name);
  if (PyCapsule_SetName (capsule, formats[format].used_name) < 0)
    return NULL;

  INTERRUPTIBLY (tensor = cumem_tensor_new_from_dlpack (context, managed, formats[format].flags, stream, &error));
  return helper_return_object (tensor, error);
}

static PyObject *
get_capsule_device (PyObject *module, PyObject *capsule)
{
  int format = find_format (capsule);
  gpointer managed = format >= 0 ? PyCapsule_GetPointer (capsule, formats[format].name) : NULL;
  const TensorHead *tensor = &(TensorHead){ 0 };

  if (managed != NULL && formats[format].flags == CUMEM_DLPACK_FLAGS_LEGACY)
    tensor = managed;
  else if (managed != NULL && ((VersionedHead *) managed)->major == DLPACK_MAJOR)
    tensor = &((VersionedHead *) managed)->tensor;
  return Py_BuildValue ("(ii)", tensor->device_type, tensor->device_id);
}

/* A producer's C exchange table, from DLPack 1.3. Its functions need the GIL, and raise when they return non-zero. */
typedef struct ExchangeTable ExchangeTable;

struct ExchangeTable
{
  guint32 major;
  guint32 minor;
  const ExchangeTable *older; /* nullable; the last field that every major version has */
  gpointer allocate;
  int (*export_object) (PyObject *object, VersionedHead **managed);
  gpointer import_object;
  gpointer describe_object;
  int (*get_current_stream) (gint32 device_type, gint32 device_id, gpointer *stream);
};

static const ExchangeTable *
find_table (PyObject *capsule)
{
  const char *name = "dlpack_exchange_api";
  const ExchangeTable *table = PyCapsule_IsValid (capsule, name) ? PyCapsule_GetPointer (capsule, name) : NULL;

  while (table != NULL && table->major != DLPACK_MAJOR)
    table = table->older;
  return table;
}

/* The caller then uses __dlpack__, which raises the exception that the protocol prescribes. */
static PyObject *
return_none (void)
{
  if (PyErr_Occurred () && !PyErr_ExceptionMatches (PyExc_Exception))
    return NULL;
  PyErr_Clear ();
  return Py_NewRef (Py_None);
}

static PyObject *
export_with_table (PyObject *module, PyObject *args)
{
  PyObject *capsule, *object;
  const ExchangeTable *table;
  VersionedHead *managed = NULL;

  if (!PyArg_ParseTuple (args, "OO", &capsule, &object))
    return NULL;

  table = find_table (capsule);
  if (table == NULL || table->export_object == NULL || table->export_object (object, &managed) != 0)
    return return_none ();
  return wrap_structure (managed, 0);
}

static PyObject *
get_table_stream (PyObject *module, PyObject *args)
{
  PyObject *capsule;
  const ExchangeTable *table;
  int ordinal;
  gpointer stream = NULL;

  if (!PyArg_ParseTuple (args, "Oi", &capsule, &ordinal))
    return NULL;

  table = find_table (capsule);
  if (table == NULL || table->get_current_stream == NULL ||
      table->get_current_stream (DLPACK_DEVICE_CUDA, ordinal, &stream) != 0)
    return return_none ();
  return PyLong_FromVoidPtr (stream);
}

PyMethodDef helper_dlpack_functions[] = {
  { "new_dlpack_capsule", new_dlpack_capsule, METH_VARARGS },
  { "take_dlpack_capsule", take_dlpack_capsule, METH_VARARGS },
  { "get_capsule_device", get_capsule_device, METH_O },
  { "export_with_table", export_with_table, METH_VARARGS },
  { "get_table_stream", get_table_stream, METH_VARARGS },
  { NULL },
};
