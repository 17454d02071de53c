/* Memory that leaves as a descriptor and a description. With --peer, this program is the other process. */

#include "config.h"

#include <fcntl.h>
#include <gio/gunixconnection.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cumem/core/backing/cumem-share-description.h"
#include "cumem/core/backing/cumem-share.h"
#include "tests/support/support.h"

#define SIZE (3 * MIB + 5)
#define PEER_FD 3
#define MESSAGE_SIZE 1024

/* Never edit this: every later Cumem must read it. */
static const char stored_version_1[] =
    "{'version': <uint32 1>, 'kind': <'pinned'>, 'device': <'GPU-01234567-89ab-cdef-0123-456789abcdef'>, "
    "'id': <uint32 305419896>, 'allocation-size': <uint64 65536>, 'offset': <uint64 4097>, 'size': <uint64 5>, "
    "'read-only': <true>}";

typedef struct
{
  int fd;
  GVariant *description;
} Export;

static void
export_clear (Export *self)
{
  g_assert_no_errno (close (self->fd));
  g_variant_unref (self->description);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Export, export_clear)

static CumemMemory *
shareable_new (CumemContext *context, CumemMemoryKind kind, gsize size)
{
  CumemMemory *memory;

  test_ok (memory = cumem_pool_alloc (cumem_context_get_pool (context, kind), size, CUMEM_ALLOC_FLAGS_SHAREABLE, NULL,
                                      &error));
  return memory;
}

static Export
export_memory (CumemMemory *memory)
{
  Export self;

  test_ok ((self.fd = cumem_memory_export_fd (memory, &self.description, &error)) >= 0);
  return self;
}

static CumemMemory *
import_memory (const Export *self)
{
  CumemMemory *memory;

  test_ok (memory = cumem_context_import_fd (test_context (), self->fd, self->description, &error));
  return memory;
}

static void
test_same_process (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, SIZE);
  g_auto (Export) shared = export_memory (memory);
  g_autoptr (CumemMemory) first = import_memory (&shared);
  g_autoptr (CumemMemory) second = import_memory (&shared);

  g_assert_true ((fcntl (shared.fd, F_GETFD) & FD_CLOEXEC) != 0);
  g_assert_cmpint (cumem_memory_get_kind (first), ==, kind);
  g_assert_cmpuint (cumem_memory_get_size (first), ==, SIZE);
  g_assert_cmpuint (cumem_memory_get_address (first), ==, cumem_memory_get_address (memory));
  test_assert_filled (first, 0);

  test_stall (stream, 30);
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  g_clear_object (&first);
  test_assert_filled (second, 1);
}

/* The exporter's last fill is still queued when it drops the memory. */
static void
test_outlives_exporter (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, SIZE);
  g_auto (Export) shared = export_memory (memory);
  g_autoptr (CumemMemory) other = NULL;
  g_autoptr (CumemMemory) first = NULL;
  g_autoptr (CumemMemory) second = NULL;

  test_stall (stream, 50);
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  g_clear_object (&memory);
  first = import_memory (&shared);
  test_assert_filled (first, 1);

  other = shareable_new (test_context (), kind, SIZE);
  test_assert_filled (other, 0);

  second = import_memory (&shared);
  test_stall (stream, 30);
  test_ok (cumem_memory_set_uint8 (first, 2, stream, &error));
  test_assert_filled (second, 2);
}

static void
test_export_waits (CumemMemoryKind kind)
{
  g_autoptr (CumemStream) stream = test_stream_new ();
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, SIZE);
  Export shared;

  test_stall (stream, 50);
  test_ok (cumem_memory_set_uint8 (memory, 1, stream, &error));
  shared = export_memory (memory);
  test_ok (cumem_stream_query (stream, &error));
  export_clear (&shared);

  test_ok (cumem_memory_begin_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
  test_fails (cumem_memory_export_fd (memory, &shared.description, &error) >= 0, CUMEM_ERROR_BUSY);
  test_ok (cumem_memory_end_access (memory, CUMEM_ACCESS_WRITE, stream, &error));
}

static void
test_empty (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, 0);
  g_auto (Export) shared = export_memory (memory);
  g_autoptr (CumemMemory) imported = NULL;

  g_clear_object (&memory);
  imported = import_memory (&shared);
  test_assert_data (imported, NULL, 0);
}

/* With a NULL value the key is taken out. Floating. */
static GVariant *
change (GVariant *description, const char *key, const char *value)
{
  g_auto (GVariantDict) dict = G_VARIANT_DICT_INIT (description);

  g_variant_dict_remove (&dict, key);
  if (value != NULL)
    g_variant_dict_insert_value (&dict, key, g_variant_new_parsed (value));
  return g_variant_dict_end (&dict);
}

static void
test_view_and_read_only (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, SIZE);
  g_autoptr (CumemMemory) view = test_view (memory, SIZE - 4, 3);
  g_auto (Export) shared = export_memory (view);
  g_auto (Export) locked = { dup (shared.fd), g_variant_ref_sink (change (shared.description, "read-only", "true")) };
  g_autoptr (CumemMemory) reader = NULL;
  g_autoptr (CumemMemory) writer = NULL;
  Export again;

  g_clear_object (&view);
  test_ok (cumem_memory_write (memory, SIZE - 5, "abcde", 5, &error));
  g_clear_object (&memory);

  reader = import_memory (&locked);
  writer = import_memory (&shared);
  test_fails (cumem_memory_write (reader, 0, "x", 1, &error), CUMEM_ERROR_READ_ONLY);
  test_ok (cumem_memory_write (writer, 1, "x", 1, &error));
  test_assert_data (reader, "bxd", 3);

  again = export_memory (reader);
  g_clear_object (&reader);
  reader = import_memory (&again);
  export_clear (&again);
  g_assert_true (cumem_memory_is_read_only (reader));
  test_assert_data (reader, "bxd", 3);
}

/* The description's id is not taken on trust. */
static void
test_crossed (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) a = shareable_new (test_context (), kind, 16);
  g_autoptr (CumemMemory) b = shareable_new (test_context (), kind, 16);
  g_auto (Export) of_a = export_memory (a);
  g_auto (Export) of_b = export_memory (b);
  Export crossed = { of_b.fd, of_a.description };
  g_autoptr (CumemMemory) imported = NULL;

  test_ok (cumem_memory_set_uint8 (b, 2, NULL, &error));
  imported = import_memory (&crossed);
  test_assert_filled (imported, 2);
}

#define assert_refused(fd, description, glob)                                                                          \
  test_fails_saying (cumem_context_import_fd (test_context (), fd, description, &error), CUMEM_ERROR_INVALID_ARGUMENT, \
                     glob)

static void
check_false_descriptions (CumemMemoryKind kind, const Export *shared)
{
  const char *keys[] = { "version", "kind", "device", "id", "allocation-size", "offset", "size", "read-only" };
  const char *lies[][2] = {
    { "kind", kind == CUMEM_MEMORY_KIND_DEVICE ? "'pinned'" : "'device'" },
    { "kind", "'managed'" },
    { "device", "'0'" },
    { "allocation-size", "uint64 0" },
    { "allocation-size", "uint64 3145733" },
    { "allocation-size", "uint64 8388608" },
    { "allocation-size", "uint64 1125899906842624" },
    { "allocation-size", "uint64 18446744073709551615" },
    { "offset", "uint64 4194304" },
    { "offset", "uint64 18446744073709551615" },
    { "size", "uint64 18446744073709551615" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      assert_refused (shared->fd, change (shared->description, keys[i], NULL), "*has no*");
      assert_refused (shared->fd, change (shared->description, keys[i], "1.5"), "*has no*");
    }
  for (guint i = 0; i < G_N_ELEMENTS (lies); i++)
    assert_refused (shared->fd, change (shared->description, lies[i][0], lies[i][1]), "?*");

  if (kind == CUMEM_MEMORY_KIND_DEVICE)
    assert_refused (shared->fd, change (shared->description, "device", "'GPU-01234567-89ab-cdef-0123-456789abcdef'"),
                    "*GPU-01234567*");
}

static void
test_bad_description (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, SIZE);
  g_auto (Export) shared = export_memory (memory);
  g_autoptr (GBytes) bytes = g_variant_get_data_as_bytes (shared.description);
  g_autofree char *padding = g_strdup_printf ("'%*s'", CUMEM_DESCRIPTION_MAX_SIZE, "");

  assert_refused (shared.fd, g_variant_new_string ("text"), "*a{sv}*");
  assert_refused (shared.fd, change (shared.description, "padding", padding), "*4096*");
  test_fails_saying (
      cumem_context_import_fd (test_context (), shared.fd, change (shared.description, "version", "uint32 2"), &error),
      CUMEM_ERROR_NOT_SUPPORTED, "*version 2*");

  for (gsize size = 0; size < g_bytes_get_size (bytes); size++)
    {
      g_autoptr (GBytes) cut = g_bytes_new_from_bytes (bytes, 0, size);

      assert_refused (shared.fd, g_variant_new_from_bytes (G_VARIANT_TYPE_VARDICT, cut, FALSE), "?*");
    }

  /* Against the live block, and then against the descriptor alone. */
  check_false_descriptions (kind, &shared);
  g_clear_object (&memory);
  check_false_descriptions (kind, &shared);

  memory = import_memory (&shared);
  test_assert_filled (memory, 0);
}

static int
memfd_new (gsize size, int seals)
{
  int fd = memfd_create ("test", MFD_CLOEXEC | MFD_ALLOW_SEALING);

  g_assert_no_errno (ftruncate (fd, (off_t) size));
  g_assert_no_errno (fcntl (fd, F_ADD_SEALS, seals));
  return fd;
}

static void
test_bad_descriptor (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, 2 * MIB);
  g_auto (Export) shared = export_memory (memory);
  guint n_descriptors = test_count_descriptors ();
  int fds[] = { -1,
                -1,
                open ("/dev/null", O_RDWR | O_CLOEXEC),
                open ("/", O_RDONLY | O_CLOEXEC),
                open ("/proc/self/exe", O_RDONLY | O_CLOEXEC),
                memfd_new (2 * MIB, 0),
                memfd_new (MIB, F_SEAL_SHRINK),
                memfd_new (2 * MIB, F_SEAL_SHRINK | F_SEAL_WRITE) };

  g_assert_no_errno (pipe2 (fds, O_CLOEXEC));
  for (guint i = 0; i < G_N_ELEMENTS (fds); i++)
    {
      assert_refused (fds[i], shared.description, "?*");
      g_assert_no_errno (close (fds[i]));
    }

  assert_refused (-1, shared.description, "*-1*");
  assert_refused (G_MAXINT, shared.description, "*descriptor*");
  g_assert_cmpuint (test_count_descriptors (), <=, n_descriptors);
}

static void
test_not_shareable (CumemMemoryKind kind)
{
  g_autoptr (CumemMemory) memory = test_memory_new (kind, 16);
  GVariant *description = NULL;

  test_fails_saying (cumem_memory_export_fd (memory, &description, &error) >= 0, CUMEM_ERROR_NOT_SUPPORTED,
                     "*SHAREABLE*");
  cumem_memory_close (memory);
  test_fails (cumem_memory_export_fd (memory, &description, &error) >= 0, CUMEM_ERROR_CLOSED);
  g_assert_null (description);
}

static void
test_too_large (CumemMemoryKind kind)
{
  CumemPool *pool = cumem_context_get_pool (test_context (), kind);

  test_fails (cumem_pool_alloc (pool, GIB << 20, CUMEM_ALLOC_FLAGS_SHAREABLE, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
  test_fails (cumem_pool_alloc (pool, G_MAXSIZE, CUMEM_ALLOC_FLAGS_SHAREABLE, NULL, &error), CUMEM_ERROR_OUT_OF_MEMORY);
}

static void
test_stored_description (void)
{
  g_auto (Export) stored = { memfd_new (65536, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL),
                             g_variant_parse (NULL, stored_version_1, NULL, NULL, NULL) };
  g_autoptr (CumemMemory) memory = NULL;
  g_autoptr (GVariant) written = NULL;
  CumemShareDescription fields;

  g_assert_cmpint (pwrite (stored.fd, "hello", 5, 4097), ==, 5);
  memory = import_memory (&stored);
  g_assert_true (CUMEM_IS_PINNED_MEMORY (memory));
  g_assert_true (cumem_memory_is_read_only (memory));
  test_assert_data (memory, "hello", 5);

  test_ok (cumem_share_description_parse (&fields, stored.description, &error));
  written = cumem_share_description_to_variant (&fields);
  g_assert_cmpvariant (written, stored.description);
}

/* A sparse file costs its sender nothing, but locking it would take that much RAM. */
static void
test_vast_memfd (void)
{
  g_auto (Export) vast = { memfd_new (GIB << 14, F_SEAL_SHRINK),
                           g_variant_parse (NULL, stored_version_1, NULL, NULL, NULL) };

  test_fails (cumem_context_import_fd (test_context (), vast.fd,
                                       change (vast.description, "allocation-size", "uint64 17592186044416"), &error),
              CUMEM_ERROR_OUT_OF_MEMORY);
}

/* Two opens of one device look alike to fstat(), as the real driver's descriptors do. */
static void
test_identity (void)
{
  int first = open ("/dev/null", O_RDWR | O_CLOEXEC);
  int second = open ("/dev/null", O_RDWR | O_CLOEXEC);
  int copy = fcntl (first, F_DUPFD_CLOEXEC, 0);
  int flags = fcntl (first, F_GETFL);

  g_assert_true (cumem_share_is_same_memory (first, copy, TRUE));
  g_assert_false (cumem_share_is_same_memory (first, second, TRUE));
  g_assert_cmphex (fcntl (first, F_GETFL), ==, flags);
  close (first);
  close (second);
  close (copy);
}

static void
test_other_device (void)
{
  g_autoptr (CumemContext) other = NULL;

  test_use_emulator ("devices=2");
  test_ok (other = cumem_context_new (1, &error));
  {
    g_autoptr (CumemMemory) device = shareable_new (other, CUMEM_MEMORY_KIND_DEVICE, 16);
    g_autoptr (CumemMemory) pinned = shareable_new (other, CUMEM_MEMORY_KIND_PINNED, 16);
    g_auto (Export) of_device = export_memory (device);
    g_auto (Export) of_pinned = export_memory (pinned);
    g_autoptr (CumemMemory) imported = import_memory (&of_pinned);

    assert_refused (of_device.fd, of_device.description, "*UUID*");
    g_assert_true (cumem_memory_get_context (imported) == test_context ());
    test_ok (cumem_memory_set_uint8 (pinned, 1, NULL, &error));
    test_assert_filled (imported, 1);
  }
}

static void
test_without_virtual_memory (void)
{
  test_use_emulator ("virtual-memory=0");
  test_fails (cumem_device_memory_new_full (test_context (), 16, CUMEM_ALLOC_FLAGS_SHAREABLE, &error),
              CUMEM_ERROR_NOT_SUPPORTED);
  test_same_process (CUMEM_MEMORY_KIND_PINNED);
}

static GUnixConnection *
connection_new (int fd)
{
  g_autoptr (GSocket) socket = NULL;

  test_ok (socket = g_socket_new_from_fd (fd, &error));
  return G_UNIX_CONNECTION (g_socket_connection_factory_create_connection (socket));
}

static void
send_memory (GUnixConnection *connection, CumemMemory *memory)
{
  g_auto (Export) shared = export_memory (memory);
  g_autofree char *printed = g_variant_print (shared.description, TRUE);
  GOutputStream *output = g_io_stream_get_output_stream (G_IO_STREAM (connection));
  char text[MESSAGE_SIZE] = { 0 };

  g_strlcpy (text, printed, sizeof text);
  test_ok (g_unix_connection_send_fd (connection, shared.fd, NULL, &error));
  test_ok (g_output_stream_write_all (output, text, sizeof text, NULL, NULL, &error));
}

static Export
receive (GUnixConnection *connection)
{
  GInputStream *input = g_io_stream_get_input_stream (G_IO_STREAM (connection));
  char text[MESSAGE_SIZE] = { 0 };
  Export self;

  test_ok ((self.fd = g_unix_connection_receive_fd (connection, NULL, &error)) >= 0);
  test_ok (g_input_stream_read_all (input, text, sizeof text, NULL, NULL, &error));
  test_ok (self.description = g_variant_parse (NULL, text, NULL, NULL, &error));
  return self;
}

/* The other process: writes its reply into the memory that it receives, sends that back, sends a copy of the request in
 * memory of its own, and exits. */
static int
run_peer (void)
{
  g_autoptr (GUnixConnection) connection = connection_new (PEER_FD);
  g_auto (Export) shared = receive (connection);
  g_autoptr (CumemMemory) theirs = import_memory (&shared);
  g_autoptr (CumemMemory) mine =
      shareable_new (test_context (), cumem_memory_get_kind (theirs), cumem_memory_get_size (theirs));

  test_ok (cumem_memory_copy_from (mine, theirs, NULL, &error));
  test_ok (cumem_memory_set_uint8 (theirs, 9, NULL, &error));
  send_memory (connection, theirs);
  send_memory (connection, mine);
  return 0;
}

static GSubprocess *
start_peer (GUnixConnection **connection)
{
  g_autoptr (GSubprocessLauncher) launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  GSubprocess *peer;
  int fds[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds));
  g_subprocess_launcher_take_fd (launcher, fds[1], PEER_FD);
  test_ok (peer = g_subprocess_launcher_spawn (launcher, &error, program, "--peer", NULL));
  *connection = connection_new (fds[0]);
  return peer;
}

static void
check_answers (GUnixConnection *connection, CumemMemory *view, GBytes *question)
{
  g_auto (Export) first = receive (connection);
  g_auto (Export) second = receive (connection);
  g_autoptr (CumemMemory) returned = import_memory (&first);
  g_autoptr (CumemMemory) orphan = import_memory (&second);

  g_assert_cmpuint (cumem_memory_get_address (returned), ==, cumem_memory_get_address (view));
  test_assert_filled (view, 9);
  test_assert_contents (orphan, question);
}

static void
test_other_process (CumemMemoryKind kind)
{
  g_autoptr (GBytes) question = test_random_bytes (SIZE - 1001);
  g_autoptr (CumemMemory) memory = shareable_new (test_context (), kind, SIZE);
  g_autoptr (CumemMemory) before = test_view (memory, 0, 1001);
  g_autoptr (CumemMemory) view = test_view (memory, 1001, SIZE - 1001);
  g_autoptr (GUnixConnection) connection = NULL;
  g_autoptr (GSubprocess) peer = start_peer (&connection);

  test_ok (cumem_memory_write_bytes (view, 0, question, &error));
  send_memory (connection, view);
  test_ok (g_subprocess_wait_check (peer, NULL, &error));

  check_answers (connection, view, question);
  test_assert_filled (before, 0);
}

static void
run_on_device (gconstpointer func)
{
  if (test_require_features (CUMEM_DEVICE_FEATURES_SHARING))
    ((void (*) (CumemMemoryKind)) func) (CUMEM_MEMORY_KIND_DEVICE);
}

static void
run_on_pinned (gconstpointer func)
{
  ((void (*) (CumemMemoryKind)) func) (CUMEM_MEMORY_KIND_PINNED);
}

static void
add_for_both (const char *path, void (*func) (CumemMemoryKind kind))
{
  g_autofree char *device = g_strconcat (path, "/device", NULL);
  g_autofree char *pinned = g_strconcat (path, "/pinned", NULL);

  g_test_add_data_func (device, func, run_on_device);
  g_test_add_data_func (pinned, func, run_on_pinned);
}

int
main (int argc, char **argv)
{
  if (g_strcmp0 (argv[1], "--peer") == 0)
    return run_peer ();

  test_init (&argc, &argv);

  add_for_both ("/sharing/same-process", test_same_process);
  add_for_both ("/sharing/other-process", test_other_process);
  add_for_both ("/sharing/outlives-exporter", test_outlives_exporter);
  add_for_both ("/sharing/export-waits", test_export_waits);
  add_for_both ("/sharing/empty", test_empty);
  add_for_both ("/sharing/view-and-read-only", test_view_and_read_only);
  add_for_both ("/sharing/crossed", test_crossed);
  add_for_both ("/sharing/bad-description", test_bad_description);
  add_for_both ("/sharing/bad-descriptor", test_bad_descriptor);
  add_for_both ("/sharing/too-large", test_too_large);
  test_add_for_kinds ("/sharing/not-shareable", test_not_shareable);
  g_test_add_func ("/sharing/stored-description", test_stored_description);
  g_test_add_func ("/sharing/vast-memfd", test_vast_memfd);
  g_test_add_func ("/sharing/identity", test_identity);
  test_add_isolated ("/sharing/other-device", test_other_device);
  test_add_isolated ("/sharing/without-virtual-memory", test_without_virtual_memory);

  return g_test_run ();
}
