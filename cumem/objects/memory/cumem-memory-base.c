#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/base/cumem-workers.h"
#include "cumem/core/order/cumem-history.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/memory/cumem-memory-base-private.h"

enum
{
  PROP_CONTEXT = 1,
  PROP_SIZE,
  PROP_FLAGS,
  PROP_ADDRESS,
  PROP_ACCESS,
  PROP_OWNER,
  PROP_KIND,
};

static GObjectClass *parent_class; /* set once, by the first of the classes */

static CumemMemory *
get_self (CumemMemory *self)
{
  return self;
}

void
cumem_memory_base_memory_iface_init (CumemMemoryInterface *iface)
{
  iface->get_storage = get_self;
}

CumemMemoryBase *
cumem_memory_base_find (CumemMemory *memory, GError **error)
{
  CumemMemoryInterface *iface;
  CumemMemory *storage;

  if (G_LIKELY (cumem_memory_is_built_in (memory)))
    return (CumemMemoryBase *) memory;

  iface = CUMEM_MEMORY_GET_IFACE (memory);
  storage = iface->get_storage != NULL ? iface->get_storage (memory) : NULL;
  if (cumem_memory_is_built_in (storage))
    return (CumemMemoryBase *) storage;

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_FAILED,
               _ ("Cannot use a %s: its get_storage method must return one of Cumem's own memories"),
               G_OBJECT_TYPE_NAME (memory));
  return NULL;
}

static gboolean
hold_span (CumemMemoryBase *self, CumemSpan *span, GError **error)
{
  if (!cumem_process_check (error))
    return FALSE;

  g_mutex_lock (&self->lock);
  *span = (CumemSpan){ self->block != NULL ? cumem_block_ref (self->block) : NULL, self->address, self->size };
  g_mutex_unlock (&self->lock);

  if (G_LIKELY (span->block != NULL))
    return TRUE;
  if (!self->initialised)
    return cumem_object_fail_uninitialised (self, error);

  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED, _ ("Cannot use the %s of %zu bytes: it has been closed"),
               G_OBJECT_TYPE_NAME (self), self->size);
  return FALSE;
}

gboolean
cumem_memory_acquire (CumemMemory *self, CumemAccess access, CumemSpan *span, GError **error)
{
  CumemMemoryBase *base = cumem_memory_base_find (self, error);

  if (base == NULL || !hold_span (base, span, error))
    return FALSE;
  if (G_LIKELY (!base->read_only || !(access & CUMEM_ACCESS_WRITE)))
    return TRUE;

  cumem_span_clear (span);
  g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_READ_ONLY,
               _ ("Cannot write to the %s of %zu bytes: it is read-only; copy it to other memory first"),
               G_OBJECT_TYPE_NAME (base), base->size);
  return FALSE;
}

gboolean
cumem_memory_acquire_range (CumemMemory *self, CumemAccess access, gsize offset, gsize size, CumemSpan *span,
                            GError **error)
{
  if (!cumem_memory_acquire (self, access, span, error))
    return FALSE;

  if (size > span->size || offset > span->size - size)
    {
      g_set_error (error, CUMEM_ERROR, CUMEM_ERROR_OUT_OF_RANGE,
                   _ ("Cannot use %zu bytes at offset %zu: the memory has %zu bytes"), size, offset, span->size);
      cumem_span_clear (span);
      return FALSE;
    }

  *span = cumem_span_slice (span, offset, size);
  return TRUE;
}

void
cumem_memory_base_close (CumemMemoryBase *self)
{
  g_autoptr (CumemBlock) block = NULL;
  g_autoptr (GMutexLocker) locker = cumem_process_is_forked () ? NULL : g_mutex_locker_new (&self->lock);

  block = g_steal_pointer (&self->block);
}

gboolean
cumem_memory_base_is_closed (CumemMemoryBase *self)
{
  g_autoptr (GMutexLocker) locker = cumem_process_is_forked () ? NULL : g_mutex_locker_new (&self->lock);

  return self->block == NULL;
}

static void
free_fences (gpointer fences)
{
  cumem_fence_set_clear (fences);
  g_free (fences);
}

static gboolean
is_idle (CumemBlock *block)
{
  CumemFenceSet fences = { 0 };
  gboolean idle = TRUE;

  cumem_history_collect (&(CumemSpan){ block, block->address, block->size }, &fences, NULL);
  for (guint i = 0; idle && i < fences.length; i++)
    idle = cumem_fence_poll (cumem_fence_set_get (&fences, i));

  /* Dropping a fence may run an owner's finalizer, which must not happen inside a garbage collector. */
  if (fences.length > 0)
    cumem_workers_run (CUMEM_WORKER_NOTIFIER, free_fences, g_memdup2 (&fences, sizeof fences));
  return idle;
}

gboolean
cumem_memory_base_is_exclusive (CumemMemoryBase *self)
{
  g_autoptr (GMutexLocker) locker = cumem_process_is_forked () ? NULL : g_mutex_locker_new (&self->lock);
  CumemBlock *block = self->block;

  return locker != NULL && block != NULL && g_atomic_int_get (&block->refs) == 1 && is_idle (block);
}

/* Takes the bytes of a memory that one of the plain constructors has made. */
static gboolean
initable_init (GInitable *initable, GCancellable *cancellable, GError **error)
{
  CumemMemoryBase *self = (CumemMemoryBase *) initable;
  g_autoptr (CumemMemory) created = NULL;
  CumemMemoryBase *source;

  if (self->initialised)
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !cumem_context_check (self->context, error))
    return FALSE;

  if (self->address != 0 || (self->kind == CUMEM_MEMORY_KIND_REGISTERED && self->size == 0))
    created = cumem_memory_base_new_for_address (self->context, self->kind, self->address, self->size,
                                                 self->read_only ? CUMEM_ACCESS_READ : CUMEM_ACCESS_READ_WRITE,
                                                 self->owner, error);
  else
    created = cumem_memory_allocate (self->context, NULL, self->kind, self->size, self->flags, NULL, error);
  if (created == NULL)
    return FALSE;

  source = (CumemMemoryBase *) created;
  self->address = source->address;
  self->block = g_steal_pointer (&source->block);
  self->initialised = TRUE;
  g_clear_object (&self->owner);
  return TRUE;
}

void
cumem_memory_base_initable_iface_init (GInitableIface *iface)
{
  iface->init = initable_init;
}

void
cumem_memory_base_finalize (GObject *object)
{
  CumemMemoryBase *self = (CumemMemoryBase *) object;

  /* Nobody could close these any more. */
  for (GSList *link = self->brackets; link != NULL; link = link->next)
    cumem_bracket_close (link->data, NULL);
  g_slist_free (self->brackets);

  g_clear_pointer (&self->block, cumem_block_unref);
  g_clear_object (&self->owner);
  g_clear_object (&self->context);
  g_mutex_clear (&self->lock);

  parent_class->finalize (object);
}

static void
base_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemMemoryBase *self = (CumemMemoryBase *) object;

  switch (id)
    {
    case PROP_CONTEXT:
      g_value_set_object (value, self->context);
      break;
    case PROP_SIZE:
      g_value_set_uint64 (value, self->size);
      break;
    case PROP_FLAGS:
      g_value_set_flags (value, self->flags);
      break;
    case PROP_ADDRESS:
      g_value_set_uint64 (value, cumem_memory_get_address (CUMEM_MEMORY (object)));
      break;
    case PROP_ACCESS:
      g_value_set_flags (value, self->read_only ? CUMEM_ACCESS_READ : CUMEM_ACCESS_READ_WRITE);
      break;
    case PROP_KIND:
      g_value_set_enum (value, self->kind);
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
base_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemMemoryBase *self = (CumemMemoryBase *) object;

  if (self->initialised)
    {
      g_warning ("The property '%s' of a %s cannot be set after initialisation", pspec->name,
                 G_OBJECT_TYPE_NAME (self));
      return;
    }

  switch (id)
    {
    case PROP_CONTEXT:
      g_set_object (&self->context, g_value_get_object (value));
      break;
    case PROP_SIZE:
      self->size = g_value_get_uint64 (value);
      break;
    case PROP_FLAGS:
      self->flags = g_value_get_flags (value);
      break;
    case PROP_ADDRESS:
      self->address = g_value_get_uint64 (value);
      break;
    case PROP_ACCESS:
      self->read_only = !(g_value_get_flags (value) & CUMEM_ACCESS_WRITE);
      break;
    case PROP_OWNER:
      g_set_object (&self->owner, g_value_get_object (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

void
cumem_memory_base_class_init (GObjectClass *klass)
{
  /* None is a construct property: GObject would set each of those on every new object, which costs more than all
   * the rest of an allocation. */
  GParamSpec *properties[] = {
    [PROP_CONTEXT] = g_param_spec_object ("context", "Context", "The context; set before initialisation",
                                          CUMEM_TYPE_CONTEXT, CUMEM_PARAM_WRITE),
    [PROP_SIZE] = g_param_spec_uint64 ("size", "Size", "The size in bytes; set before initialisation", 0, G_MAXSIZE, 0,
                                       CUMEM_PARAM_WRITE),
    [PROP_FLAGS] = g_param_spec_flags ("flags", "Flags", "How to allocate; set before initialisation",
                                       CUMEM_TYPE_ALLOC_FLAGS, 0, CUMEM_PARAM_WRITE),
    [PROP_ADDRESS] = g_param_spec_uint64 ("address", "Address",
                                          "The first byte; set before initialisation to borrow rather than allocate", 0,
                                          G_MAXUINT64, 0, CUMEM_PARAM_WRITE),
    [PROP_ACCESS] =
        g_param_spec_flags ("access", "Access", "What may be done with the bytes; set before initialisation",
                            CUMEM_TYPE_ACCESS, CUMEM_ACCESS_READ_WRITE, CUMEM_PARAM_WRITE),
    [PROP_OWNER] = g_param_spec_object ("owner", "Owner", "What keeps borrowed bytes alive; set before initialisation",
                                        G_TYPE_OBJECT, G_PARAM_WRITABLE | G_PARAM_STATIC_STRINGS),
    [PROP_KIND] = g_param_spec_enum ("kind", "Kind", "Where the bytes live", CUMEM_TYPE_MEMORY_KIND,
                                     CUMEM_MEMORY_KIND_HOST, CUMEM_PARAM_READ),
  };

  if (parent_class == NULL)
    parent_class = g_type_class_peek_parent (klass);
  klass->finalize = cumem_memory_base_finalize;
  klass->get_property = base_get_property;
  klass->set_property = base_set_property;
  for (guint id = 1; id < G_N_ELEMENTS (properties); id++)
    g_object_class_install_property (klass, id, properties[id]);
}

void
cumem_memory_base_init (CumemMemoryBase *self, CumemMemoryKind kind)
{
  self->kind = kind;
  g_mutex_init (&self->lock);
}
