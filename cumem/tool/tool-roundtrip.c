/* cumem roundtrip: a file through device, pinned and registered memory. */
#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cumem/tool/tool.h"

#define RANDOM_SIZE (256 * MIB)
#define CHECK_CHUNK (4 * MIB)
#define PROGRESS_INTERVAL 0.05

typedef struct
{
  CumemContext *context;
  GFile *file;            /* NULL if random bytes are sent */
  GBytes *random;         /* NULL if a file is sent */
  GInputStream *original; /* reads the same bytes without Cumem */
  gsize size;
  CumemMemory *device, *pinned, *registered;

  const char *step;
  double step_start, last_progress;
  gboolean on_terminal;
} RoundTrip;

static void
trip_clear (RoundTrip *trip)
{
  g_clear_object (&trip->registered);
  g_clear_object (&trip->pinned);
  g_clear_object (&trip->device);
  g_clear_object (&trip->original);
  g_clear_pointer (&trip->random, g_bytes_unref);
  g_clear_object (&trip->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (RoundTrip, trip_clear)

static void
show_progress (goffset done, goffset total, gpointer data)
{
  RoundTrip *trip = data;

  if (!trip->on_terminal || total <= 0 || tool_now () - trip->last_progress < PROGRESS_INTERVAL)
    return;

  trip->last_progress = tool_now ();
  g_printerr ("\r  %s %3.0f%%\033[K", trip->step, 100 * (double) done / (double) total);
}

static void
erase_progress (const RoundTrip *trip)
{
  if (trip->on_terminal)
    g_printerr ("\r\033[K");
}

static void
begin_step (RoundTrip *trip, const char *step)
{
  trip->step = step;
  trip->last_progress = 0;
  show_progress (0, 1, trip);
  trip->step_start = tool_now ();
}

static gboolean
end_step (RoundTrip *trip, gboolean ok)
{
  g_autofree char *rate = tool_format_rate (trip->size, tool_now () - trip->step_start);

  erase_progress (trip);
  if (!ok)
    return FALSE;

  g_print (" ");
  tool_print_column (trip->step, -32);
  tool_print_column (rate, 11);
  if (cumem_context_is_emulated (trip->context))
    g_print (" (%s)", _ ("emulated"));
  g_print ("\n");
  return TRUE;
}

static gboolean
fail_to_send (const char *path, GIOErrorEnum code, const char *reason, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, G_IO_ERROR, code, _ ("Cannot send “%s”: %s"), name, reason);
  return FALSE;
}

/* A GFile drops “link/..” from its path, so the kernel resolves the directory first. The last link stays, since one in
 * /dev/fd may lead to a file that has no name. */
static GFile *
find_file (const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *directory = realpath (parent, NULL);

  return directory != NULL ? g_file_new_build_filename (directory, name, NULL) : NULL;
}

/* The files of /proc claim to be empty, and those of /sys to fill a page. */
static gboolean
check_size (RoundTrip *trip, const char *path, GError **error)
{
  GSeekable *seekable = G_SEEKABLE (trip->original);
  guint8 bytes[2];
  gsize count;

  if (!g_seekable_seek (seekable, MAX ((goffset) trip->size - 1, 0), G_SEEK_SET, NULL, error) ||
      !g_input_stream_read_all (trip->original, bytes, sizeof bytes, &count, NULL, error))
    return FALSE;
  if (count != MIN (trip->size, 1))
    return fail_to_send (path, G_IO_ERROR_NOT_REGULAR_FILE, _ ("it does not have the size that it states"), error);
  return g_seekable_seek (seekable, 0, G_SEEK_SET, NULL, error);
}

static gboolean
open_file (RoundTrip *trip, const char *path, GError **error)
{
  struct stat status;

  if (stat (path, &status) == 0)
    trip->file = find_file (path);
  if (trip->file == NULL)
    return fail_to_send (path, g_io_error_from_errno (errno), g_strerror (errno), error);
  if (!S_ISREG (status.st_mode))
    return fail_to_send (path, G_IO_ERROR_NOT_REGULAR_FILE, _ ("it is not a regular file"), error);

  trip->size = (gsize) status.st_size;
  trip->original = G_INPUT_STREAM (g_file_read (trip->file, NULL, error));
  return trip->original != NULL && check_size (trip, path, error);
}

static gboolean
make_random (RoundTrip *trip, GError **error)
{
  guint8 *data = tool_allocate_random (RANDOM_SIZE, error);

  if (data == NULL)
    return FALSE;

  trip->size = RANDOM_SIZE;
  trip->random = g_bytes_new_take (data, RANDOM_SIZE);
  trip->original = g_memory_input_stream_new_from_bytes (trip->random);
  return TRUE;
}

static gboolean
allocate (RoundTrip *trip, GError **error)
{
  g_autofree char *size = tool_format_size (trip->size);
  guint8 *data;

  trip->context = cumem_context_get_default (error);
  if (trip->context == NULL)
    return FALSE;
  g_print (_ ("Sending %s through %s\n"), size, cumem_device_get_name (cumem_context_get_device (trip->context)));

  trip->device = CUMEM_MEMORY (cumem_device_memory_new (trip->context, trip->size, error));
  if (trip->device == NULL)
    return FALSE;
  trip->pinned = CUMEM_MEMORY (cumem_pinned_memory_new (trip->context, trip->size, error));
  if (trip->pinned == NULL)
    return FALSE;
  data = tool_allocate (trip->size, error);
  if (data == NULL)
    return FALSE;
  trip->registered = tool_wrap (trip->context, CUMEM_MEMORY_KIND_REGISTERED, data, trip->size, error);
  return trip->registered != NULL;
}

static gboolean
load (RoundTrip *trip, GError **error)
{
  if (trip->file == NULL)
    {
      begin_step (trip, _ ("Random bytes to device"));
      return end_step (trip, cumem_memory_write_bytes (trip->device, 0, trip->random, error));
    }

  begin_step (trip, _ ("File to device"));
  return end_step (trip, cumem_memory_load_file (trip->device, trip->file, 0, NULL, show_progress, trip, error));
}

/* The destination is cleared first, so that a copy which does nothing is detected. */
static gboolean
copy (RoundTrip *trip, const char *step, CumemMemory *destination, CumemMemory *source, GError **error)
{
  if (!cumem_memory_set_uint8 (destination, 0, NULL, error))
    return FALSE;

  begin_step (trip, step);
  return end_step (trip, cumem_memory_copy_from (destination, source, NULL, error));
}

/* Hashing is the slow part, so only what came back is hashed, and the original is compared with it. */
static gboolean
hash_and_compare (RoundTrip *trip, const guint8 *data, GChecksum *checksum, gboolean *same, GError **error)
{
  g_autofree guint8 *chunk = g_malloc (CHECK_CHUNK);
  gsize done = 0;
  gsize length;

  do
    {
      gsize n_read;

      length = MIN (CHECK_CHUNK, trip->size - done);
      if (!g_input_stream_read_all (trip->original, chunk, CHECK_CHUNK, &n_read, NULL, error))
        return FALSE;
      if (n_read != length || (length > 0 && memcmp (chunk, data + done, length) != 0))
        *same = FALSE;
      if (length > 0)
        g_checksum_update (checksum, data + done, (gssize) length);
      done += length;
      show_progress ((goffset) done, (goffset) trip->size, trip);
    }
  while (length > 0);
  return TRUE;
}

static gboolean
verify (RoundTrip *trip, GError **error)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autoptr (GError) map_error = NULL;
  const guint8 *data = cumem_memory_map (trip->registered, CUMEM_ACCESS_READ, &map_error);
  gboolean same = TRUE;
  gboolean ok;

  /* An empty memory may map to NULL. */
  if (map_error != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&map_error));
      return FALSE;
    }

  begin_step (trip, "SHA-256");
  ok = hash_and_compare (trip, data, checksum, &same, error);
  erase_progress (trip);
  cumem_memory_unmap (trip->registered, CUMEM_ACCESS_READ);
  if (!ok)
    return FALSE;

  g_print ("SHA-256 %s\n", g_checksum_get_string (checksum));
  if (!same)
    return tool_fail_mismatch (error);

  g_print ("%s\n", _ ("The bytes came back unchanged."));
  return TRUE;
}

gboolean
tool_roundtrip (char ***arguments, GError **error)
{
  g_auto (RoundTrip) trip = { .on_terminal = isatty (STDERR_FILENO) };
  const char *path;

  if (!tool_parse_options (arguments, _ ("[FILE]"), 1,
                           _ ("Loads FILE, or 256 MiB of random bytes, into device memory, passes it through pinned\n"
                              "and registered memory, and checks what comes back."),
                           NULL, error))
    return FALSE;

  path = (*arguments)[1];
  return (path != NULL ? open_file (&trip, path, error) : make_random (&trip, error)) && allocate (&trip, error) &&
         load (&trip, error) && copy (&trip, _ ("Device to pinned"), trip.pinned, trip.device, error) &&
         copy (&trip, _ ("Pinned to device"), trip.device, trip.pinned, error) &&
         copy (&trip, _ ("Device to registered"), trip.registered, trip.device, error) && verify (&trip, error);
}
