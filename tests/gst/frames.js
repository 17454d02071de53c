// CumemGst from GJS, under GStreamer's leak tracer.

import Cumem from 'gi://Cumem?version=1.0';
import CumemGst from 'gi://CumemGst?version=1.0';
import GLib from 'gi://GLib';
import Gst from 'gi://Gst?version=1.0';
import System from 'system';

import {assertEqual, assertFails, contents, context, newMemory, run} from '../js/support.js';

GLib.setenv('GST_TRACERS', 'leaks(filters="GstBuffer,GstMemory,GstSample")', true);
Gst.init(null);

function withPipeline(description, use) {
    const pipeline = Gst.parse_launch(`${description} ! appsink name=sink sync=false max-buffers=2`);
    pipeline.set_state(Gst.State.PLAYING);
    try {
        return use(() => pipeline.get_by_name('sink').emit('try-pull-sample', 30 * Gst.SECOND), pipeline);
    } finally {
        pipeline.set_state(Gst.State.NULL);
    }
}

await run({
    'planes and close'() {
        withPipeline('videotestsrc ! video/x-raw,format=I420,width=33,height=17 ! cumempin', pull => {
            const pool = context.get_pool(Cumem.MemoryKind.DEVICE);
            const used = pool.get_used();
            const frame = CumemGst.Frame.new(pull(), null);
            assertEqual([0, 1, 2].map(i => frame.get_plane(i).get_shape()), [[17, 33, 1], [9, 17, 1], [9, 17, 1]]);
            assertEqual([frame.get_n_planes(), frame.get_plane(3), pool.get_used() > used], [3, null, true]);
            frame.close();
            assertEqual(pool.get_used(), used);
        });
    },

    'tensors into a pipeline and out'() {
        const caps = Gst.Caps.from_string('video/x-raw,format=NV12,width=3,height=2');
        const planes = [
            Cumem.Tensor.new(newMemory('abcdef'), Cumem.DType.UINT8, [2, 3, 1]),
            Cumem.Tensor.new(newMemory('uvUV'), Cumem.DType.UINT8, [1, 2, 2]),
        ];
        withPipeline('appsrc name=source format=time', (pull, pipeline) => {
            pipeline.get_by_name('source').set_property('caps', caps);
            pipeline.get_by_name('source').emit('push-buffer', CumemGst.buffer_new_for_tensors(caps, planes));
            const frame = CumemGst.Frame.new(pull(), context);
            assertEqual([0, 1].map(i => contents(frame.get_plane(i).get_memory())), ['abcdef', 'uvUV']);
        });
    },

    async 'another format'() {
        const convert = pull => CumemGst.Frame.new(pull(), null);
        await assertFails(() => withPipeline('videotestsrc ! video/x-raw,format=YUY2', convert), Cumem.Error.NOT_SUPPORTED);
    },

    'nothing leaks'() {
        assertEqual(Gst.tracing_get_active_tracers().length, 1);
        System.gc();
        // The tracer warns of what is left.
        GLib.log_set_always_fatal(GLib.LogLevelFlags.LEVEL_WARNING | GLib.LogLevelFlags.LEVEL_CRITICAL);
        Gst.deinit();
    },
});
