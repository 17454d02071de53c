/* The cumem command, run as a user runs it. No timing is asserted. */
#include "config.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <libgen.h>

#include "tests/support/files.h"

typedef struct
{
  int status;
  char *output, *errors;
} Run;

static void
run_clear (Run *run)
{
  g_free (run->output);
  g_free (run->errors);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Run, run_clear)

#define ARGUMENTS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define run_tool(...) run_with (NULL, ARGUMENTS (__VA_ARGS__))

#define assert_matches(text, glob)                                                                                     \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    if (!g_pattern_match_simple (glob, text))                                                                          \
      g_assert_cmpstr (text, ==, glob);                                                                                \
  }                                                                                                                    \
  G_STMT_END

/* The settings are names and values in turn. */
static Run
run_program (const char *program, const char *const *settings, const char *const *arguments)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autoptr (GSubprocess) process = NULL;
  g_auto (GStrv) words = NULL;
  Run run;

  g_strv_builder_add (builder, program);
  g_strv_builder_addv (builder, (const char **) arguments);
  words = g_strv_builder_end (builder);

  g_subprocess_launcher_setenv (launcher, "LC_ALL", "C.UTF-8", TRUE);
  g_subprocess_launcher_unsetenv (launcher, "LANGUAGE");
  for (gsize i = 0; settings != NULL && settings[i] != NULL; i += 2)
    g_subprocess_launcher_setenv (launcher, settings[i], settings[i + 1], TRUE);

  test_ok (process = g_subprocess_launcher_spawnv (launcher, (const char *const *) words, &error));
  test_ok (g_subprocess_communicate_utf8 (process, NULL, NULL, &run.output, &run.errors, &error));
  if (!g_subprocess_get_if_exited (process))
    g_error ("The command was killed: %s", run.errors);
  run.status = g_subprocess_get_exit_status (process);
  return run;
}

static Run
run_with (const char *const *settings, const char *const *arguments)
{
  return run_program ("cumem", settings, arguments);
}

static void
assert_success (const Run *run)
{
  if (run->status != 0)
    g_error ("The command ended with %d: %s%s", run->status, run->output, run->errors);
}

static char *
make_folder (void)
{
  char *folder;

  test_ok (folder = g_dir_make_tmp ("cumem tool XXXXXX", &error));
  return folder;
}

static void
test_version_and_help (void)
{
  g_auto (Run) version = run_tool ("--version");
  g_auto (Run) help = run_tool ("--help");

  assert_success (&version);
  g_assert_cmpstr (version.output, ==, "cumem " CUMEM_VERSION_STRING "\n");
  assert_success (&help);
  assert_matches (help.output, "*info*roundtrip*bench*--version*");
}

typedef struct
{
  const char *arguments[4];
  const char *message;
} WrongUsage;

static void
assert_refused (const WrongUsage *cases, gsize n_cases)
{
  for (gsize i = 0; i < n_cases; i++)
    {
      g_auto (Run) run = run_with (NULL, cases[i].arguments);

      g_assert_cmpint (run.status, ==, 2);
      g_assert_cmpstr (run.output, ==, "");
      assert_matches (run.errors, cases[i].message);
    }
}

static void
test_usage (void)
{
  static const WrongUsage cases[] = {
    { { NULL }, "*No command*" },
    { { "dance" }, "*no command “dance”*" },
    { { "\xff" }, "*no command*" },
    { { "--dance" }, "*--dance*" },
    { { "info", "more" }, "*Unexpected argument “more”*" },
    { { "roundtrip", "one", "two" }, "*Unexpected argument “two”*" },
  };

  assert_refused (cases, G_N_ELEMENTS (cases));
}

static void
test_info (void)
{
  g_auto (Run) run = run_tool ("info");
  g_autoptr (GListModel) devices = NULL;

  assert_success (&run);
  test_ok (devices = cumem_device_list (&error));
  if (g_list_model_get_n_items (devices) > 0)
    g_assert_nonnull (strstr (run.output, cumem_device_get_uuid (cumem_context_get_device (test_context ()))));
  else
    assert_matches (run.output, "*No GPU: ?*emulator*");
}

static void
test_info_settings (void)
{
  g_auto (Run) two =
      run_with (ARGUMENTS ("CUMEM_DRIVER", "emulated", "CUMEM_EMULATOR", "devices=2,memory=256M"), ARGUMENTS ("info"));
  g_auto (Run) none = run_with (ARGUMENTS ("CUMEM_DRIVER", "cuda", "CUDA_VISIBLE_DEVICES", ""), ARGUMENTS ("info"));
  g_auto (Run) wrong = run_with (ARGUMENTS ("CUMEM_DRIVER", "abacus"), ARGUMENTS ("info"));

  assert_success (&two);
  assert_matches (two.output, "*Device 0*emulated*256.0*MiB*Device 1*");
  g_assert_cmpint (none.status, ==, 1);
  assert_matches (none.output, "*No GPU: ?*");
  g_assert_cmpint (wrong.status, ==, 1);
  assert_matches (wrong.errors, "*abacus*");
}

static void
test_roundtrip_file (void)
{
  static const gsize sizes[] = { 0, 1, 4 * MIB, 9 * MIB + 1 };
  g_autofree char *folder = make_folder ();
  g_autofree char *path = g_build_filename (folder, "a \xff name", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GBytes) bytes = test_random_bytes (sizes[i]);
      g_autofree char *hash = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, bytes);
      g_autofree char *glob = g_strdup_printf ("*File to device*GB/s*pinned*registered*SHA-256 %s\n*unchanged*", hash);
      g_auto (Run) run = { 0 };

      test_ok (g_file_set_contents (path, g_bytes_get_data (bytes, NULL), (gssize) sizes[i], &error));
      run = run_tool ("roundtrip", "--", path);
      assert_success (&run);
      assert_matches (run.output, glob);
      g_assert_nonnull (strstr (run.output, cumem_device_get_name (cumem_context_get_device (test_context ()))));
      g_assert_cmpint (strstr (run.output, "GB/s (emulated)") != NULL, ==, test_is_emulated ());
      g_assert_null (strchr (run.errors, '\r'));
    }
  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (folder));
}

/* A relative path means what it means to open(). */
static void
test_roundtrip_paths (void)
{
  static const char *const paths[] = { "latest/../w", "file:w", "a://b" };
  g_autoptr (TestFolder) folder = test_folder_new (NULL);
  g_autofree char *home = g_get_current_dir ();
  g_autofree char *hash = g_compute_checksum_for_string (G_CHECKSUM_SHA256, "right", -1);
  g_auto (Run) slash = { 0 };

  g_assert_no_errno (g_chdir (folder));
  g_assert_no_errno (g_mkdir_with_parents ("store/run", 0700));
  g_assert_no_errno (g_mkdir ("a:", 0700));
  g_assert_no_errno (symlink ("store/run", "latest"));
  test_ok (g_file_set_contents ("w", "wrong", -1, &error));

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_auto (Run) run = { 0 };

      test_ok (g_file_set_contents (paths[i], "right", -1, &error));
      run = run_tool ("roundtrip", paths[i]);
      assert_success (&run);
      g_assert_nonnull (strstr (run.output, hash));
    }

  slash = run_tool ("roundtrip", "w/");
  g_assert_cmpint (slash.status, ==, 1);
  assert_matches (slash.errors, "*Not a directory*");
  g_assert_no_errno (g_chdir (home));
}

static void
test_roundtrip_random (void)
{
  g_auto (Run) run = { 0 };

  if (test_is_sanitized ())
    {
      g_test_skip ("256 MiB take too long under a sanitizer");
      return;
    }

  run = run_tool ("roundtrip");
  assert_success (&run);
  assert_matches (run.output, "*256.0*MiB*Random bytes to device*SHA-256*unchanged*");
}

static void
test_roundtrip_failures (void)
{
  g_auto (Run) missing = run_tool ("roundtrip", "/no such file");
  g_auto (Run) folder = run_tool ("roundtrip", "/");
  /* Its size is given as 0, yet it has bytes. */
  g_auto (Run) differing = run_tool ("roundtrip", "/proc/self/status");
  g_auto (Run) full =
      run_with (ARGUMENTS ("CUMEM_DRIVER", "emulated", "CUMEM_EMULATOR", "memory=16M"), ARGUMENTS ("roundtrip"));

  g_assert_cmpint (missing.status, ==, 1);
  assert_matches (missing.errors, "*/no such file*");
  g_assert_cmpint (folder.status, ==, 1);
  assert_matches (folder.errors, "*not a regular file*");
  g_assert_cmpint (differing.status, ==, 1);
  assert_matches (differing.errors, "*/proc/self/status*not have the size*");
  g_assert_cmpint (full.status, ==, 1);
  assert_matches (full.errors, "*256.0*MiB*");
}

static void
test_bench_usage (void)
{
  static const WrongUsage cases[] = {
    { { "bench", "16" }, "*no benchmark “16”*" },
    { { "bench", "0" }, "*no benchmark “0”*" },
    { { "bench", "--size=0" }, "*from 1 to 1024 MiB, not 0*" },
    { { "bench", "--size=1025" }, "*not 1025*" },
    { { "bench", "--size=big" }, "*big*" },
    { { "bench", "--directory=/dev/null" }, "*“/dev/null” is not a folder*" },
    { { "bench", "--save=/dev/null/file" }, "*“/dev/null” is not a folder*" },
  };
  g_auto (Run) help = run_tool ("bench", "--help");

  assert_success (&help);
  assert_matches (help.output, "*cumem * bench *NAME*--json*--directory*");
  assert_refused (cases, G_N_ELEMENTS (cases));
}

/* A copy of the command with no benchmark near it must say so, and not start one from elsewhere. */
static void
test_bench_missing (void)
{
  g_autofree char *folder = make_folder ();
  g_autofree char *original = g_find_program_in_path ("cumem");
  g_autofree char *path = g_build_filename (folder, "cumem", NULL);
  g_autoptr (GFile) from = g_file_new_for_path (original);
  g_autoptr (GFile) to = g_file_new_for_path (path);
  g_autofree char *libraries = NULL;
  g_auto (Run) run = { 0 };
  Dl_info library;

  /* The copy's own search path no longer leads to the library. */
  g_assert_true (dladdr (cumem_error_quark, &library));
  libraries = g_strjoin (":", dirname (strdupa (library.dli_fname)), g_getenv ("LD_LIBRARY_PATH"), NULL);
  test_ok (g_file_copy (from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, &error));

  run = run_program (path, ARGUMENTS ("LD_LIBRARY_PATH", libraries), ARGUMENTS ("bench", "--list"));
  g_assert_cmpint (run.status, ==, 1);
  g_assert_cmpstr (run.output, ==, "");
  assert_matches (run.errors, HAVE_BENCH ? "cumem: Cannot start the benchmark “/*/cumem-bench”: No such file*"
                                         : "cumem: *built without the benchmark*-Dbenchmark=true*");
  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (folder));
}

static void
test_bench_all (void)
{
  g_autofree char *folder = make_folder ();
  g_autoptr (GRegex) name = g_regex_new ("^ [ 0-9]{3}  (\\S+)", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_auto (Run) list = run_tool ("bench", "--list");
  g_auto (Run) run = run_tool ("bench", "--tiny", "--directory", folder, "all");
  guint n_benchmarks = 0;

  assert_success (&run);
  for (g_regex_match (name, list.output, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *heading = g_match_info_expand_references (match, "\\1: ", NULL);

      g_assert_nonnull (strstr (run.output, heading));
      n_benchmarks++;
    }
  g_assert_cmpuint (n_benchmarks, >=, 28);

  assert_matches (run.output,
                  test_is_emulated () ? "*figures are emulated*no target was checked*" : "* bus *reached its target*");
  /* This fails if a temporary file was left. */
  g_assert_no_errno (g_rmdir (folder));
}

static void
test_bench_choice (void)
{
  g_autofree char *folder = make_folder ();
  g_autofree char *path = g_build_filename (folder, "results.json", NULL);
  g_autofree char *saved = NULL;
  g_auto (Run) run = run_tool ("bench", "--tiny", "--json", "--save", path, "overlap", "1");

  assert_success (&run);
  assert_matches (run.output, "{*\"hardware\"*\"name\": \"upload\", \"number\": 1,*\"name\": \"overlap\"*}\n");
  g_assert_null (strstr (run.output, "load-file"));

  test_ok (g_file_get_contents (path, &saved, NULL, &error));
  g_assert_cmpstr (saved, ==, run.output);
  g_assert_no_errno (g_unlink (path));
  g_assert_no_errno (g_rmdir (folder));
}

static void
test_bench_failure (void)
{
  g_auto (Run) run = run_with (ARGUMENTS ("CUMEM_DRIVER", "emulated", "CUMEM_EMULATOR", "memory=32M"),
                               ARGUMENTS ("bench", "--tiny", "--size=4", "grow", "overlap"));

  g_assert_cmpint (run.status, ==, 1);
  assert_matches (run.output, "*grow: *FAILED*overlap: *both-ways*");
  assert_matches (run.errors, "*“grow” failed*");
}

static void
skip_bench (void)
{
  g_test_skip ("Built with -Dbenchmark=false");
}

static void
add_bench_test (const char *path, GTestFunc test)
{
  g_test_add_func (path, HAVE_BENCH ? test : skip_bench);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/tool/version-and-help", test_version_and_help);
  g_test_add_func ("/tool/usage", test_usage);
  g_test_add_func ("/tool/info", test_info);
  g_test_add_func ("/tool/info-settings", test_info_settings);
  g_test_add_func ("/tool/roundtrip/file", test_roundtrip_file);
  g_test_add_func ("/tool/roundtrip/paths", test_roundtrip_paths);
  g_test_add_func ("/tool/roundtrip/random", test_roundtrip_random);
  g_test_add_func ("/tool/roundtrip/failures", test_roundtrip_failures);
  g_test_add_func ("/tool/bench/missing", test_bench_missing);
  add_bench_test ("/tool/bench/usage", test_bench_usage);
  add_bench_test ("/tool/bench/every-row", test_bench_all);
  add_bench_test ("/tool/bench/choice", test_bench_choice);
  add_bench_test ("/tool/bench/failing-row", test_bench_failure);
  return g_test_run ();
}
