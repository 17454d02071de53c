/* For the tests that reach the inside: what the emulator holds. */
#pragma once

#include "cumem/emulator/cumem-emulator.h"

static inline gsize
count_emulated_objects (void)
{
  CumemEmulatorStats stats;

  cumem_emulator_get_stats (&stats);
  return stats.objects;
}
