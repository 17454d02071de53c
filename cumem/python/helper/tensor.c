/* The calls on the way from a NumPy array to another library's GPU array. Through PyGObject each would take longer than
 * a small upload does. */
#include "config.h"

#include "cumem/python/helper/helper.h"

G_STATIC_ASSERT (sizeof (Py_ssize_t) == sizeof (gint64));

static CumemTensor *
new_tensor_from_view (CumemContext *context, const Py_buffer *view, CumemDType dtype, GError **error)
{
  g_autoptr (CumemMemory) memory = (CumemMemory *) cumem_device_memory_new (context, view->len, error);

  if (memory == NULL || !cumem_memory_write (memory, 0, view->buf, view->len, error))
    return NULL;
  return cumem_tensor_new (memory, dtype, (const gint64 *) view->shape, view->ndim, error);
}

static PyObject *
upload (PyObject *module, PyObject *args)
{
  g_auto (Py_buffer) view = { 0 };
  CumemContext *context;
  CumemTensor *tensor;
  PyObject *array;
  int dtype;
  GError *error = NULL;

  if (!PyArg_ParseTuple (args, "O&Oi", helper_to_context, &context, &array, &dtype) ||
      PyObject_GetBuffer (array, &view, PyBUF_STRIDED_RO) < 0)
    return NULL;
  if (!PyBuffer_IsContiguous (&view, 'C'))
    return Py_NewRef (Py_None);

  INTERRUPTIBLY (tensor = new_tensor_from_view (context, &view, dtype, &error));
  return helper_return_object (tensor, error);
}

static PyObject *
get_dlpack_device (PyObject *module, PyObject *object)
{
  CumemTensor *tensor;
  int type, id;
  GError *error = NULL;

  if (!helper_to_tensor (object, &tensor))
    return NULL;
  return cumem_tensor_get_dlpack_device (tensor, &type, &id, &error) ? Py_BuildValue ("(ii)", type, id)
                                                                     : helper_return_true (error);
}

static PyObject *
export_tensor (PyObject *module, PyObject *args)
{
  CumemTensor *tensor;
  CumemStream *foreign;
  int flags, type, id;
  long long stream;
  guint64 address;
  GError *error = NULL;

  if (!PyArg_ParseTuple (args, "O&i(ii)LO&", helper_to_tensor, &tensor, &flags, &type, &id, &stream,
                         helper_to_stream_or_null, &foreign))
    return NULL;

  INTERRUPTIBLY (address = cumem_tensor_to_dlpack_address (tensor, flags, type, id, stream, foreign, &error));
  if (!helper_check (error))
    {
      if (address != 0)
        WITHOUT_GIL (cumem_dlpack_delete (address, flags));
      return NULL;
    }
  return Py_BuildValue ("(KN)", (unsigned long long) address, PyBool_FromLong (flags & CUMEM_DLPACK_FLAGS_LEGACY));
}

PyMethodDef helper_tensor_functions[] = {
  { "upload", upload, METH_VARARGS },
  { "get_dlpack_device", get_dlpack_device, METH_O },
  { "export_tensor", export_tensor, METH_VARARGS },
  { NULL },
};
