/* Short programs that together make each public call. They stop at the first error, and assert that whatever
 * Cumem does hand back is right. */

#pragma once

#include "tests/support/support.h"

typedef struct
{
  const char *name;
  gboolean (*run) (CumemContext *context, CumemStream *stream, GError **error);
} Scenario;

/* Each ends with an empty entry. */
extern const Scenario memory_scenarios[];
extern const Scenario data_scenarios[];

#define SMALL ((gsize) 4096)
/* Past the size at which ordinary memory is staged. */
#define LARGE (MIB + 4096)

/* LARGE random bytes. */
extern const guint8 *noise;
void make_noise (void);

/* What a failure says about where it happened. */
extern char run_name[200];

#define TRY(call)                                                                                                      \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    if (!(call))                                                                                                       \
      return FALSE;                                                                                                    \
  }                                                                                                                    \
  G_STMT_END

/* A memory that holds the first bytes of the noise. */
CumemMemory *noisy_memory_new (CumemContext *context, CumemMemoryKind kind, gsize size, GError **error);
/* FALSE if the memory cannot be read; wrong bytes end the test. */
gboolean expect (CumemMemory *memory, gconstpointer expected, GError **error);
/* The same for a repeated pattern. */
gboolean expect_pattern (CumemMemory *memory, gconstpointer pattern, gsize length, GError **error);
