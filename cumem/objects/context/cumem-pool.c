#include "config.h"

#include <glib/gi18n-lib.h>

#include "cumem/base/cumem-process.h"
#include "cumem/core/pool/cumem-scratch.h"
#include "cumem/cumem-enum-types.h"
#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/context/cumem-context-private.h"
#include "cumem/objects/context/cumem-pool-private.h"

/**
 * SECTION:cumem-pool
 * @title: CumemPool
 * @short_description: Allocates one kind of memory, and caches it
 *
 * A #CumemPool hands out device, pinned, managed or host memory, so code that takes a pool need not know the kind.
 * Each context has one of each, see cumem_context_get_pool(); make your own for a separate limit or separate
 * statistics.
 *
 * Dropped memory goes to the pool's cache and may be handed out again at once: its queued work stays ahead of the
 * new owner's. Sizes are rounded up, above 4 KiB by at most 1/8 and never by more than 2 MiB, and the statistics
 * count the rounded sizes. An allocation that would exceed the limit only by rounding is neither rounded nor cached. A
 * device pool splits and merges its cached memory, and frees it in mappings of 2 to 16 MiB: it keeps those that a live
 * block has a part of. Memory outlives its pool. All functions are thread-safe.
 *
 * |[<!-- language="C" -->
 * g_autoptr (CumemPool) pool = cumem_pool_new (context, CUMEM_MEMORY_KIND_DEVICE, &error);
 *
 * cumem_pool_set_limit (pool, 1 << 30);
 * g_autoptr (CumemMemory) frame = cumem_pool_alloc (pool, 1920 * 1080 * 4, CUMEM_ALLOC_FLAGS_ZEROED, stream, &error);
 * ]|
 */

/**
 * CumemPool:
 *
 * Allocates one kind of memory, and caches it.
 *
 * Since: 0.1
 */
struct _CumemPool
{
  GObject parent_instance;
  CumemContext *context;
  CumemMemoryKind kind;
  CumemCache *cache;
  CumemFigures *figures;
  gboolean holds_context, owns_cache;
  CumemCacheStats early; /* the limits that were set before initialisation */
  gboolean has_early_max_cached;
  CumemExportScope early_export_scope;
};

enum
{
  PROP_CONTEXT = 1,
  PROP_KIND,
  PROP_LIMIT,
  PROP_MAX_CACHED,
  PROP_USED,
  PROP_CACHED,
  PROP_PEAK,
  PROP_EXPORT_SCOPE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

gboolean
cumem_pool_fail_registered (GError **error)
{
  g_set_error_literal (error, CUMEM_ERROR, CUMEM_ERROR_INVALID_ARGUMENT,
                       _ ("Cannot allocate registered memory; register an existing buffer, or allocate pinned memory"));
  return FALSE;
}

static gboolean
initable_init (GInitable *initable, GCancellable *cancellable, GError **error)
{
  CumemPool *self = (CumemPool *) initable;

  if (self->cache != NULL)
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !cumem_context_check (self->context, error) ||
      !cumem_process_check (error))
    return FALSE;
  if (self->kind == CUMEM_MEMORY_KIND_REGISTERED)
    return cumem_pool_fail_registered (error);

  self->cache = cumem_cache_new (cumem_context_get_gpu (self->context), self->kind);
  self->owns_cache = TRUE;
  cumem_cache_set_limit (self->cache, self->early.limit);
  cumem_cache_set_export_scope (self->cache, self->early_export_scope);
  if (self->has_early_max_cached)
    cumem_cache_set_max_cached (self->cache, self->early.max_cached);
  self->figures = cumem_cache_start_figures (self->cache, self, &properties[PROP_USED]);
  return TRUE;
}

static void
initable_iface_init (GInitableIface *iface)
{
  iface->init = initable_init;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (CumemPool, cumem_pool, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_INITABLE, initable_iface_init))

static void
cumem_pool_dispose (GObject *object)
{
  g_clear_pointer (&CUMEM_POOL (object)->figures, cumem_figures_stop);
  G_OBJECT_CLASS (cumem_pool_parent_class)->dispose (object);
}

static void
cumem_pool_finalize (GObject *object)
{
  CumemPool *self = CUMEM_POOL (object);

  if (self->owns_cache)
    cumem_cache_close (self->cache);
  if (self->holds_context)
    g_object_unref (self->context);

  G_OBJECT_CLASS (cumem_pool_parent_class)->finalize (object);
}

static CumemCacheStats
get_stats (CumemPool *self)
{
  CumemCacheStats stats = self->early;

  if (self->cache != NULL)
    cumem_cache_get_stats (self->cache, &stats);
  return stats;
}

static void
cumem_pool_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  CumemPool *self = CUMEM_POOL (object);
  CumemCacheStats stats = get_stats (self);
  const guint64 sizes[N_PROPS] = {
    [PROP_LIMIT] = stats.limit, [PROP_MAX_CACHED] = stats.max_cached,
    [PROP_USED] = stats.used,   [PROP_CACHED] = stats.cached,
    [PROP_PEAK] = stats.peak,
  };

  if (id == PROP_CONTEXT)
    g_value_set_object (value, self->context);
  else if (id == PROP_KIND)
    g_value_set_enum (value, self->kind);
  else if (id == PROP_EXPORT_SCOPE)
    g_value_set_enum (value, cumem_pool_get_export_scope (self));
  else
    g_value_set_uint64 (value, sizes[id]);
}

static void
cumem_pool_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  CumemPool *self = CUMEM_POOL (object);

  switch (id)
    {
    case PROP_CONTEXT:
      self->context = g_value_dup_object (value);
      self->holds_context = self->context != NULL;
      break;
    case PROP_KIND:
      self->kind = g_value_get_enum (value);
      break;
    case PROP_LIMIT:
      cumem_pool_set_limit (self, g_value_get_uint64 (value));
      break;
    case PROP_MAX_CACHED:
      cumem_pool_set_max_cached (self, g_value_get_uint64 (value));
      break;
    case PROP_EXPORT_SCOPE:
      cumem_pool_set_export_scope (self, g_value_get_enum (value));
      break;
    default:
      G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
    }
}

static GParamSpec *
size_property (const char *name, guint64 initial, GParamFlags flags)
{
  return g_param_spec_uint64 (name, NULL, NULL, 0, G_MAXUINT64, initial, flags | G_PARAM_EXPLICIT_NOTIFY);
}

static void
cumem_pool_class_init (CumemPoolClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = cumem_pool_dispose;
  object_class->finalize = cumem_pool_finalize;
  object_class->get_property = cumem_pool_get_property;
  object_class->set_property = cumem_pool_set_property;

  /**
   * CumemPool:context:
   *
   * The context of the pool's memory.
   */
  properties[PROP_CONTEXT] = g_param_spec_object ("context", NULL, NULL, CUMEM_TYPE_CONTEXT, CUMEM_PARAM_CONSTRUCT);
  /**
   * CumemPool:kind:
   *
   * The kind of the pool's memory.
   */
  properties[PROP_KIND] =
      g_param_spec_enum ("kind", NULL, NULL, CUMEM_TYPE_MEMORY_KIND, CUMEM_MEMORY_KIND_DEVICE, CUMEM_PARAM_CONSTRUCT);
  /**
   * CumemPool:limit:
   *
   * The most bytes that may be used and cached together. The default, %G_MAXUINT64, is no limit.
   */
  properties[PROP_LIMIT] = size_property ("limit", G_MAXUINT64, CUMEM_PARAM_WRITE);
  /**
   * CumemPool:max-cached:
   *
   * The most bytes that may be cached. It starts as 1/16 of the device's memory, or for pinned and host pools of
   * the RAM.
   */
  properties[PROP_MAX_CACHED] = size_property ("max-cached", 0, CUMEM_PARAM_WRITE);
  /**
   * CumemPool:used:
   *
   * The bytes that are handed out. Changes are notified from an idle source, on the
   * thread-default main context of the thread that made the pool.
   */
  properties[PROP_USED] = size_property ("used", 0, CUMEM_PARAM_READ);
  /**
   * CumemPool:cached:
   *
   * The bytes that are kept for reuse. It is notified as #CumemPool:used is.
   */
  properties[PROP_CACHED] = size_property ("cached", 0, CUMEM_PARAM_READ);
  /**
   * CumemPool:peak:
   *
   * The most that #CumemPool:used has been since cumem_pool_reset_peak(). It is notified as #CumemPool:used is.
   */
  properties[PROP_PEAK] = size_property ("peak", 0, CUMEM_PARAM_READ);
  /**
   * CumemPool:export-scope:
   *
   * Which work the reuse of exported memory follows. It is read when the memory is dropped. Choose
   * %CUMEM_EXPORT_SCOPE_STREAMS if the program captures graphs, and the other libraries work only on the streams that
   * they named.
   *
   * Since: 0.2
   */
  properties[PROP_EXPORT_SCOPE] =
      g_param_spec_enum ("export-scope", NULL, NULL, CUMEM_TYPE_EXPORT_SCOPE, CUMEM_EXPORT_SCOPE_CONTEXT,
                         CUMEM_PARAM_WRITE | G_PARAM_EXPLICIT_NOTIFY);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
cumem_pool_init (CumemPool *self)
{
  self->early.limit = G_MAXUINT64;
}

CumemPool *
cumem_pool_new_for_context (CumemContext *context, CumemMemoryKind kind)
{
  CumemPool *self = g_object_new (CUMEM_TYPE_POOL, "kind", kind, NULL);

  self->context = context;
  self->cache = cumem_context_get_cache (context, kind);
  if (!cumem_process_is_forked ())
    self->figures = cumem_cache_start_figures (self->cache, self, &properties[PROP_USED]);
  return self;
}

gboolean
cumem_pool_detach (CumemPool *self)
{
  gboolean is_held = g_atomic_int_get (&G_OBJECT (self)->ref_count) > 1;

  g_object_ref (self->context);
  self->holds_context = TRUE;
  g_object_unref (self);
  return is_held;
}

CumemCache *
cumem_pool_get_cache (CumemPool *self, GError **error)
{
  if (self->cache == NULL)
    cumem_object_fail_uninitialised (self, error);
  return self->cache;
}

/**
 * cumem_pool_new:
 * @context: a context
 * @kind: what to allocate
 * @error: return location for a #GError
 *
 * Makes an empty pool.
 *
 * Fails with %CUMEM_ERROR_INVALID_ARGUMENT for %CUMEM_MEMORY_KIND_REGISTERED.
 *
 * Returns: (transfer full): the pool
 * Since: 0.1
 */
CumemPool *
cumem_pool_new (CumemContext *context, CumemMemoryKind kind, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_CONTEXT (context), NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (!cumem_check_argument ((guint) kind < CUMEM_N_KINDS, CUMEM_TYPE_MEMORY_KIND, kind, error))
    return NULL;
  return g_initable_new (CUMEM_TYPE_POOL, NULL, error, "context", context, "kind", kind, NULL);
}

/**
 * cumem_pool_trim:
 * @self: a pool
 * @error: return location for a #GError
 *
 * Gives all cached memory back to the device or the system, after waiting for the work on it. The scratch memory of
 * that kind which Cumem keeps for its own copies goes too. The staging memory, at most 128 MiB of pinned memory, stays
 * with the context.
 *
 * Fails only with the general errors of #CumemError, such as %CUMEM_ERROR_CONTEXT_LOST.
 *
 * Returns: %TRUE on success
 * Since: 0.1
 */
gboolean
cumem_pool_trim (CumemPool *self, GError **error)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  /* No other public call frees the scratch memory of this kind. */
  return cumem_pool_get_cache (self, error) != NULL && cumem_cache_trim (self->cache, error) &&
         cumem_scratch_trim (cumem_context_get_gpu (self->context), self->kind, error);
}

/**
 * cumem_pool_reset_peak:
 * @self: a pool
 *
 * Sets #CumemPool:peak to what is used now.
 *
 * Since: 0.1
 */
void
cumem_pool_reset_peak (CumemPool *self)
{
  g_return_if_fail (CUMEM_IS_POOL (self));

  if (self->cache != NULL)
    cumem_cache_reset_peak (self->cache);
}

/**
 * cumem_pool_get_context:
 * @self: a pool
 *
 * Gives #CumemPool:context.
 *
 * Returns: (transfer none): the context
 * Since: 0.1
 */
CumemContext *
cumem_pool_get_context (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), NULL);

  return self->context;
}

/**
 * cumem_pool_get_kind:
 * @self: a pool
 *
 * Gives #CumemPool:kind.
 *
 * Returns: the kind
 * Since: 0.1
 */
CumemMemoryKind
cumem_pool_get_kind (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), CUMEM_MEMORY_KIND_HOST);

  return self->kind;
}

/**
 * cumem_pool_set_limit:
 * @self: a pool
 * @limit: the size in bytes
 *
 * Sets #CumemPool:limit. Memory that is in use stays, even if it is more.
 *
 * Since: 0.1
 */
void
cumem_pool_set_limit (CumemPool *self, guint64 limit)
{
  g_return_if_fail (CUMEM_IS_POOL (self));

  if (limit == get_stats (self).limit)
    return;

  if (self->cache != NULL)
    cumem_cache_set_limit (self->cache, limit);
  else
    self->early.limit = limit;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LIMIT]);
}

/**
 * cumem_pool_set_max_cached:
 * @self: a pool
 * @max_cached: the size in bytes; 0 turns the cache off
 *
 * Sets #CumemPool:max-cached, and frees the cached memory above it.
 *
 * Since: 0.1
 */
void
cumem_pool_set_max_cached (CumemPool *self, guint64 max_cached)
{
  g_return_if_fail (CUMEM_IS_POOL (self));

  self->has_early_max_cached |= self->cache == NULL;
  if (max_cached == get_stats (self).max_cached)
    return;

  if (self->cache != NULL)
    cumem_cache_set_max_cached (self->cache, max_cached);
  else
    self->early.max_cached = max_cached;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_MAX_CACHED]);
}

/**
 * cumem_pool_set_export_scope:
 * @self: a pool
 * @scope: the scope
 *
 * Sets #CumemPool:export-scope, also for the memory that is in use.
 *
 * Since: 0.2
 */
void
cumem_pool_set_export_scope (CumemPool *self, CumemExportScope scope)
{
  g_return_if_fail (CUMEM_IS_POOL (self));
  g_return_if_fail (scope == CUMEM_EXPORT_SCOPE_CONTEXT || scope == CUMEM_EXPORT_SCOPE_STREAMS);

  if (scope == cumem_pool_get_export_scope (self))
    return;

  if (self->cache != NULL)
    cumem_cache_set_export_scope (self->cache, scope);
  else
    self->early_export_scope = scope;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_EXPORT_SCOPE]);
}

/**
 * cumem_pool_get_export_scope:
 * @self: a pool
 *
 * Gives #CumemPool:export-scope.
 *
 * Returns: the scope
 * Since: 0.2
 */
CumemExportScope
cumem_pool_get_export_scope (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), CUMEM_EXPORT_SCOPE_CONTEXT);

  return self->cache != NULL ? cumem_cache_get_export_scope (self->cache) : self->early_export_scope;
}

/**
 * cumem_pool_get_limit:
 * @self: a pool
 *
 * Gives #CumemPool:limit.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
guint64
cumem_pool_get_limit (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), 0);

  return get_stats (self).limit;
}

/**
 * cumem_pool_get_max_cached:
 * @self: a pool
 *
 * Gives #CumemPool:max-cached.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
guint64
cumem_pool_get_max_cached (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), 0);

  return get_stats (self).max_cached;
}

/**
 * cumem_pool_get_used:
 * @self: a pool
 *
 * Gives #CumemPool:used.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
guint64
cumem_pool_get_used (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), 0);

  return get_stats (self).used;
}

/**
 * cumem_pool_get_cached:
 * @self: a pool
 *
 * Gives #CumemPool:cached.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
guint64
cumem_pool_get_cached (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), 0);

  return get_stats (self).cached;
}

/**
 * cumem_pool_get_peak:
 * @self: a pool
 *
 * Gives #CumemPool:peak.
 *
 * Returns: the size in bytes
 * Since: 0.1
 */
guint64
cumem_pool_get_peak (CumemPool *self)
{
  g_return_val_if_fail (CUMEM_IS_POOL (self), 0);

  return get_stats (self).peak;
}
