/* What the C suites share. It uses the public API alone, and every function asserts that it succeeds. */

#pragma once

#include <cumem/cumem.h>

G_BEGIN_DECLS

#define KIB ((gsize) 1 << 10)
#define MIB ((gsize) 1 << 20)
#define GIB ((gsize) 1 << 30)

#define TEST_N_KINDS (CUMEM_MEMORY_KIND_MANAGED + 1)

/* Set-up */

/* Makes no call into Cumem, so a subprocess can still set the environment. */
void test_init (int *argc, char ***argv);

/* For the program's own options, after test_init(). */
void test_parse_options (const GOptionEntry *entries, int *argc, char ***argv);
/* Before the first call: a machine with few cores takes the threaded routes too. */
void test_use_threads (void);
/* For an isolated test, before its first call: all devices are emulated, with these settings. */
void test_use_emulator (const char *settings);

/* The default context. With CUMEM_DRIVER=cuda and no GPU the test fails. (transfer none) */
CumemContext *test_context (void);
gboolean test_is_emulated (void);
/* Whether the device has all these features. If not, it marks the test as skipped. */
gboolean test_require_features (CumemDeviceFeatures features);

GType test_kind_class (CumemMemoryKind kind);
const char *test_kind_name (CumemMemoryKind kind);
/* Adds <path>/<kind> for every kind. */
void test_add_for_kinds (const char *path, void (*func) (CumemMemoryKind kind));
/* Adds <path>/<source>-to-<destination> for all 25 pairs. */
void test_add_for_pairs (const char *path, void (*func) (CumemMemoryKind to, CumemMemoryKind from));
/* Adds a test whose body runs in a fresh process, and must pass there. */
void test_add_isolated (const char *path, void (*func) (void));

/* Objects */

CumemStream *test_stream_new (void);
/* Undefined contents. Registered memory owns its bytes. */
CumemMemory *test_memory_new (CumemMemoryKind kind, gsize size);
CumemMemory *test_memory_new_in (CumemContext *context, CumemMemoryKind kind, gsize size);
/* The same without the assertion. */
CumemMemory *test_memory_try_new (CumemContext *context, CumemMemoryKind kind, gsize size, GError **error);
CumemMemory *test_memory_new_with (CumemMemoryKind kind, GBytes *contents);
CumemMemory *test_memory_new_filled (CumemMemoryKind kind, gsize size, guint8 value);
CumemMemory *test_view (CumemMemory *memory, gsize offset, gsize size);

/* A copy of the contents, for g_free(). */
guint8 *test_read_all (CumemMemory *memory);
/* A plain object to pass as an owner. *alive is TRUE until it is finalized. */
GObject *test_owner_new (gboolean *alive);

/* Bytes that follow from the test's seed. */
GBytes *test_random_bytes (gsize size);
void test_random_fill (gpointer data, gsize size, guint64 seed);

/* Assertions. They name the first byte that differs. */

#define test_assert_same(actual, expected, size) test_assert_same_at (G_STRLOC, actual, expected, size)
/* The whole memory, against a pointer or a GBytes. */
#define test_assert_data(memory, expected, size) test_assert_data_at (G_STRLOC, CUMEM_MEMORY (memory), expected, size)
#define test_assert_contents(memory, bytes)                                                                            \
  test_assert_data (memory, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
#define test_assert_filled(memory, value) test_assert_filled_at (G_STRLOC, CUMEM_MEMORY (memory), value)

/* For a call that takes `&error`, which these declare: test_ok (cumem_pool_trim (pool, &error)); */
#define test_ok(call)                                                                                                  \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    TEST_DECLARE_ERROR                                                                                                 \
    gboolean test_result = (call) ? TRUE : FALSE;                                                                      \
    test_assert_ok_at (G_STRLOC, #call, test_result, error);                                                           \
  }                                                                                                                    \
  G_STMT_END
/* The call returns FALSE or NULL, with that code of CUMEM_ERROR and a message that matches the glob. */
#define test_fails_saying(call, code, glob) test_fails_in (call, CUMEM_ERROR, code, glob)
#define test_fails(call, code) test_fails_in (call, CUMEM_ERROR, code, "?*")
#define test_fails_in(call, domain, code, glob)                                                                        \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    TEST_DECLARE_ERROR                                                                                                 \
    gboolean test_result = (call) ? TRUE : FALSE;                                                                      \
    test_assert_fails_at (G_STRLOC, #call, test_result, error, domain, code, glob);                                    \
  }                                                                                                                    \
  G_STMT_END

/* For a condition that a background thread makes true: waits for it, for 20 seconds at most. */
#define test_eventually(condition)                                                                                     \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    for (guint test_tries = 0; test_tries < 20000 && !(condition); test_tries++)                                       \
      g_usleep (1000);                                                                                                 \
    g_assert_true (condition);                                                                                         \
  }                                                                                                                    \
  G_STMT_END

/* clang-format off */
#define TEST_DECLARE_ERROR \
  _Pragma ("GCC diagnostic push") \
  _Pragma ("GCC diagnostic ignored \"-Wshadow\"") \
  g_autoptr (GError) error = NULL; \
  _Pragma ("GCC diagnostic pop")
/* clang-format on */

void test_assert_same_at (const char *where, gconstpointer actual, gconstpointer expected, gsize size);
void test_assert_data_at (const char *where, CumemMemory *memory, gconstpointer expected, gsize size);
void test_assert_filled_at (const char *where, CumemMemory *memory, guint8 value);
void test_assert_ok_at (const char *where, const char *call, gboolean result, const GError *error);
void test_assert_fails_at (const char *where, const char *call, gboolean result, const GError *error, GQuark domain,
                           int code, const char *glob);

/* Gates
 *
 * A gate holds a stream's later work back until it is opened. The driver may run the host functions of all streams
 * one at a time, and loading a module, freeing or a first allocation may wait for every stream. So run the work
 * once before gating it, keep one gate shut at a time, and expect no callback while it is. */

typedef struct _TestGate TestGate;

/* A gate that stays shut for 20 seconds opens itself, and fails the test when it is freed. */
TestGate *test_gate_new (CumemStream *stream);
void test_gate_open (TestGate *gate);
/* Opens it, and does not wait for the stream. */
void test_gate_free (TestGate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TestGate, test_gate_free)

/* Holds the stream's later work back for a while, for tests that go on to block on it. */
void test_stall (CumemStream *stream, guint milliseconds);

/* A stream function that adds 1 to an int. */
void test_count_call (gpointer counter);

/* Async calls
 *
 *   g_autoptr (GAsyncResult) result = NULL;
 *   cumem_memory_synchronize_async (memory, NULL, test_store_result, &result);
 *   test_ok (cumem_memory_synchronize_finish (memory, test_await (&result), &error));
 */

void test_store_result (GObject *source, GAsyncResult *result, gpointer location);
/* Runs the thread-default main context until the result is there, for a minute at most. (transfer none) */
GAsyncResult *test_await (GAsyncResult **location);
/* Runs the thread-default main context for that long. */
void test_run_loop (guint milliseconds);

/* The process */

gsize test_get_resident_size (void);
guint test_count_threads (void);
guint test_count_descriptors (void);
/* Sanitizers keep freed memory, reserve vast address ranges and run threads of their own. */
gboolean test_is_sanitized (void);

G_END_DECLS
