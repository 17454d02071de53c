/* What the GStreamer suites share. */
#pragma once

#include <cumem/gst/cumem-gst.h>

#include "tests/support/support.h"

typedef struct
{
  const char *name;
  CumemDType dtype;
  guint components[3]; /* of each plane; those after the first have half the width and height */
} TestFormat;

/* Starts GStreamer with its leak tracer. */
void test_gst_init (int *argc, char ***argv);
/* Any GStreamer object that is left over ends the process. */
void test_gst_deinit (void);

/* Adds <path>/<format> for every format that Cumem knows. */
void test_add_for_formats (const char *path, void (*func) (const TestFormat *format));

GstCaps *test_caps_new (const char *format, int width, int height, gboolean cuda);
/* Writes random bytes to all of the buffer, and takes it and the caps. */
GstSample *test_sample_new (GstBuffer *buffer, GstCaps *caps);
/* The same in system memory, in the default layout. */
GstSample *test_sample_new_plain (const char *format, int width, int height);

CumemGstFrame *test_frame_new (GstSample *sample);
/* The way back, for all planes of the frame. */
GstBuffer *test_buffer_new (GstCaps *caps, CumemGstFrame *frame);

/* The planes have the right types and shapes, and the pixels that GStreamer sees in the buffer. */
void test_assert_frame (CumemGstFrame *frame, GstBuffer *buffer, GstCaps *caps);
