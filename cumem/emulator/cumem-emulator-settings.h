/* The syntax of CUMEM_EMULATOR. */
#pragma once

#include <glib.h>

#define CUMEM_EMULATOR_MAX_DEVICES 64

typedef struct
{
  gboolean pools;
  gboolean virtual_memory;
  gboolean peer;
  gboolean managed;
  gboolean concurrent_managed;
  gboolean read_only_register;
  gboolean register_same_address;
  gboolean mig;
} CumemEmulatorFeatures;

typedef struct
{
  guint64 memory; /* of each device; 0 is as much as the machine has */
  guint64 devices;
  guint64 delay_us;
  guint64 seed;
  CumemEmulatorFeatures features;
  gboolean optional_entries;
  gboolean stalls;
  guint64 fail_at; /* counted from 1; 0 is never */
  gboolean fail_as_context_lost;
  gboolean fail_for_good;
} CumemEmulatorSettings;

/* Depends on nothing but the text, which may be NULL. A failure leaves the settings as they were. */
gboolean cumem_emulator_settings_parse (CumemEmulatorSettings *settings, const char *text, GError **error);
