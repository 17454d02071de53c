/* Large host memory, on huge pages. */
#pragma once

#include <glib.h>

/* The alignment of every allocation. */
#define CUMEM_ALIGNMENT 256
#define CUMEM_HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Up to whole huge pages, as a mapping is. */
gsize cumem_host_pages_round (gsize size);

/* Zeroed and untouched, after cumem_host_check_ram(). A node of -1 leaves the placing to the kernel. */
gpointer cumem_host_pages_map (gsize size, int numa_node, GError **error);
void cumem_host_pages_unmap (gpointer pages, gsize size);

/* Allocates from the heap, or with cumem_host_pages_map() if the size is at least `mapped_from`. The result is aligned
 * to CUMEM_ALIGNMENT, is not zeroed, and is not NULL for a size of 0. Free it with the same two sizes. */
gpointer cumem_host_pages_allocate (gsize size, gsize mapped_from, GError **error);
void cumem_host_pages_free (gpointer data, gsize size, gsize mapped_from);

/* Faults in zeroed pages, from several threads. */
void cumem_host_pages_touch (gpointer pages, gsize size, guint max_threads);

/* Sets OUT_OF_MEMORY for an allocation that the system has refused, and returns FALSE. */
gboolean cumem_host_pages_fail (gsize size, GError **error);
