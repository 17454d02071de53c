/* Readers for the values in environment variables. */
#pragma once

#include <glib.h>

/* Each fails with INVALID_ARGUMENT, naming the variable and the word. */

/* 4096, 256M, 256MiB, 256m, 256MB, 1.5G: all units are powers of 1024. */
gboolean cumem_settings_parse_size (const char *variable, const char *word, guint64 *size, GError **error);
gboolean cumem_settings_parse_number (const char *variable, const char *word, guint64 min, guint64 max, guint64 *number,
                                      GError **error);
/* The choices end with NULL. */
gboolean cumem_settings_parse_choice (const char *variable, const char *word, const char *const *choices, guint *index,
                                      GError **error);
/* Sets that error, and returns FALSE. */
gboolean cumem_settings_refuse (const char *variable, const char *word, const char *expected, GError **error);

/* NULL, empty, or only spaces. */
gboolean cumem_settings_is_blank (const char *word);

typedef enum
{
  CUMEM_DRIVER_CHOICE_AUTO,
  CUMEM_DRIVER_CHOICE_CUDA,
  CUMEM_DRIVER_CHOICE_EMULATED,
} CumemDriverChoice;

typedef struct
{
  CumemDriverChoice driver;              /* CUMEM_DRIVER */
  guint threads;                         /* CUMEM_THREADS, or 0 */
  gboolean debug_leaks, debug_transfers; /* CUMEM_DEBUG */
} CumemSettings;

/* Any of the three may be NULL or empty. */
gboolean cumem_settings_parse (CumemSettings *settings, const char *driver, const char *threads, const char *debug,
                               GError **error);
