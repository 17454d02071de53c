/* What Cumem is measured against: the driver's own calls on GPU 0. Nothing here goes through libcumem. */
#pragma once

#include <gio/gio.h>

/* For one thread at a time; it has streams of its own. */
typedef struct _Baseline Baseline;

typedef struct
{
  guint64 destination, source;
  gsize size;
} BaselineCopy;

typedef struct
{
  guint64 address;
  gsize pitch;
  gboolean on_device;
} BaselinePlane;

/* A list of copies, laid out beforehand as the driver takes it. */
typedef struct _BaselineBatch BaselineBatch;

Baseline *baseline_new (GError **error);
void baseline_free (Baseline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Baseline, baseline_free)

BaselineBatch *baseline_batch_new (const BaselineCopy *copies, gsize n_copies);
void baseline_batch_free (BaselineBatch *batch);

/* Without cuMemcpyBatchAsync, a batch is a loop of copies. */
gboolean baseline_has_batch (Baseline *self);

/* These make the context current themselves. */
gboolean baseline_get_free_memory (Baseline *self, guint64 *size, GError **error);
gboolean baseline_alloc_pinned (Baseline *self, gsize size, gpointer *data, GError **error);
void baseline_free_pinned (Baseline *self, gpointer data);

/* The calls below come between these two, which keeps the context's cost out of their time. */
gboolean baseline_enter (Baseline *self, GError **error);
void baseline_leave (Baseline *self);

/* Each queues its work and waits for it. */
gboolean baseline_copy (Baseline *self, guint64 destination, guint64 source, gsize size, GError **error);
gboolean baseline_copy_both (Baseline *self, const BaselineCopy *first, const BaselineCopy *second, GError **error);
gboolean baseline_copy_batch (Baseline *self, BaselineBatch *batch, GError **error);
gboolean baseline_copy_2d (Baseline *self, const BaselinePlane *destination, const BaselinePlane *source, gsize width,
                           gsize height, GError **error);
gboolean baseline_fill (Baseline *self, guint64 destination, guint32 value, gsize size, GError **error);

gboolean baseline_alloc_device (Baseline *self, gsize size, guint64 *address, GError **error);
void baseline_free_device (Baseline *self, guint64 address);
/* Stream-ordered allocation, from the pool of `owner`, which keeps its memory. */
gboolean baseline_make_pool (Baseline *self, GError **error);
gboolean baseline_alloc_async (Baseline *self, Baseline *owner, gsize size, guint64 *address, GError **error);
void baseline_free_async (Baseline *self, guint64 address);
/* Both, on its own pool, which it makes if need be. */
gboolean baseline_alloc_and_free (Baseline *self, gsize size, GError **error);
