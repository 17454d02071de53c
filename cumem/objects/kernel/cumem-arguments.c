#include "config.h"

#include "cumem/objects/kernel/cumem-arguments-private.h"

/**
 * SECTION:cumem-arguments
 * @title: CumemArguments
 * @short_description: What a kernel is launched with
 *
 * A #CumemArguments lists the arguments of a #CumemKernel, in the order of its parameters. It can be used for any
 * number of launches, from any thread, but must not be added to during one. Mistakes are reported by the launch.
 */

/**
 * CumemArguments:
 *
 * A list of memories and values.
 *
 * Since: 0.2
 */

G_DEFINE_FINAL_TYPE (CumemArguments, cumem_arguments, G_TYPE_OBJECT)

static void
argument_clear (gpointer data)
{
  CumemArgument *argument = data;

  g_clear_object (&argument->memory);
  g_clear_pointer (&argument->value, g_bytes_unref);
}

static void
cumem_arguments_finalize (GObject *object)
{
  g_array_unref (CUMEM_ARGUMENTS (object)->list);
  G_OBJECT_CLASS (cumem_arguments_parent_class)->finalize (object);
}

static void
cumem_arguments_class_init (CumemArgumentsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = cumem_arguments_finalize;
}

static void
cumem_arguments_init (CumemArguments *self)
{
  self->list = g_array_new (FALSE, FALSE, sizeof (CumemArgument));
  g_array_set_clear_func (self->list, argument_clear);
}

/**
 * cumem_arguments_new:
 *
 * Makes an empty list.
 *
 * Returns: (transfer full): the list
 * Since: 0.2
 */
CumemArguments *
cumem_arguments_new (void)
{
  return g_object_new (CUMEM_TYPE_ARGUMENTS, NULL);
}

/**
 * cumem_arguments_add_memory:
 * @self: a list of arguments
 * @memory: device, managed, pinned or registered memory, which the list holds
 * @access: what the kernel does with it
 *
 * Adds a pointer to the start of @memory. The launch is ordered with other work on these bytes as @access says, so the
 * kernel must do no more than that, and stay inside them.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_memory (CumemArguments *self, CumemMemory *memory, CumemAccess access)
{
  g_return_if_fail (CUMEM_IS_ARGUMENTS (self));
  g_return_if_fail (CUMEM_IS_MEMORY (memory));

  g_array_append_vals (self->list, &(CumemArgument){ g_object_ref (memory), access }, 1);
}

static void
add_value (CumemArguments *self, gconstpointer value, gsize size)
{
  g_return_if_fail (CUMEM_IS_ARGUMENTS (self));

  g_array_append_vals (self->list, &(CumemArgument){ .value = g_bytes_new (value, size) }, 1);
}

/**
 * cumem_arguments_add_bytes:
 * @self: a list of arguments
 * @value: the bytes of one parameter
 *
 * Adds a value of any other type, such as a structure or a 16-bit number.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_bytes (CumemArguments *self, GBytes *value)
{
  g_return_if_fail (value != NULL);

  add_value (self, g_bytes_get_data (value, NULL), g_bytes_get_size (value));
}

/**
 * cumem_arguments_add_int32:
 * @self: a list of arguments
 * @value: the value
 *
 * Adds a #gint32.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_int32 (CumemArguments *self, gint32 value)
{
  add_value (self, &value, sizeof value);
}

/**
 * cumem_arguments_add_uint32:
 * @self: a list of arguments
 * @value: the value
 *
 * Adds a #guint32.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_uint32 (CumemArguments *self, guint32 value)
{
  add_value (self, &value, sizeof value);
}

/**
 * cumem_arguments_add_int64:
 * @self: a list of arguments
 * @value: the value
 *
 * Adds a #gint64.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_int64 (CumemArguments *self, gint64 value)
{
  add_value (self, &value, sizeof value);
}

/**
 * cumem_arguments_add_uint64:
 * @self: a list of arguments
 * @value: the value
 *
 * Adds a #guint64.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_uint64 (CumemArguments *self, guint64 value)
{
  add_value (self, &value, sizeof value);
}

/**
 * cumem_arguments_add_float:
 * @self: a list of arguments
 * @value: the value
 *
 * Adds a #gfloat.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_float (CumemArguments *self, gfloat value)
{
  add_value (self, &value, sizeof value);
}

/**
 * cumem_arguments_add_double:
 * @self: a list of arguments
 * @value: the value
 *
 * Adds a #gdouble.
 *
 * Since: 0.2
 */
void
cumem_arguments_add_double (CumemArguments *self, gdouble value)
{
  add_value (self, &value, sizeof value);
}
