/* A strided copy in its simplest form, and how the CPU and the kernel walk one. */
#pragma once

#include "cumem/driver/cumem-kernel-abi.h"
#include "cumem/transfer/scatter/cumem-layout.h"
#include "cumem/transfer/scatter/cumem-scatter.h"

/* Equal runs of contiguous bytes, placed by a stride on each axis. The copy's bytes are in the order of the axes, axis
 * 0 running fastest. */
typedef struct
{
  CumemSpan destination, source;           /* from the lowest byte to the highest */
  gsize destination_origin, source_origin; /* where in them the first run is */
  gsize run_size;
  gsize size;
  guint n_axes; /* none has a count of 1, and no two could be one */
  CumemAxis axes[CUMEM_LAYOUT_MAX_RANK];
} CumemStridedPlan;

/* Orders the axes so that the destination, or else the source, is walked upwards. An axis with a destination stride of
 * 0 is left out. FALSE if there is no element. */
gboolean cumem_strided_plan_init (CumemStridedPlan *self, const CumemLayout *destination, const CumemLayout *source,
                                  gboolean follow_source);

/* The copy for cumem_scatter_run(). It points to the plan, which must outlive it. */
CumemScatter cumem_strided_plan_get_scatter (CumemStridedPlan *self);

/* Gives the chosen sides the strides of runs that follow each other without a gap. */
void cumem_strided_plan_pack (CumemStridedPlan *self, gboolean destination, gboolean source);

/* Where the run of that number is, from the lowest byte of each side. */
void cumem_strided_plan_locate (const CumemStridedPlan *self, gsize run, gsize *destination_offset,
                                gsize *source_offset);
