/* CumemGst through its VAPI. */

void round_trip () throws Error {
    var caps = Gst.Caps.from_string ("video/x-raw,format=GRAY8,width=4,height=2");
    var pinned = new Gst.Buffer.allocate (new CumemGst.Allocator (null), 8, null);
    pinned.fill (0, "abcdefgh".data);

    var frame = new CumemGst.Frame (new Gst.Sample (pinned, caps, null, null), null);
    assert (frame.get_format () == Gst.Video.Format.GRAY8 && frame.get_plane (1) == null);

    var flipped = CumemGst.buffer_new_for_tensors (caps, { frame.get_plane (0).slice (0, 1, -1, -1) });
    assert (flipped.memcmp (0, "efghabcd".data) == 0);
}

int main (string[] args) {
    Gst.init (ref args);
    try {
        round_trip ();
    } catch (Error error) {
        printerr ("%s\n", error.message);
        return 1;
    }
    return 0;
}
