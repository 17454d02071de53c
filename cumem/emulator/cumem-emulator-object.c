/* The table of handles. */
#include "config.h"

#include "cumem/emulator/cumem-emulator-private.h"

/* Far from the small numbers that a caller may pass by mistake, and exact in JavaScript. */
#define FIRST_HANDLE G_GUINT64_CONSTANT (0xe000000000)
#define HANDLE_STEP 16

static GHashTable *objects;
static guint64 next_handle = FIRST_HANDLE;
static gsize n_counted;

gpointer
emu_object_add (EmuObject *object, const EmuClass *class, EmuContext *context)
{
  if (objects == NULL)
    objects = g_hash_table_new (NULL, NULL);

  *object = (EmuObject){ class, emu_pointer (next_handle), context, { .data = object } };
  next_handle += HANDLE_STEP;
  n_counted += class->counted;
  g_hash_table_insert (objects, object->handle, object);
  if (context != NULL)
    g_queue_push_tail_link (&context->objects, &object->link);

  return object->handle;
}

gpointer
emu_object_find (gconstpointer handle, const EmuClass *class)
{
  EmuObject *object = objects != NULL ? g_hash_table_lookup (objects, handle) : NULL;

  return object != NULL && object->class == class ? object : NULL;
}

void
emu_object_remove (EmuObject *object)
{
  n_counted -= object->class->counted;
  g_hash_table_remove (objects, object->handle);
  if (object->context != NULL)
    g_queue_unlink (&object->context->objects, &object->link);
}

void
emu_object_destroy (EmuObject *object)
{
  emu_object_remove (object);
  object->class->destroy (object);
}

CUresult
emu_object_release (EmuCall *call, gconstpointer handle, const EmuClass *class)
{
  EmuObject *object = emu_object_find (handle, class);

  if (object != NULL && object->context != NULL)
    {
      EMU_TRY (emu_call_use_context (call, object->context));
      object = emu_object_find (handle, class);
    }
  if (object == NULL)
    return CUDA_ERROR_INVALID_HANDLE;

  emu_object_destroy (object);
  return call->fault;
}

gsize
emu_object_count (void)
{
  return n_counted;
}
