/* Converts arguments and results between Python and C. */
#include "config.h"

#include "cumem/python/helper/helper.h"

/* The first fields of PyGObject and struct _PyGObject_Functions, from pygobject.h, whose layouts are stable. They are
 * declared here so that the build does not need PyGObject's development files. */
typedef struct
{
  PyObject parent;
  GObject *instance; /* NULL if __init__ never ran */
} Wrapper;

typedef struct
{
  gpointer unused[3];
  PyObject *(*wrap) (GObject *instance);
} Functions;

static const Functions *pygobject;
static PyObject *object_class;
static PyObject *error_class;

PyObject *
helper_raise_message (PyObject *type, const char *format, PyObject *values)
{
  g_autoptr (PyObject) tuple = values;
  g_autoptr (PyObject) text = tuple != NULL ? PyUnicode_FromString (format) : NULL;
  g_autoptr (PyObject) message = text != NULL ? PyUnicode_Format (text, tuple) : NULL;

  if (message != NULL)
    PyErr_SetObject (type, message);
  return NULL;
}

gboolean
helper_import_from (const char *module_name, const char *name, PyObject **value)
{
  g_autoptr (PyObject) module = PyImport_ImportModule (module_name);

  *value = module != NULL ? PyObject_GetAttrString (module, name) : NULL;
  return *value != NULL;
}

gboolean
helper_import_pygobject (void)
{
  g_autoptr (PyObject) capsule = NULL;

  if (!helper_import_from ("gi._gi", "_PyGObject_API", &capsule))
    return FALSE;

  pygobject = PyCapsule_GetPointer (capsule, "gobject._PyGObject_API");
  return pygobject != NULL && helper_import_from ("gi.repository.GObject", "Object", &object_class) &&
         helper_import_from ("gi.repository.GLib", "Error", &error_class);
}

gboolean
helper_parse_arguments (PyObject *const *args, Py_ssize_t n_args, PyObject *keywords, const char *first,
                        const char *second, gboolean second_is_optional, PyObject *values[2])
{
  Py_ssize_t n_keywords = keywords != NULL ? PyTuple_Size (keywords) : 0;
  gboolean valid = n_args + n_keywords <= 2;

  for (Py_ssize_t i = 0; valid && i < n_args; i++)
    values[i] = args[i];
  for (Py_ssize_t i = 0; valid && i < n_keywords; i++)
    {
      PyObject *keyword = PyTuple_GetItem (keywords, i);
      int slot = PyUnicode_CompareWithASCIIString (keyword, first) != 0;

      valid = values[slot] == NULL && (slot == 0 || PyUnicode_CompareWithASCIIString (keyword, second) == 0);
      values[slot] = args[n_args + i];
    }

  if (valid && values[0] != NULL && (values[1] != NULL || second_is_optional))
    return TRUE;

  helper_raise_message (PyExc_TypeError,
                        second_is_optional
                            ? _ ("Expected the argument '%s' and optionally '%s', once each, and no other")
                            : _ ("Expected the arguments '%s' and '%s', once each, and no other"),
                        Py_BuildValue ("(ss)", first, second));
  return FALSE;
}

static void
raise_type_error (PyObject *object, GType type, const char *expected)
{
  g_autoptr (PyObject) name = PyType_GetName (Py_TYPE (object));
  const char *format = _ ("Expected a %s, but got %s");

  if (type == CUMEM_TYPE_MEMORY)
    format = _ ("Expected a %s, but got %s. For a buffer use write(), and for an array Cumem.Tensor.copy_from()");
  else if (type == CUMEM_TYPE_STREAM)
    format = _ ("Expected a %s, but got %s. Wrap another library's stream with Cumem.Stream.new_wrapped()");
  if (name != NULL)
    helper_raise_message (PyExc_TypeError, format, Py_BuildValue ("(sO)", expected, name));
}

static gpointer
unwrap (PyObject *object, GType type, const char *type_name)
{
  GObject *instance =
      PyObject_TypeCheck (object, (PyTypeObject *) object_class) ? ((Wrapper *) object)->instance : NULL;

  if (G_TYPE_CHECK_INSTANCE_TYPE (instance, type))
    return instance;

  raise_type_error (object, type, type_name);
  return NULL;
}

int
helper_to_size (PyObject *object, gsize *size)
{
  g_autoptr (PyObject) integer = PyNumber_Index (object);

  if (integer == NULL)
    return FALSE;

  *size = PyLong_AsSize_t (integer);
  if (*size == G_MAXSIZE && PyErr_Occurred ())
    {
      PyErr_Clear ();
      helper_raise_message (PyExc_OverflowError, _ ("%s not in range 0 to %s"),
                            Py_BuildValue ("(OK)", integer, (unsigned long long) G_MAXSIZE));
      return FALSE;
    }
  return TRUE;
}

int
helper_to_object (PyObject *object, GObject **instance)
{
  *instance = unwrap (object, G_TYPE_OBJECT, "GObject.Object");
  return *instance != NULL;
}

int
helper_to_cancellable (PyObject *object, GCancellable **cancellable)
{
  *cancellable = unwrap (object, G_TYPE_CANCELLABLE, "Gio.Cancellable");
  return *cancellable != NULL;
}

int
helper_to_memory (PyObject *object, CumemMemory **memory)
{
  *memory = unwrap (object, CUMEM_TYPE_MEMORY, "Cumem.Memory");
  return *memory != NULL;
}

int
helper_to_tensor (PyObject *object, CumemTensor **tensor)
{
  *tensor = unwrap (object, CUMEM_TYPE_TENSOR, "Cumem.Tensor");
  return *tensor != NULL;
}

int
helper_to_context (PyObject *object, CumemContext **context)
{
  *context = unwrap (object, CUMEM_TYPE_CONTEXT, "Cumem.Context");
  return *context != NULL;
}

int
helper_to_context_or_null (PyObject *object, CumemContext **context)
{
  *context = NULL;
  return object == Py_None || helper_to_context (object, context);
}

int
helper_to_stream_or_null (PyObject *object, CumemStream **stream)
{
  *stream = object != Py_None ? unwrap (object, CUMEM_TYPE_STREAM, "Cumem.Stream or None") : NULL;
  return object == Py_None || *stream != NULL;
}

gboolean
helper_check (GError *error)
{
  g_autoptr (GError) owned = error;
  g_autofree char *message = NULL;
  g_autoptr (PyObject) exception = NULL;

  if (PyErr_Occurred ())
    return FALSE;
  if (G_LIKELY (owned == NULL))
    return TRUE;

  message = g_utf8_make_valid (owned->message, -1);
  exception = PyObject_CallFunction (error_class, "ssi", message, g_quark_to_string (owned->domain), owned->code);
  if (exception != NULL)
    PyErr_SetObject (error_class, exception);
  return FALSE;
}

PyObject *
helper_return_object (gpointer object, GError *error)
{
  PyObject *wrapper = helper_check (error) ? pygobject->wrap (object) : NULL;

  if (wrapper != NULL)
    g_object_unref (object);
  else if (object != NULL)
    WITHOUT_GIL (g_object_unref (object));
  return wrapper;
}

PyObject *
helper_return_true (GError *error)
{
  return helper_check (error) ? Py_NewRef (Py_True) : NULL;
}
