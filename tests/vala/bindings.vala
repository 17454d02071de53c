// What is specific to Vala: the VAPI's defaults, sizes, error domain and virtual methods; and loading and exiting.

// Implements only what it must.
class Plain : Object, Cumem.Memory {
    Cumem.Memory storage;

    public Plain (size_t size) throws Error {
        storage = new Cumem.DeviceMemory (Cumem.Context.get_default (), size);
    }

    public unowned Cumem.Memory? get_storage () {
        return storage;
    }
}

class Counting : Object, Cumem.Memory {
    Cumem.Memory storage;
    public int fills;

    public Counting (size_t size) throws Error {
        storage = new Cumem.PinnedMemory (Cumem.Context.get_default (), size);
    }

    public unowned Cumem.Memory? get_storage () {
        return storage;
    }

    public new bool set (Bytes pattern, Cumem.Stream? stream) throws Error {
        fills++;
        return storage.set (pattern, stream);
    }
}

void assert_contents (Cumem.Memory memory, string expected) throws Error {
    assert_true (memory.read_bytes (0, memory.size).compare (new Bytes (expected.data)) == 0);
}

void test_own_classes () throws Error {
    var counting = new Counting (4);
    var plain = new Plain (4);

    counting.set_uint8 ('a');
    plain.copy_from (counting);
    assert_true (counting.fills == 1);
    assert_true (plain.size == plain.get_size () && plain.context == Cumem.Context.get_default ());
    assert_contents (plain, "aaaa");
}

void test_ranges_on_a_stream () throws Error {
    var stream = new Cumem.Stream (Cumem.Context.get_default ());
    var source = new Plain (4);
    var destination = new Plain (4);

    source.write_bytes (0, new Bytes ("abcd".data));
    destination.copy_ranges (source, { { 0, 2, 2 }, { 2, 0, 2 } }, stream);
    assert_contents (destination, "cdab");
}

void test_batch () throws Error {
    var batch = new Cumem.Batch () { direct = true };
    var source = new Plain (4);
    var whole = new Plain (4);
    var turned = new Plain (4);

    source.write_bytes (0, new Bytes ("abcd".data));
    batch.add_copy (whole, source);
    batch.add_ranges (turned, source, { { 0, 2, 2 }, { 2, 0, 2 } });
    batch.run ();
    assert_contents (whole, "abcd");
    assert_contents (turned, "cdab");
}

void test_arrays () throws Error {
    var context = Cumem.Context.get_default ();
    var buffer = new Cumem.Buffer (context.get_pool (DEVICE));
    var pinned = context.get_pool (PINNED).alloc (4);
    var middle = new uint8[2];

    buffer.append_data ("abcd".data);
    buffer.get_memory ().write (2, "xy".data);
    buffer.get_memory ().read (1, middle);
    assert_cmpmem (middle, "bx".data);

    pinned.copy_from (buffer.get_memory ());
    ((uint8*) pinned.map (WRITE))[0] = '-';
    pinned.unmap (WRITE);
    assert_contents (pinned, "-bxy");
}

void test_guard_ends_with_its_scope () throws Error {
    var gpu = new Plain (2);

    try {
        var guard = new Cumem.AccessGuard (gpu, WRITE);
        assert_nonnull (guard);
        gpu.set_uint8 ('a');
        assert_not_reached ();
    } catch (Cumem.Error.BUSY error) {
        gpu.set_uint8 ('b');
    }
    assert_contents (gpu, "bb");
}

void test_errors () throws Error {
    try {
        new Plain (4).view (2, 3);
        assert_not_reached ();
    } catch (Cumem.Error.OUT_OF_RANGE error) {
        assert_true ("3" in error.message);
    }
}

// Object.set () must not hide Memory.set (), and Context's constructor must not hide Context.new_async ().
void test_names () throws Error {
    AsyncResult? result = null;

    Cumem.Context.new_async.begin (0, null, (source, done) => result = done);
    while (result == null) {
        MainContext.default ().iteration (true);
    }
    var gpu = new Cumem.DeviceMemory (Cumem.Context.new_async.end (result), 4);
    gpu.set (new Bytes ("ab".data));
    assert_contents (gpu, "abab");
}

void test_gib_boundaries () throws Error {
    size_t gib = 1 << 30;
    var memory = new Plain (4 * gib + 1);
    FileIOStream io;
    var file = File.new_tmp (null, out io);

    for (size_t boundary = 2 * gib; boundary <= 4 * gib; boundary *= 2) {
        io.seek ((int64) boundary - 1, SeekType.SET);
        io.output_stream.write ("ok".data);
        memory.write_bytes (boundary - 7, new Bytes ("abcdefgh".data));
        memory.view (boundary - 5, 2).set_uint8 ('-');
        memory.view (boundary - 1, 2).load_file (file, (int64) boundary - 1);
        memory.copy_ranges (memory, { { boundary - 7, boundary, 1 } });
        assert_contents (memory.view (boundary - 7, 8), "kb--efok");
    }
    file.delete ();
}

int ask_for_a_gpu () {
    try {
        new Cumem.Context (0);
    } catch (Error failure) {
        bool no_driver = failure is Cumem.Error.NO_DRIVER && "libcuda.so.1" in failure.message;
        return (no_driver || failure is Cumem.Error.NO_DEVICE) ? 0 : 1;
    }
    return 1;
}

Object[] live_objects;

void leave_objects_alive () throws Error {
    var context = Cumem.Context.get_default ();
    var stream = new Cumem.Stream (context);
    var pool = new Cumem.Pool (context, Cumem.MemoryKind.PINNED);
    var pinned = pool.alloc (4096, Cumem.AllocFlags.NONE);
    var gpu = new Cumem.DeviceMemory (context, 4096);

    for (int i = 0; i < 10; i++)
        gpu.copy_from (pinned, stream);
    live_objects = { stream, pool, pinned, gpu };
}

// Runs this program again, which must succeed and print nothing.
void run_again (string mode, string[] environment) throws Error {
    string output, errors;
    int status;

    Process.spawn_sync (null, { FileUtils.read_link ("/proc/self/exe"), mode }, environment, 0, null, out output,
                        out errors, out status);
    assert_cmpstr (output + errors, CompareOperator.EQ, "");
    assert_cmpint (status, CompareOperator.EQ, 0);
}

void test_without_a_gpu () throws Error {
    var environment = Environ.set_variable (Environ.get (), "CUMEM_DRIVER", "cuda");

    run_again ("--ask-for-a-gpu", Environ.set_variable (environment, "CUDA_VISIBLE_DEVICES", ""));
}

// Each process takes up to a second to start the real driver.
void test_exits () throws Error {
    int runs = Test.slow () || Cumem.Context.get_default ().is_emulated () ? 100 : 4;

    while (runs-- > 0)
        run_again ("--leave-objects-alive", Environ.get ());
}

delegate void Body () throws Error;

void add (string path, owned Body body) {
    Test.add_data_func (path, () => {
        try {
            body ();
        } catch (Error failure) {
            error ("%s", failure.message);
        }
    });
}

int main (string[] arguments) {
    if ("--ask-for-a-gpu" in arguments)
        return ask_for_a_gpu ();
    if ("--leave-objects-alive" in arguments) {
        try {
            leave_objects_alive ();
        } catch (Error failure) {
            error ("%s", failure.message);
        }
        return 0;
    }

    // Context.new_async () never falls back to the emulator by itself.
    Environment.set_variable ("CUMEM_DRIVER", "emulated", false);
    Test.init (ref arguments);
    add ("/vala/own-classes", test_own_classes);
    add ("/vala/batch", test_batch);
    add ("/vala/ranges-on-a-stream", test_ranges_on_a_stream);
    add ("/vala/arrays", test_arrays);
    add ("/vala/guard-ends-with-its-scope", test_guard_ends_with_its_scope);
    add ("/vala/errors", test_errors);
    add ("/vala/names", test_names);
    add ("/vala/gib-boundaries", test_gib_boundaries);
    add ("/vala/without-a-gpu", test_without_a_gpu);
    add ("/vala/exits", test_exits);
    return Test.run ();
}
