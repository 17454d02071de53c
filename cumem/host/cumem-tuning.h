/* The constants of the parallel-for and of staging, each with the measurement that chose it: medians in GB/s on an H200
 * (PCIe 5 x16, bus 55) with 16 Xeon cores that have 2 MiB of L2 each. "Cold" is data outside the caches and threads
 * that have gone to sleep. */
#pragma once

#include <glib.h>

#define CUMEM_KIB(n) ((gsize) (n) << 10)
#define CUMEM_MIB(n) ((gsize) (n) << 20)

/* About what waking the helper threads costs: a 4 MiB upload takes 130 us with them awake, and 190 us cold. */
#define CUMEM_PARALLEL_SPIN_US 100

/* A helper spins for its next job only if the last one came this soon, as in a loop. Not tuned. */
#define CUMEM_PARALLEL_LOOP_US 1000

/* A crew grows if its threads together waited for less than this part of the time. An upload of 1 GiB with 0.03, 0.125
 * or 0.5: 53.3, 52.0, 53.1, for 154, 167 and 173 ms of CPU. */
#define CUMEM_CREW_SLACK 0.03

/* A loss below the first is noise. The factor keeps losses to about 3% of the time. Estimates, with which four processes
 * on busy cores reach 1.19 of the driver's speed up, and 1.00 down. */
#define CUMEM_CREW_MIN_LOSS_US 500
#define CUMEM_CREW_BUSY_FACTOR 32
#define CUMEM_CREW_MAX_BUSY_US 250000

/* A cold 16 MiB upload, waking 2, 3, 6 or 15 threads at a time: 27.6, 29.7, 30.9, 31.9. */
#define CUMEM_PARALLEL_WAKE_FANOUT 15

/* Pinning 1 GiB with 4, 8, 12 or 16 threads: 70, 56, 43, 39 ms. */
#define CUMEM_TOUCH_THREADS 16

/* A cold copy by memmove() and in parallel: 5.7 and 5.9 at 512 KiB, 6.1 and 11.9 at 1 MiB. With plain and with
 * streaming stores: 42 and 53 at 2 MiB, 53 and 73 at 1 GiB; but below 16 MiB the reader is better served by a copy that
 * stays in the cache. */
#define CUMEM_HOST_COPY_THREADS 16
#define CUMEM_HOST_COPY_PIECE CUMEM_KIB (256)
#define CUMEM_HOST_COPY_PARALLEL_FROM CUMEM_MIB (1)
#define CUMEM_HOST_COPY_STREAMING_FROM CUMEM_MIB (16)

/* In microseconds, by the driver and through a pinned block. Downloads: 9.3 and 7.1 at 4 KiB, 42 and 32 at 256 KiB.
 * Uploads with streaming stores: 12.5 and 22 at 16 KiB, 14.9 and 14.5 at 32 KiB, 40.6 and 38.4 at 256 KiB, where plain
 * stores take 45, and two halves that overlap gain nothing. */
#define CUMEM_BOUNCE_SIZE CUMEM_KIB (256)
#define CUMEM_BOUNCE_UPLOAD_FROM CUMEM_KIB (32)

/* An upload by the driver and by staging: 8.1 and 7.0 at 256 KiB, 10.2 and 15.2 at 512 KiB. A download at 512 KiB:
 * 7.1 and 10.4. With twice the bytes to a thread, the upload of 512 KiB falls to 13.4. */
#define CUMEM_STAGING_FROM CUMEM_KIB (512)
#define CUMEM_STAGING_BYTES_PER_THREAD CUMEM_KIB (128)

/* The threads that a plain copy starts with. With 3, 4, 6, 8 or 15:
 * - a cold upload of 3 MiB takes 293, 266, 249 and 252 us, for 0.69, 0.81, 1.11 and 1.18 ms of CPU;
 * - uploads of 16 MiB: 30.5, 34.7, 38.7, 37.9, 38.0; of 64 MiB: 28.2, 34.4, 43.4, 47.9, 47.2;
 * - downloads of 16 MiB: 29.6, 34.3, 38.1, 33.6, 43.1, the last for 3.5 times the CPU of 6 threads; of 64 MiB: 35.5, 40.7,
 *   47.3, 44.9, 29.8. */
#define CUMEM_STAGING_COPY_MIN_THREADS 4
#define CUMEM_STAGING_COPY_BYTES_PER_THREAD CUMEM_MIB (8)
#define CUMEM_STAGING_COPY_UPLOAD_THREADS 8
#define CUMEM_STAGING_COPY_DOWNLOAD_THREADS 6

/* The distance between reviews of the crew. 1 GiB with 8, 16 or 32 MiB: 51.9, 52.0, 53.2 up, and 49.0, 53.3, 53.3 down.
 * A shorter one adds threads sooner. */
#define CUMEM_STAGING_REVIEW CUMEM_MIB (16)

/* How long a thread spins for a slot: two of the longest batches. 1 GiB with 100 or 300 us: 52.8 and 53.3 down. */
#define CUMEM_STAGING_SPIN_US 300

/* A cached 1 GiB file with 10, 13 or 16 threads: 43.6, 51.8, 51.6. On a host with slower memory, with 11, 13 or 15:
 * 25.0, 30.1, 35.4. */
#define CUMEM_STAGING_THREADS 15

/* An async call leaves room for the main loop. The worst delay of a timer during a load was 0.3 and 0.4 ms on two hosts
 * with 13 threads, and 0.3 and 5.0 ms on two with 15. */
#define CUMEM_STAGING_ASYNC_THREADS 13

/* The GPU is slow on lines that are still in a core's own cache, so the ring must be larger than all of those. 1 GiB
 * through 2, 4 or 8 staging buffers: 41.6, 52.0, 51.9 up, and 26.7, 51.1, 53.6 down. */
#define CUMEM_STAGING_UPLOAD_BUFFERS 4
#define CUMEM_STAGING_DOWNLOAD_BUFFERS 8

/* A transfer is cut into about this many pieces. Downloads of 4 MiB in pieces of 32, 64 or 128 KiB: 27.7, 22.0, 21.0.
 * Of 64 MiB in pieces of 128, 256 or 512 KiB: 52.1, 51.8, 49.4, and files want few system calls. */
#define CUMEM_STAGING_PIECES 256
#define CUMEM_STAGING_MIN_DOWNLOAD_PIECE CUMEM_KIB (32)
#define CUMEM_STAGING_MAX_PIECE CUMEM_KIB (256)

/* Uploads gain from fewer calls. A cold one of 3 MiB in pieces and batches of 32 and 256, 64 and 512, 128 and 512, or 128
 * and 1,024 KiB: 306, 297, 288, 303 us, for 915, 868, 809 and 822 us of CPU. Downloads of 2 MiB: 14.9, 13.7, 13.5, 12.6. */
#define CUMEM_STAGING_MIN_PIECE CUMEM_KIB (128)
#define CUMEM_STAGING_MIN_BATCH CUMEM_KIB (512)
#define CUMEM_STAGING_MIN_DOWNLOAD_BATCH CUMEM_KIB (256)

/* Threads that write to one untouched huge page each fault it in, so long downloads take whole ones. */
#define CUMEM_STAGING_MAX_DOWNLOAD_PIECE CUMEM_MIB (2)

/* The most that the GPU moves at a time. Downloads of 1 GiB in batches up to 2, 4 or 8 MiB: 52.0, 53.0, 53.7. Two streams were slower than one: 47 against 53.6. */
#define CUMEM_STAGING_MAX_BATCH CUMEM_MIB (8)

/* A long transfer evicts its own earlier slots from the cores' caches. A shorter one does not, so it has to bypass
 * those caches, or demote its lines to the shared cache (cldemote). An upload with plain and with streaming stores: 23
 * and 36 at 16 MiB, 42 and 39 at 64 MiB, 52 and 41 at 1 GiB. A download without and with demoting what it has read: 15
 * and 13 at 1 MiB, 21 and 33 at 4 MiB, 30 and 41 at 16 MiB, 49 and 48 at 64. */
#define CUMEM_STAGING_LONG_FROM CUMEM_MIB (48)
#define CUMEM_STAGING_DEMOTE_FROM CUMEM_MIB (2)

/* Demoting spends CPU time to save GPU time, so it needs spare threads. On an H100, two threads that demote download 16
 * MiB at 6.2, where the driver reaches 9.8; and at 256 MiB, without it, they only equal the driver. */
#define CUMEM_STAGING_DEMOTE_THREADS 8
#define CUMEM_STAGING_MIN_UPLOAD_THREADS 2
#define CUMEM_STAGING_MIN_DOWNLOAD_THREADS 3

/* The last pieces of a long upload are still in the cores' caches, so they are demoted. 64 MiB with a tail of 0, 8, 16
 * or 32 MiB: 41.2, 41.3, 42.3, 41.3. With streaming stores for the last 24 MiB instead, 37.3; and 256 MiB falls from
 * 48.9 to 44.5. */
#define CUMEM_STAGING_TAIL CUMEM_MIB (16)

/* A download with plain and with streaming stores: 33 and 33 at 4 MiB, 37 and 41 at 16 MiB, 45 and 54 at 1 GiB. */
#define CUMEM_STAGING_DOWNLOAD_STREAMING_FROM CUMEM_MIB (8)

/* Reading this far ahead lifts a cold 1 MiB upload from 8.4 to 10.5. */
#define CUMEM_STREAMING_PREFETCH 2048
