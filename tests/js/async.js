// The _async calls, as promises.

import Cumem from 'gi://Cumem?version=1.0';
import Gio from 'gi://Gio';

import {MIB, assertEqual, assertFails, contents, context, decode, encode, newMemory, run, withFile} from './support.js';

for (const Class of [Cumem.DeviceMemory, Cumem.PinnedMemory]) {
    for (const name of ['copy_from', 'set', 'write_bytes', 'read_bytes', 'load_file', 'save_file', 'synchronize'])
        Gio._promisify(Class.prototype, `${name}_async`);
}
Gio._promisify(Cumem.Batch.prototype, 'run_async');
Gio._promisify(Cumem.Stream.prototype, 'synchronize_async');
Gio._promisify(Cumem.Event.prototype, 'synchronize_async');

await run({
    async 'every call on a memory'() {
        const memory = newMemory('....'), other = newMemory('....', Cumem.PinnedMemory);
        await memory.set_async(encode('ab'), null);
        await memory.write_bytes_async(3, encode('!'), null);
        await withFile(async file => {
            await memory.save_file_async(file, null, null);
            await other.load_file_async(file, 0, null, null);
        });
        await memory.view(0, 2).copy_from_async(other.view(2, 2), null);
        assertEqual(decode(await memory.read_bytes_async(0, 4, null)), 'a!a!');
    },

    async 'batches'() {
        const source = newMemory('abcd'), loaded = newMemory('....', Cumem.PinnedMemory);
        const store = new Cumem.Batch({replace: true}), load = Cumem.Batch.new();
        await withFile(async file => {
            store.add_store(file, 1, source);
            await store.run_async(null, null);
            load.add_load_ranges_bytes(loaded, file, new Uint8Array(new BigUint64Array([0n, 3n, 2n, 2n, 1n, 1n]).buffer));
            load.add_copy(loaded.view(3, 1), source.view(1, 1));
            load.run(null, null, null);
        });
        assertEqual(contents(loaded), 'cdab');
    },

    async 'waiting for a memory, a stream and an event'() {
        const memory = newMemory('....'), stream = Cumem.Stream.new(context);
        for (const getWaitable of [() => memory, () => stream, () => stream.record()]) {
            memory.set_uint8(1, stream);
            await getWaitable().synchronize_async(null);
            assertEqual(stream.query(), true);
        }
    },

    async 'progress'() {
        const memory = Cumem.DeviceMemory.new_full(context, 8 * MIB, Cumem.AllocFlags.ZEROED);
        let saved, loaded;
        await withFile(async file => {
            await memory.save_file_async(file, null, (done, total) => (saved = [done, total]));
            await memory.load_file_async(file, 0, null, (done, total) => (loaded = [done, total]));
        });
        assertEqual([saved, loaded], [[8 * MIB, 8 * MIB], [8 * MIB, 8 * MIB]]);
    },

    async 'errors and cancellation'() {
        const memory = newMemory('abcd'), cancellable = new Gio.Cancellable();
        cancellable.cancel();
        await assertFails(() => memory.copy_from_async(newMemory('1'), null), Cumem.Error.SIZE_MISMATCH);
        await assertFails(() => memory.set_async(encode('x'), cancellable), Gio.IOErrorEnum.CANCELLED, Gio.IOErrorEnum);
        assertEqual(contents(memory), 'abcd');
    },
});
