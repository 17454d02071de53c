#include "config.h"

#include "cumem/objects/common/cumem-object-private.h"
#include "cumem/objects/io/cumem-batch-private.h"

/**
 * SECTION:cumem-batch
 * @title: CumemBatch
 * @short_description: Many copies, loads and stores as one operation
 *
 * A batch collects transfers among any memories and files, and cumem_batch_run() does them all as one operation in
 * call order. Small and large entries are pipelined together, which is much faster than a call for each.
 *
 * Entries have no order: all sources are read before any destination is written, and no two destinations may overlap.
 *
 * A batch holds its memories and files, and can be run any number of times. It takes up to %CUMEM_BATCH_MAX_ENTRIES
 * entries, in any number of files. All its functions are thread-safe. A function that fails to add leaves the batch as
 * it was. Each can fail with %CUMEM_ERROR_CLOSED, with %CUMEM_ERROR_READ_ONLY for a destination, with
 * %CUMEM_ERROR_INVALID_ARGUMENT past the limit, and with %CUMEM_ERROR_BUSY while a call that runs the batch has not
 * returned.
 */

enum
{
  PROP_DIRECT = 1,
  PROP_REPLACE,
  N_PROPS,
};

static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (CumemBatch, cumem_batch, G_TYPE_OBJECT)

static void
operand_clear (gpointer data)
{
  g_object_unref (((CumemOperand *) data)->memory);
}

/* A GFile of the user's own may implement little more than its streams. */
static guint
hash_file (gconstpointer file)
{
  return G_FILE_GET_IFACE (file)->hash != NULL ? g_file_hash (file) : g_direct_hash (file);
}

static void
cumem_batch_init (CumemBatch *self)
{
  g_mutex_init (&self->lock);
  self->operands = g_array_new (FALSE, FALSE, sizeof (CumemOperand));
  g_array_set_clear_func (self->operands, operand_clear);
  self->file_indices = g_hash_table_new (hash_file, (GEqualFunc) g_file_equal);
  cumem_transfer_list_init (&self->list);
}

static void
cumem_batch_finalize (GObject *object)
{
  CumemBatch *self = CUMEM_BATCH (object);

  g_hash_table_unref (self->file_indices);
  cumem_transfer_list_clear (&self->list);
  g_array_unref (self->operands);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (cumem_batch_parent_class)->finalize (object);
}

static gboolean *
get_flag (CumemBatch *self, guint id)
{
  return id == PROP_DIRECT ? &self->direct : &self->replace;
}

static void
set_flag (CumemBatch *self, guint id, gboolean value)
{
  if (g_atomic_int_compare_and_exchange (get_flag (self, id), !value, !!value))
    g_object_notify_by_pspec (G_OBJECT (self), properties[id]);
}

static void
cumem_batch_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, g_atomic_int_get (get_flag (CUMEM_BATCH (object), id)));
}

static void
cumem_batch_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  set_flag (CUMEM_BATCH (object), id, g_value_get_boolean (value));
}

static void
cumem_batch_class_init (CumemBatchClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = cumem_batch_finalize;
  object_class->get_property = cumem_batch_get_property;
  object_class->set_property = cumem_batch_set_property;

  /**
   * CumemBatch:direct:
   *
   * Whether loads and stores bypass the page cache, where the file system can. Offsets and sizes need no alignment.
   * This saves CPU time and RAM for a file that is not cached, and is slower for one that is.
   *
   * Since: 0.2
   */
  properties[PROP_DIRECT] =
      g_param_spec_boolean ("direct", NULL, NULL, FALSE, CUMEM_PARAM_WRITE | G_PARAM_EXPLICIT_NOTIFY);

  /**
   * CumemBatch:replace:
   *
   * Whether each file that is stored to is made anew from the batch alone, with zeros between the stores. It replaces
   * the old one whole or not at all, as in cumem_memory_save_file().
   *
   * Since: 0.2
   */
  properties[PROP_REPLACE] =
      g_param_spec_boolean ("replace", NULL, NULL, FALSE, CUMEM_PARAM_WRITE | G_PARAM_EXPLICIT_NOTIFY);

  g_object_class_install_properties (object_class, N_PROPS, properties);
}

/**
 * cumem_batch_new:
 *
 * Makes an empty batch.
 *
 * Returns: (transfer full): the batch
 * Since: 0.2
 */
CumemBatch *
cumem_batch_new (void)
{
  return g_object_new (CUMEM_TYPE_BATCH, NULL);
}

/**
 * cumem_batch_get_direct:
 * @self: a batch
 *
 * Gets #CumemBatch:direct.
 *
 * Returns: the value
 * Since: 0.2
 */
gboolean
cumem_batch_get_direct (CumemBatch *self)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);

  return g_atomic_int_get (&self->direct);
}

/**
 * cumem_batch_set_direct:
 * @self: a batch
 * @direct: the value
 *
 * Sets #CumemBatch:direct for the runs that start from now on.
 *
 * Since: 0.2
 */
void
cumem_batch_set_direct (CumemBatch *self, gboolean direct)
{
  g_return_if_fail (CUMEM_IS_BATCH (self));

  set_flag (self, PROP_DIRECT, direct);
}

/**
 * cumem_batch_get_replace:
 * @self: a batch
 *
 * Gets #CumemBatch:replace.
 *
 * Returns: the value
 * Since: 0.2
 */
gboolean
cumem_batch_get_replace (CumemBatch *self)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), FALSE);

  return g_atomic_int_get (&self->replace);
}

/**
 * cumem_batch_set_replace:
 * @self: a batch
 * @replace: the value
 *
 * Sets #CumemBatch:replace for the runs that start from now on.
 *
 * Since: 0.2
 */
void
cumem_batch_set_replace (CumemBatch *self, gboolean replace)
{
  g_return_if_fail (CUMEM_IS_BATCH (self));

  set_flag (self, PROP_REPLACE, replace);
}

/**
 * cumem_batch_get_size:
 * @self: a batch
 *
 * Gets how many bytes a run moves, which is the total of its progress.
 *
 * Returns: the sum of the entries' sizes
 * Since: 0.2
 */
gsize
cumem_batch_get_size (CumemBatch *self)
{
  g_return_val_if_fail (CUMEM_IS_BATCH (self), 0);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  return self->size;
}
