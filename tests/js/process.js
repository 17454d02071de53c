// Loading and exiting.

import Cumem from 'gi://Cumem?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';

import {assertEqual, context, run} from './support.js';

Gio._promisify(Gio.Subprocess.prototype, 'communicate_utf8_async');

const PRELUDE = 'imports.gi.versions.Cumem = "1.0"; const {Cumem, GLib} = imports.gi;';

const NO_GPU = `
print(Cumem.Device.list().get_n_items());
try {
    Cumem.Context.new(0);
} catch (error) {
    print(error.code, error.message.includes('libcuda.so.1'));
}`;

const LEAVE_OBJECTS_ALIVE = `
var context = Cumem.Context.get_default(), stream = Cumem.Stream.new(context);
var pool = Cumem.Pool.new(context, Cumem.MemoryKind.PINNED), pinned = pool.alloc(4096, 0, null);
var gpu = Cumem.DeviceMemory.new(context, 4096);
var registered = Cumem.RegisteredMemory.new_for_bytes(context, new GLib.Bytes(new Uint8Array(4096)));
for (let i = 0; i < 10; i++) {
    gpu.copy_from(registered, stream);
    pinned.copy_from(gpu, stream);
}`;

// Returns whether the script succeeded, and all that it printed.
async function runScript(script, environment) {
    const launcher = Gio.SubprocessLauncher.new(Gio.SubprocessFlags.STDOUT_PIPE | Gio.SubprocessFlags.STDERR_MERGE);
    for (const [name, value] of Object.entries(environment))
        launcher.setenv(name, value, true);
    const child = launcher.spawnv(['gjs', '-c', PRELUDE + script]);
    const [output] = await child.communicate_utf8_async(null, null);
    return [child.get_successful(), output];
}

await run({
    async 'without a GPU'() {
        const [successful, output] = await runScript(NO_GPU, {CUMEM_DRIVER: 'cuda', CUDA_VISIBLE_DEVICES: ''});
        const noDevice = output.startsWith(`0\n${Cumem.Error.NO_DEVICE} `);
        assertEqual([successful, output], [true, noDevice ? output : `0\n${Cumem.Error.NO_DRIVER} true\n`]);
    },

    async '100 exits with live objects print nothing'() {
        const environment = {CUMEM_DRIVER: context.is_emulated() ? 'emulated' : 'cuda'};
        let remaining = 100;
        const work = async () => {
            while (remaining-- > 0)
                assertEqual(await runScript(LEAVE_OBJECTS_ALIVE, environment), [true, '']);
        };
        await Promise.all(Array.from({length: Math.min(GLib.get_num_processors(), 10)}, work));
    },
});
