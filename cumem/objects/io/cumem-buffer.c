#include "config.h"

#include "cumem/cumem-buffer.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-figures.h"
#include "cumem/base/cumem-process.h"
#include "cumem/core/order/cumem-operation.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-pool-private.h"
#include "cumem/objects/context/cumem-stream-private.h"
#include "cumem/objects/io/cumem-buffer-private.h"
#include "cumem/objects/io/cumem-buffer-store.h"
#include "cumem/objects/memory/cumem-memory-private.h"

/**
 * SECTION:cumem-buffer
 * @title: CumemBuffer
 * @short_description: Memory that grows
 *
 * A buffer collects bytes whose number is not known in advance, in memory from a #CumemPool. Appends take amortised
 * constant time. From 16 MiB on, a device buffer grows in place where the device has
 * %CUMEM_DEVICE_FEATURES_VIRTUAL_MEMORY: nothing is copied, and its address stays. Any other moves to a larger block.
 *
 * Its work is queued on #CumemBuffer:stream, or finished on return if that is %NULL. A call that fails leaves the
 * contents as they were. Every function is thread-safe, and calls take effect one after the other.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemBuffer) buffer = cumem_buffer_new (cumem_context_get_pool (context, CUMEM_MEMORY_KIND_DEVICE), stream);
 *
 * if (cumem_buffer_append_bytes (buffer, header, &error) && cumem_buffer_append (buffer, frame, &error))
 *   packet = cumem_buffer_get_memory (buffer, &error);
 * ]|
 */

struct _CumemBuffer
{
  GObject parent_instance;

  CumemPool *pool;
  GRecMutex lock; /* guards the rest, and is held while a call does its work */
  guint depth;    /* above 1 in the user's code that such a call runs: a finalizer, or the interrupt function */
  CumemStream *stream;
  CumemBufferStore store;
  gboolean closed;

  GMainContext *main_context;
  CumemFigures *figures;  /* made at the first change that has a listener */
  guint64 size, capacity; /* atomic; as the last call left them */

  /* Left to the outermost call, which may still use the contents and an earlier stream. */
  gboolean clears;
  GSList *old_streams;
};

enum
{
  PROP_POOL = 1,
  PROP_STREAM,
  PROP_SIZE,
  PROP_CAPACITY,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (CumemBuffer, cumem_buffer, G_TYPE_OBJECT)

typedef CumemBuffer Locker;

/* In a forked child the lock may be held by a thread that is gone, so it is not taken; calls fail there before they
 * change anything. */
static Locker *
lock (CumemBuffer *self)
{
  if (!cumem_process_is_forked ())
    g_rec_mutex_lock (&self->lock);
  self->depth++;
  return self;
}

static void
publish_figures (CumemBuffer *self)
{
  const CumemFigure figures[] = { { properties[PROP_SIZE], &self->size },
                                  { properties[PROP_CAPACITY], &self->capacity } };

  if ((self->size == self->store.contents.size && self->capacity == self->store.capacity) || cumem_process_is_forked ())
    return;

  if (self->figures == NULL && cumem_figures_have_listener (self))
    self->figures = cumem_figures_start (self, self->main_context, figures, G_N_ELEMENTS (figures));
  __atomic_store_n (&self->size, self->store.contents.size, __ATOMIC_SEQ_CST);
  __atomic_store_n (&self->capacity, self->store.capacity, __ATOMIC_SEQ_CST);
  cumem_figures_changed (self->figures);
}

static void
unlock (Locker *self)
{
  GSList *old_streams = NULL;

  if (self->depth == 1)
    {
      if (self->closed)
        cumem_buffer_store_clear (&self->store);
      if (self->clears)
        self->store.contents.size = 0;
      self->clears = FALSE;
      old_streams = g_steal_pointer (&self->old_streams);
      publish_figures (self);
    }

  self->depth--;
  if (!cumem_process_is_forked ())
    g_rec_mutex_unlock (&self->lock);
  g_slist_free_full (old_streams, g_object_unref);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Locker, unlock)

/* Under the lock. */
static gboolean
check_open (CumemBuffer *self, GError **error)
{
  if (!cumem_process_check (error))
    return FALSE;

  if (self->closed || self->pool == NULL)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_CLOSED,
                           _ ("Cannot use a buffer that was closed, or made without a pool; make a new one"));
      return FALSE;
    }

  if (self->depth > 1)
    {
      g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_BUSY,
                           _ ("Cannot use the memory from a callback of the call that is still working on it"));
      return FALSE;
    }

  self->store.cache = cumem_pool_get_cache (self->pool, error);
  if (self->store.cache == NULL)
    return FALSE;

  self->store.gpu = cumem_context_get_gpu (cumem_pool_get_context (self->pool));
  self->store.kind = cumem_pool_get_kind (self->pool);
  return TRUE;
}

/* Under the lock. */
static gboolean
prepare (CumemBuffer *self, CumemQueue **queue, GError **error)
{
  return check_open (self, error) && cumem_stream_get_queue (self->stream, queue, error);
}

static void
cumem_buffer_dispose (GObject *object)
{
  g_clear_pointer (&CUMEM_BUFFER (object)->figures, cumem_figures_stop);
  G_OBJECT_CLASS (cumem_buffer_parent_class)->dispose (object);
}

static void
cumem_buffer_finalize (GObject *object)
{
  CumemBuffer *self = CUMEM_BUFFER (object);

  cumem_buffer_store_clear (&self->store);
  g_clear_object (&self->stream);
  g_clear_object (&self->pool);
  g_main_context_unref (self->main_context);
  if (!cumem_process_is_forked ())
    g_rec_mutex_clear (&self->lock);

  G_OBJECT_CLASS (cumem_buffer_parent_class)->finalize (object);
}

static void
cumem_buffer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemBuffer *self = CUMEM_BUFFER (object);

  switch (id)
    {
    case PROP_POOL:
      g_value_set_object (value, self->pool);
      break;
    case PROP_STREAM:
      g_value_take_object (value, cumem_buffer_dup_stream (self));
      break;
    case PROP_SIZE:
      g_value_set_uint64 (value, cumem_buffer_get_size (self));
      break;
    case PROP_CAPACITY:
      g_value_set_uint64 (value, cumem_buffer_get_capacity (self));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static void
cumem_buffer_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemBuffer *self = CUMEM_BUFFER (object);

  if (id == PROP_POOL)
    self->pool = g_value_dup_object (value);
  else if (id == PROP_STREAM)
    cumem_buffer_set_stream (self, g_value_get_object (value));
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
}

static void
cumem_buffer_class_init (CumemBufferClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = cumem_buffer_dispose;
  object_class->finalize = cumem_buffer_finalize;
  object_class->get_property = cumem_buffer_get_property;
  object_class->set_property = cumem_buffer_set_property;

  /**
   * CumemBuffer:pool:
   *
   * Where the memory comes from. It counts toward this pool's statistics and limit.
   *
   * Since: 0.1
   */
  properties[PROP_POOL] = g_param_spec_object ("pool", NULL, NULL, CUMEM_TYPE_POOL,
                                               G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS);

  /**
   * CumemBuffer:stream:
   *
   * Where the work is queued, or %NULL to wait for it.
   *
   * Since: 0.1
   */
  properties[PROP_STREAM] = g_param_spec_object ("stream", NULL, NULL, CUMEM_TYPE_STREAM,
                                                 G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS);

  /**
   * CumemBuffer:size:
   *
   * The number of bytes in the buffer. Changes are notified from an idle source, on the thread-default main
   * context of the thread that made the buffer.
   *
   * Since: 0.1
   */
  properties[PROP_SIZE] =
      g_param_spec_uint64 ("size", NULL, NULL, 0, G_MAXUINT64, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  /**
   * CumemBuffer:capacity:
   *
   * The size up to which the buffer needs no more memory. It is notified as #CumemBuffer:size is.
   *
   * Since: 0.1
   */
  properties[PROP_CAPACITY] =
      g_param_spec_uint64 ("capacity", NULL, NULL, 0, G_MAXUINT64, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
cumem_buffer_init (CumemBuffer *self)
{
  g_rec_mutex_init (&self->lock);
  self->main_context = g_main_context_ref_thread_default ();
}

/**
 * cumem_buffer_new:
 * @pool: where the memory comes from
 * @stream: (nullable): where to queue the work, or %NULL to wait for it
 *
 * Makes an empty buffer, which has allocated nothing. This function is thread-safe.
 *
 * Returns: (transfer full): the buffer
 * Since: 0.1
 */
CumemBuffer *
cumem_buffer_new (CumemPool *pool, CumemStream *stream)
{
  g_return_val_if_fail (CUMEM_IS_POOL (pool), NULL);
  g_return_val_if_fail (stream == NULL || CUMEM_IS_STREAM (stream), NULL);

  return g_object_new (CUMEM_TYPE_BUFFER, "pool", pool, "stream", stream, NULL);
}

/**
 * cumem_buffer_get_pool:
 * @self: a buffer
 *
 * Gets #CumemBuffer:pool. This function is thread-safe.
 *
 * Returns: (transfer none): the pool
 * Since: 0.1
 */
CumemPool *
cumem_buffer_get_pool (CumemBuffer *self)
{
  g_return_val_if_fail (CUMEM_IS_BUFFER (self), NULL);

  return self->pool;
}

CumemStream *
cumem_buffer_dup_stream (CumemBuffer *self)
{
  G_GNUC_UNUSED g_autoptr (Locker) locker = lock (self);

  return self->stream != NULL ? g_object_ref (self->stream) : NULL;
}

/**
 * cumem_buffer_get_stream:
 * @self: a buffer
 *
 * Gets #CumemBuffer:stream. Where another thread may change it, read the property instead, which takes a reference.
 *
 * Returns: (transfer none) (nullable): the stream
 * Since: 0.1
 */
CumemStream *
cumem_buffer_get_stream (CumemBuffer *self)
{
  g_autoptr (Locker) locker = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), NULL);

  locker = lock (self);
  return self->stream;
}

/* Makes the new stream wait for earlier writes, for the sake of the caller's own work on it. Cumem's work is ordered by
 * the block's history anyway, so a failure can be ignored. */
static void
order_after_earlier_work (CumemBuffer *self)
{
  CumemQueue *queue = NULL;
  CumemOperation op;

  if (self->stream == NULL || self->store.contents.size == 0 || !prepare (self, &queue, NULL))
    return;

  cumem_operation_init (&op, queue);
  cumem_operation_add (&op, &self->store.contents, CUMEM_ACCESS_READ);
  cumem_operation_run (&op, NULL, NULL, NULL);
}

/**
 * cumem_buffer_set_stream:
 * @self: a buffer
 * @stream: (nullable): where to queue the work from now on, or %NULL to wait for it
 *
 * Sets #CumemBuffer:stream. The new stream waits for the writes that are still queued, so no order is lost. This
 * function is thread-safe.
 *
 * Since: 0.1
 */
void
cumem_buffer_set_stream (CumemBuffer *self, CumemStream *stream)
{
  g_autoptr (Locker) locker = NULL;

  g_return_if_fail (CUMEM_IS_BUFFER (self));
  g_return_if_fail (stream == NULL || CUMEM_IS_STREAM (stream));

  locker = lock (self);
  if (self->stream == stream)
    return;

  if (self->stream != NULL)
    self->old_streams = g_slist_prepend (self->old_streams, self->stream);
  self->stream = stream != NULL ? g_object_ref (stream) : NULL;
  order_after_earlier_work (self);
  g_clear_pointer (&locker, unlock);

  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_STREAM]);
}

/**
 * cumem_buffer_get_size:
 * @self: a buffer
 *
 * Gets #CumemBuffer:size. This function is thread-safe.
 *
 * Returns: the number of bytes, those still queued included; 0 once closed
 * Since: 0.1
 */
gsize
cumem_buffer_get_size (CumemBuffer *self)
{
  g_autoptr (Locker) locker = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), 0);

  locker = lock (self);
  return self->store.contents.size;
}

/**
 * cumem_buffer_get_capacity:
 * @self: a buffer
 *
 * Gets #CumemBuffer:capacity. This function is thread-safe.
 *
 * Returns: the number of bytes that there is room for; 0 once closed
 * Since: 0.1
 */
gsize
cumem_buffer_get_capacity (CumemBuffer *self)
{
  g_autoptr (Locker) locker = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), 0);

  locker = lock (self);
  return self->store.capacity;
}

/**
 * cumem_buffer_get_memory:
 * @self: a buffer
 * @error: return location for a #GError
 *
 * Makes a view of the current contents. It stays valid whatever becomes of @self, and shares its bytes with @self until
 * growth moves those to another block; from then on it keeps the old ones.
 *
 * Fails with %CUMEM_ERROR_CLOSED. This function is thread-safe.
 *
 * Returns: (transfer full): a memory of the pool's kind, or %NULL on error
 * Since: 0.1
 */
CumemMemory *
cumem_buffer_get_memory (CumemBuffer *self, GError **error)
{
  g_autoptr (Locker) locker = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  locker = lock (self);
  if (!check_open (self, error))
    return NULL;
  if (self->store.contents.block == NULL)
    return cumem_pool_alloc (self->pool, 0, CUMEM_ALLOC_FLAGS_NONE, NULL, error);

  return cumem_memory_new_for_span (cumem_pool_get_context (self->pool), self->store.kind, &self->store.contents);
}

/**
 * cumem_buffer_reserve:
 * @self: a buffer
 * @capacity: the size to make room for
 * @error: return location for a #GError
 *
 * Makes #CumemBuffer:capacity at least @capacity. The size and the contents stay.
 *
 * Fails with %CUMEM_ERROR_OUT_OF_MEMORY, with %CUMEM_ERROR_BUSY if the contents must move while a bracket for
 * writing is open on them, and with %CUMEM_ERROR_CLOSED. This function is thread-safe.
 *
 * Returns: %TRUE if there is room
 * Since: 0.1
 */
gboolean
cumem_buffer_reserve (CumemBuffer *self, gsize capacity, GError **error)
{
  g_autoptr (Locker) locker = NULL;
  CumemQueue *queue = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  locker = lock (self);
  return prepare (self, &queue, error) && cumem_buffer_store_reserve (&self->store, capacity, queue, error);
}

/**
 * cumem_buffer_resize:
 * @self: a buffer
 * @size: the new size
 * @error: return location for a #GError
 *
 * Cuts the contents to @size bytes, or adds zeros up to it. The capacity never falls.
 *
 * Fails as cumem_buffer_reserve() does. This function is thread-safe.
 *
 * Returns: %TRUE if the change is done or queued
 * Since: 0.1
 */
gboolean
cumem_buffer_resize (CumemBuffer *self, gsize size, GError **error)
{
  g_autoptr (Locker) locker = NULL;
  CumemQueue *queue = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  locker = lock (self);
  return prepare (self, &queue, error) && cumem_buffer_store_resize (&self->store, size, queue, error);
}

/**
 * cumem_buffer_append:
 * @self: a buffer
 * @source: memory of any kind, which may be a view of @self
 * @error: return location for a #GError
 *
 * Copies all of @source to the end of @self.
 *
 * Fails as cumem_buffer_reserve() and cumem_memory_copy_from() do. This function is thread-safe.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_buffer_append (CumemBuffer *self, CumemMemory *source, GError **error)
{
  /* The caller's code runs to get the span and perhaps to drop it, so both happen outside the lock. */
  g_auto (CumemSpan) span = { 0 };
  g_autoptr (Locker) locker = NULL;
  CumemQueue *queue = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), FALSE);
  g_return_val_if_fail (CUMEM_IS_MEMORY (source), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!cumem_memory_acquire (source, CUMEM_ACCESS_READ, &span, error))
    return FALSE;

  locker = lock (self);
  return prepare (self, &queue, error) && cumem_buffer_store_append (&self->store, &span, queue, error);
}

/**
 * cumem_buffer_append_data: (skip)
 * @self: a buffer
 * @data: the bytes, which the caller may reuse on return
 * @size: how many there are
 * @error: return location for a #GError
 *
 * Copies @data to the end of @self. With a stream, a small append does not wait for the GPU.
 *
 * Fails as cumem_buffer_reserve() does. This function is thread-safe.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_buffer_append_data (CumemBuffer *self, gconstpointer data, gsize size, GError **error)
{
  g_autoptr (Locker) locker = NULL;
  CumemQueue *queue = NULL;

  g_return_val_if_fail (CUMEM_IS_BUFFER (self), FALSE);
  g_return_val_if_fail (data != NULL || size == 0, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  locker = lock (self);
  return prepare (self, &queue, error) && cumem_buffer_store_append_data (&self->store, data, size, queue, error);
}

/**
 * cumem_buffer_append_bytes:
 * @self: a buffer
 * @bytes: what to add
 * @error: return location for a #GError
 *
 * Copies @bytes to the end of @self. With a stream, a small append does not wait for the GPU.
 *
 * Fails as cumem_buffer_reserve() does. This function is thread-safe.
 *
 * Returns: %TRUE if the copy is done or queued
 * Since: 0.1
 */
gboolean
cumem_buffer_append_bytes (CumemBuffer *self, GBytes *bytes, GError **error)
{
  g_return_val_if_fail (bytes != NULL, FALSE);

  return cumem_buffer_append_data (self, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error);
}

void
cumem_buffer_append_async (CumemBuffer *self, const GOutputVector *vectors, gsize n_vectors, GTask *task)
{
  CumemTransferGroup *group = cumem_transfer_group_new (task, NULL);
  GError *error = NULL;
  gsize count = 0;

  if (!g_cancellable_set_error_if_cancelled (g_task_get_cancellable (task), &error))
    {
      G_GNUC_UNUSED g_autoptr (Locker) locker = lock (self);

      if (check_open (self, &error))
        count = cumem_buffer_store_append_async (&self->store, vectors, n_vectors, group, &error);
    }
  cumem_transfer_group_close (group, count, error);
}

/**
 * cumem_buffer_clear:
 * @self: a buffer
 *
 * Empties @self and keeps its capacity. Later appends overwrite the bytes that earlier views show, in call order.
 * This function is thread-safe.
 *
 * Since: 0.1
 */
void
cumem_buffer_clear (CumemBuffer *self)
{
  g_autoptr (Locker) locker = NULL;

  g_return_if_fail (CUMEM_IS_BUFFER (self));

  locker = lock (self);
  self->clears = TRUE;
}

/**
 * cumem_buffer_close:
 * @self: a buffer
 *
 * Releases the memory now, without waiting for a garbage collector. Views stay valid. It may be called again, and
 * later calls give %CUMEM_ERROR_CLOSED. This function is thread-safe.
 *
 * Since: 0.1
 */
void
cumem_buffer_close (CumemBuffer *self)
{
  g_autoptr (Locker) locker = NULL;

  g_return_if_fail (CUMEM_IS_BUFFER (self));

  locker = lock (self);
  self->closed = TRUE;
}
