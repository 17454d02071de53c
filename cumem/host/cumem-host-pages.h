/* Large host memory, on huge pages. */
#pragma once

#include <glib.h>

/* Of every allocation. */
#define CUMEM_ALIGNMENT 256
#define CUMEM_HUGE_PAGE_SIZE ((gsize) 2 << 20)

/* Zeroed and untouched, after cumem_host_check_ram(). A node of -1 leaves the placing to the kernel. */
gpointer cumem_host_pages_map (gsize size, int numa_node, GError **error);
void cumem_host_pages_unmap (gpointer pages, gsize size);

/* From the heap, or from `mapped_from` bytes on from cumem_host_pages_map(). At a multiple of CUMEM_ALIGNMENT, not zeroed,
 * and never NULL for a size of 0. It is freed with the same two sizes. */
gpointer cumem_host_pages_allocate (gsize size, gsize mapped_from, GError **error);
void cumem_host_pages_free (gpointer data, gsize size, gsize mapped_from);

/* Faults in zeroed pages, from several threads. */
void cumem_host_pages_touch (gpointer pages, gsize size);
