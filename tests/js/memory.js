// The blocking and queued calls.

import Cumem from 'gi://Cumem?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {GIB, MIB, assertEqual, assertFails, contents, context, decode, encode, newMemory, run, withFile} from './support.js';

const CLASSES = [Cumem.DeviceMemory, Cumem.PinnedMemory, Cumem.ManagedMemory, Cumem.HostMemory];

const packRanges = rows => new Uint8Array(new BigUint64Array(rows.flat().map(BigInt)).buffer);

await run({
    'copies between all kinds'() {
        const stream = Cumem.Stream.new(context);
        const registered = Cumem.RegisteredMemory.new_for_bytes(context, new GLib.Bytes(encode('abcd')));
        for (const source of [registered, ...CLASSES.map(Class => newMemory('abcd', Class))]) {
            for (const Class of CLASSES) {
                const memory = newMemory('....', Class);
                memory.copy_from(source, stream);
                memory.view(1, 2).set(encode('-'), null);
                assertEqual(contents(memory), 'a--d');
            }
        }
    },

    'typed fills'() {
        const memory = Cumem.DeviceMemory.new(context, 16);
        const read = Type => [...new Type(memory.read_bytes(0, 16).toArray().slice().buffer)].map(String);
        memory.set_float(1.5, null);
        assertEqual(read(Float32Array), ['1.5', '1.5', '1.5', '1.5']);
        memory.set_int64(-(2 ** 40), null);
        assertEqual(read(BigInt64Array), ['-1099511627776', '-1099511627776']);
        memory.set_uint64(2n ** 64n - 1n, null);
        assertEqual(read(BigInt64Array), ['-1', '-1']);
    },

    'ranges'() {
        const memory = newMemory('........');
        memory.copy_ranges_bytes(newMemory('abcdefgh'), packRanges([[0, 4, 2], [6, 0, 2]]), null);
        assertEqual(contents(memory), 'ef....ab');
    },

    'empty memory'() {
        for (const Class of CLASSES) {
            const memory = newMemory('', Class);
            memory.set_uint32(1, null);
            memory.copy_from(memory.view(0, 0), null);
            assertEqual(memory.read_bytes(0, 0).get_size(), 0);
        }
    },

    async 'bad input changes nothing'() {
        const memory = newMemory('abcd');
        const readOnly = Cumem.HostMemory.new_for_bytes(context, encode('abcd'));
        await assertFails(() => memory.write_bytes(3, encode('12')), Cumem.Error.OUT_OF_RANGE);
        await assertFails(() => memory.read_bytes(0, 2 ** 53), Cumem.Error.OUT_OF_RANGE);
        await assertFails(() => memory.copy_from(newMemory('123'), null), Cumem.Error.SIZE_MISMATCH);
        await assertFails(() => memory.set(encode('123'), null), Cumem.Error.SIZE_MISMATCH);
        await assertFails(() => readOnly.set_uint8(0, null), Cumem.Error.READ_ONLY);
        await assertFails(() => memory.map_address(Cumem.Access.READ), Cumem.Error.NOT_SUPPORTED);
        await assertFails(() => Cumem.DeviceMemory.new(context, 2 ** 53), Cumem.Error.OUT_OF_MEMORY);
        await assertFails(() => memory.load_file(Gio.File.new_for_path(GLib.get_tmp_dir()), 0, null, null),
            Gio.IOErrorEnum.IS_DIRECTORY, Gio.IOErrorEnum);
        assertEqual(memory.view(0, undefined).get_size(), 0);
        assertEqual(contents(memory), 'abcd');
    },

    async 'an object made from properties needs init'() {
        const memory = new Cumem.DeviceMemory({context, size: 2});
        await assertFails(() => memory.set_uint8(0, null), Cumem.Error.CLOSED);
        memory.init(null);
        memory.set(encode('ok'), null);
        assertEqual(contents(memory), 'ok');
    },

    async 'closed memory is reused, and unclosed memory reaches the pool limit'() {
        const pool = Cumem.Pool.new(context, Cumem.MemoryKind.DEVICE);
        const allocate = () => pool.alloc(MIB, Cumem.AllocFlags.NONE, null);
        pool.limit = 8 * MIB;
        for (let i = 0; i < 100; i++) {
            const memory = allocate();
            memory.close();
            memory.close();
            await assertFails(() => memory.read_bytes(0, 1), Cumem.Error.CLOSED);
        }
        assertEqual([pool.used, pool.peak], [0, MIB]);
        await assertFails(() => Array.from({length: 100}, allocate), Cumem.Error.OUT_OF_MEMORY);
    },

    async 'across the 2 and 4 GiB boundaries'() {
        const memory = Cumem.DeviceMemory.new(context, 4 * GIB + 1);
        assertEqual(memory.get_size(), 4 * GIB + 1);
        for (const boundary of [2 * GIB, 4 * GIB]) {
            await withFile((file, stream) => {
                stream.seek(boundary - 1, GLib.SeekType.SET, null);
                stream.get_output_stream().write_bytes(encode('ok'), null);
                memory.write_bytes(boundary - 7, encode('abcdefgh'));
                memory.view(boundary - 5, 2).set(encode('-'), null);
                memory.view(boundary - 1, 2).load_file(file, boundary - 1, null, null);
                memory.copy_ranges_bytes(memory, packRanges([[boundary - 7, boundary, 1]]), null);
                assertEqual(decode(memory.read_bytes(boundary - 7, 8)), 'kb--efok');
            });
        }
        memory.close();
    },

    'tensors'() {
        const tensor = Cumem.Tensor.new(newMemory('abcdef'), Cumem.DType.UINT8, [2, 3]).transpose(0, 1);
        const copy = Cumem.Tensor.new(newMemory('......'), Cumem.DType.UINT8, tensor.get_shape());
        copy.copy_from(tensor, null);
        assertEqual([tensor.get_strides(), contents(copy.get_memory())], [[1, 3], 'adbecf']);
    },

    'GIO streams into a buffer'() {
        const buffer = Cumem.Buffer.new(context.get_pool(Cumem.MemoryKind.DEVICE), null);
        buffer.append_bytes(encode('ab'));
        Cumem.OutputStream.new_for_buffer(buffer).splice(Cumem.InputStream.new(newMemory('cd'), null),
            Gio.OutputStreamSpliceFlags.CLOSE_TARGET, null);
        assertEqual(contents(buffer.get_memory()), 'abcd');
    },
});
