/* Keeps Python objects alive for C code, which may release them on any thread, and shows those references to the
 * garbage collector while that is safe. */
#include "config.h"

#include "cumem/python/helper/helper.h"

#define OWNER_KEY "cumem-python-object"

/* Shared by an owner, the memory or tensor that uses it, and their Claim. The GIL guards the fields. */
typedef struct
{
  PyObject *object; /* the owner's reference; NULL once released */
  GObject *user;    /* not a reference; NULL once disposed */
} Link;

/* An attribute of the user's wrapper. While nothing else needs the bytes, it tells the collector that the owner's
 * reference is its own, so that an object which stores its own memory is an ordinary cycle. */
typedef struct
{
  PyObject parent;
  Link *link;
  guint64 collection; /* the one that `claims` was worked out for */
  gboolean claims;
} Claim;

static PyObject *claim_class;
/* Odd during a collection. The collector visits each object several times and must get the same answer, though other
 * threads go on using Cumem without the GIL. */
static guint64 collection;

static void
release_object (PyObject **location)
{
  PyObject *type, *value, *traceback;
  PyGILState_STATE state;

  /* Once the interpreter is shutting down, taking the GIL would end or hang this thread. */
  if (!Py_IsInitialized ())
    return;

  state = PyGILState_Ensure ();
  PyErr_Fetch (&type, &value, &traceback);
  /* A signal that came during the wait for the bytes would otherwise be raised, and lost, in the object's __del__. */
  helper_call_run_signal_handlers ();
  Py_DecRef (g_steal_pointer (location));
  PyErr_Restore (type, value, traceback);
  PyGILState_Release (state);
}

static void
release_owner (gpointer data)
{
  Link *link = data;

  release_object (&link->object);
  g_atomic_rc_box_release (link);
}

static Link *
new_link (PyObject *object)
{
  Link *link = g_atomic_rc_box_new0 (Link);

  link->object = Py_NewRef (object);
  return link;
}

GBytes *
helper_bytes_new (gconstpointer data, gsize size, PyObject *owner)
{
  return g_bytes_new_with_free_func (data, size, release_owner, new_link (owner));
}

static PyObject *
new_owner (PyObject *module, PyObject *object)
{
  GObject *owner = g_object_new (G_TYPE_OBJECT, NULL);

  g_object_set_data_full (owner, OWNER_KEY, new_link (object), release_owner);
  return helper_return_object (owner, NULL);
}

static void
forget_user (gpointer data, GObject *user)
{
  Link *link = data;

  if (Py_IsInitialized ())
    {
      PyGILState_STATE state = PyGILState_Ensure ();

      link->user = NULL;
      PyGILState_Release (state);
    }
  g_atomic_rc_box_release (link);
}

static CumemMemory *
get_memory (GObject *user)
{
  return CUMEM_IS_TENSOR (user) ? cumem_tensor_get_memory (CUMEM_TENSOR (user)) : CUMEM_MEMORY (user);
}

static gboolean
has_one_reference (gpointer object)
{
  return g_atomic_int_get (&G_OBJECT (object)->ref_count) == 1;
}

static gboolean
is_claiming (Claim *self)
{
  GObject *user = self->link->user;

  if (collection % 2 == 0 || user == NULL || self->link->object == NULL)
    return FALSE;

  if (self->collection != collection)
    self->claims = has_one_reference (user) && has_one_reference (get_memory (user)) &&
                   cumem_memory_is_exclusive (get_memory (user));
  self->collection = collection;
  return self->claims;
}

static int
claim_traverse (PyObject *self, visitproc visit, void *arg)
{
  Py_VISIT (Py_TYPE (self));
  if (is_claiming ((Claim *) self))
    Py_VISIT (((Claim *) self)->link->object);
  return 0;
}

/* Gives the bytes back before the collector takes their object apart. */
static void
claim_finalize (PyObject *object)
{
  Claim *self = (Claim *) object;

  if (is_claiming (self))
    {
      CumemMemory *memory = get_memory (self->link->user);

      self->claims = FALSE;
      WITHOUT_GIL (cumem_memory_close (memory));
    }
}

static void
claim_dealloc (PyObject *self)
{
  G_GNUC_UNUSED g_autoptr (PyObject) type = (PyObject *) Py_TYPE (self);

  PyObject_GC_UnTrack (self);
  g_atomic_rc_box_release (((Claim *) self)->link);
  PyObject_GC_Del (self);
}

static PyObject *
new_claim (PyObject *module, PyObject *args)
{
  GObject *user, *owner;
  Claim *claim;
  Link *link;

  if (!PyArg_ParseTuple (args, "O&O&", helper_to_object, &user, helper_to_object, &owner))
    return NULL;

  link = g_object_get_data (owner, OWNER_KEY);
  claim = (Claim *) PyType_GenericAlloc ((PyTypeObject *) claim_class, 0);
  if (claim == NULL)
    return NULL;

  claim->link = g_atomic_rc_box_acquire (link);
  link->user = user;
  g_object_weak_ref (user, forget_user, g_atomic_rc_box_acquire (link));
  return (PyObject *) claim;
}

static PyObject *
on_collection (PyObject *module, PyObject *const *args, Py_ssize_t n_args, PyObject *keywords)
{
  gboolean starts = n_args > 0 && PyUnicode_CompareWithASCIIString (args[0], "start") == 0;

  collection = (collection | 1) + 1 + starts;
  return Py_NewRef (Py_None);
}

gboolean
helper_set_up_owners (PyObject *module)
{
  static PyMethodDef functions[] = {
    { "new_owner", new_owner, METH_O },
    { "new_claim", new_claim, METH_VARARGS },
    { "on_collection", WITH_KEYWORDS (on_collection) },
    { NULL },
  };
  PyType_Slot slots[] = {
    { Py_tp_traverse, claim_traverse },
    { Py_tp_finalize, claim_finalize },
    { Py_tp_dealloc, claim_dealloc },
    { 0 },
  };
  PyType_Spec spec = { "_helper.Claim", sizeof (Claim), 0,
                       Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots };

  claim_class = PyType_FromSpec (&spec);
  return claim_class != NULL && PyModule_AddFunctions (module, functions) == 0;
}
