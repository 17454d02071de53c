/* cumem bench. A benchmark, such as "upload", has one or more cases, such as each size. A case has up to three sides,
 * which are ways to do the same work: Cumem's, and the baselines that it is compared with. The JSON calls a benchmark a
 * row. */
#pragma once

#include "cumem/tool/bench/baseline.h"
#include "cumem/tool/tool.h"

#define BENCH_MAX_SIDES 3
#define BENCH_N_KINDS (CUMEM_MEMORY_KIND_MANAGED + 1)

/* A source holds the random bytes, and is never written. */
typedef enum
{
  BENCH_SOURCE,
  BENCH_DESTINATION,
} BenchRole;

typedef enum
{
  BENCH_TARGET_NONE,
  BENCH_TARGET_SPEED, /* at least `goal` times as fast as the second side */
  BENCH_TARGET_CLOSE, /* at most 5% or 1 us slower than the second side */
  BENCH_TARGET_LIMIT, /* Cumem's figure is at most `goal` */
} BenchTarget;

typedef enum
{
  BENCH_UNIT_RATE, /* figures are seconds, shown as bytes a second */
  BENCH_UNIT_TIME,
  BENCH_UNIT_FACTOR,
} BenchUnit;

typedef enum
{
  BENCH_UNJUDGED,
  BENCH_REACHED,
  BENCH_MISSED,
} BenchVerdict;

typedef struct
{
  const char *name;
  double median, low, high; /* the quartiles */
  double cpu;               /* the whole process's seconds for one run; negative if not measured */
  guint n_samples;
} BenchFigure;

typedef struct
{
  char name[40];
  guint64 bytes;
  BenchUnit unit;
  BenchTarget target;
  double goal;
  BenchFigure figures[BENCH_MAX_SIDES]; /* Cumem's first */
  guint n_figures;
  BenchVerdict verdict;
} BenchResult;

typedef struct _Bench Bench;

typedef struct
{
  const char *name;
  guint number; /* a short name for the command line, or 0 */
  gboolean by_default;
  gboolean (*run) (Bench *bench, GError **error);
  const char *title;
} Benchmark;

typedef struct
{
  const Benchmark *benchmark;
  GArray *results; /* of BenchResult */
  GPtrArray *notes;
  GError *error;
  double seconds;
} BenchReport;

struct _Bench
{
  CumemContext *context;
  Baseline *baseline; /* NULL on the emulator */
  gsize size;         /* 1 GiB in a full run; all other sizes follow it */
  gboolean tiny;
  const char *directory;
  BenchReport *report; /* of the running benchmark */

  /* Shared between benchmarks, and made when first needed. */
  const guint8 *random; /* the bytes of every source */
  gpointer bus;         /* pinned memory from the driver, for the side "bus" */
  CumemMemory *memories[2][BENCH_N_KINDS];
  CumemMemory *readback;
};

typedef gboolean (*BenchStep) (gpointer job, GError **error);

typedef struct
{
  const char *name;
  BenchStep run;
  BenchStep after; /* optional, untimed */
} BenchSide;

typedef struct
{
  const char *name;
  guint64 bytes;
  BenchUnit unit;
  BenchTarget target;
  double goal;

  gpointer job;
  BenchSide sides[BENCH_MAX_SIDES]; /* Cumem's, the target's baseline, and one more to compare with */
  BenchStep before;                 /* optional, untimed, for every side */
  gboolean brief;                   /* one of many cases, so it is sampled for less time */
  gboolean judges_cpu;              /* every sample waits for idle threads, so that its CPU time is exact */
  gboolean second_is_cumem;         /* the second side is no baseline, and runs on the emulator too */

  /* After the timing, `output` is cleared, Cumem runs once more, and `check` looks at what it did.
   * Without a `check`, the output must hold the random bytes. Both are optional. */
  CumemMemory *output;
  BenchStep check;
} BenchCase;

/* measure.c */
gboolean bench_measure (Bench *bench, const BenchCase *spec, GError **error);
/* For benchmarks that take their own samples. */
void bench_add_figure (BenchResult *result, const char *name, double *samples, guint n_samples);
void bench_add_result (Bench *bench, BenchResult *result);
/* Adds the CPU time of the last result as a result of its own, with that limit. */
void bench_add_cpu_result (Bench *bench, double limit);
const BenchResult *bench_get_last_result (const Bench *bench);
void bench_add_note (Bench *bench, const char *format, ...) G_GNUC_PRINTF (2, 3);
void bench_note_python_target (Bench *bench);
/* The target's limit over Cumem's figure: 1 or more reaches the target. */
double bench_get_margin (const BenchResult *result);

/* buffers.c */
gboolean bench_open_buffers (Bench *bench, GError **error);
void bench_close_buffers (Bench *bench);
/* A size or a count of the full run, in proportion to this one. */
gsize bench_scale (const Bench *bench, gsize full);
gsize bench_get_capacity (const Bench *bench, CumemMemoryKind kind);
const char *bench_get_kind_name (CumemMemoryKind kind);
CumemMemory *bench_view (Bench *bench, BenchRole role, CumemMemoryKind kind, gsize offset, gsize size, GError **error);
/* Reads back a memory no larger than the shared ones. The bytes are valid until the next call. */
const guint8 *bench_fetch (Bench *bench, CumemMemory *memory, GError **error);
/* Fails unless the memory holds the random bytes, over and over if it is larger. */
gboolean bench_check (Bench *bench, CumemMemory *memory, GError **error);
gboolean bench_trim (Bench *bench, CumemMemoryKind kind, GError **error);

/* A copy between two of the shared memories: the job of many cases, and the first member of others. */
typedef struct
{
  Bench *bench;
  CumemMemory *destination, *source;
  guint64 destination_address, source_address;
  gsize size;
  gboolean upload;
} BenchPair;

gboolean bench_pair_init (BenchPair *pair, Bench *bench, CumemMemoryKind destination, CumemMemoryKind source,
                          gsize size, GError **error);
void bench_pair_clear (BenchPair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BenchPair, bench_pair_clear)
gboolean bench_pair_copy (gpointer job, GError **error);
gboolean bench_pair_copy_by_driver (gpointer job, GError **error);
/* The driver's copy between the pair's device memory and the driver's own pinned memory. */
gboolean bench_pair_copy_on_bus (gpointer job, GError **error);

/* report-table.c and report-json.c */
guint bench_count_cpus (void);
void bench_print_heading (const Bench *bench);
void bench_print_report (const BenchReport *report);
void bench_print_summary (const Bench *bench, const GPtrArray *reports);
char *bench_format_json (const Bench *bench, const GPtrArray *reports);
