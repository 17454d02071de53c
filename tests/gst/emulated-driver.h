#pragma once

/* Without a GPU, makes GStreamer's CUDA library load Cumem's emulator in place of the driver. */
void test_offer_emulator_to_gstreamer (void);
