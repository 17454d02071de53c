/* DLPack capsules. A consumer that takes the structure renames the capsule. A capsule that was never consumed deletes
 * the structure when it is destroyed. */
#include "config.h"

#include "cumem/python/helper/helper.h"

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
new_dlpack_capsule (PyObject *module, PyObject *args)
{
  gsize address;
  int legacy;
  PyObject *capsule;

  if (!PyArg_ParseTuple (args, "O&p", helper_to_size, &address, &legacy))
    return NULL;

  capsule = PyCapsule_New ((gpointer) address, formats[legacy].name, destroy_capsule);
  if (capsule == NULL)
    delete_structure ((gpointer) address, legacy);
  return capsule;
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

  WITHOUT_GIL (tensor = cumem_tensor_new_from_dlpack (context, managed, formats[format].flags, stream, &error));
  return helper_return_object (tensor, error);
}

PyMethodDef helper_dlpack_functions[] = {
  { "new_dlpack_capsule", new_dlpack_capsule, METH_VARARGS },
  { "take_dlpack_capsule", take_dlpack_capsule, METH_VARARGS },
  { NULL },
};
