/* The processors and the RAM that this process may use. */
#pragma once

#include <glib.h>

/* For tests, before any other call: the folder that holds proc/ and sys/. */
void cumem_host_set_root (const char *folder);

/* By CPU affinity and cgroup quota, unless CUMEM_THREADS says otherwise. */
guint cumem_host_get_threads (void);

/* Keeps the calling thread, one of the library's own, on the processors of a NUMA node. -1 removes the restriction. */
void cumem_host_move_to_node (int node);

/* The RAM, or the cgroup's limit where that is less. */
guint64 cumem_host_get_ram (void);

/* OUT_OF_MEMORY if touching that many new bytes would run the machine or the cgroup out of memory. */
gboolean cumem_host_check_ram (gsize size, GError **error);

/* "1.5 GiB"; free it. */
static inline char *
cumem_format_size (guint64 size)
{
  return g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS);
}
