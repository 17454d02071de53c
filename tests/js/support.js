// Helpers for the JavaScript suites: assertions, and a runner that reports in TAP.

import Cumem from 'gi://Cumem?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

// The emulator delays queued work, so that a missing wait gives a wrong result.
GLib.setenv('CUMEM_EMULATOR', 'delay-us=200', false);
GLib.setenv('LANGUAGE', 'C', true);

// With CUMEM_DRIVER=cuda and no GPU this throws, and so every suite fails.
export const context = Cumem.Context.get_default();

export const MIB = 2 ** 20;
export const GIB = 2 ** 30;

export const encode = text => new TextEncoder().encode(text);
export const decode = bytes => new TextDecoder().decode(bytes.toArray());
export const contents = memory => decode(memory.read_bytes(0, memory.get_size()));

export function newMemory(text, Class = Cumem.DeviceMemory) {
    const memory = Class.new(context, text.length);
    memory.write_bytes(0, encode(text));
    return memory;
}

export function assertEqual(actual, expected) {
    if (JSON.stringify(actual) !== JSON.stringify(expected))
        throw new Error(`Expected ${JSON.stringify(expected)}, but got ${JSON.stringify(actual)}`);
}

export async function assertFails(call, code, domain = Cumem.Error) {
    try {
        await call();
    } catch (error) {
        if (error instanceof GLib.Error && error.matches(domain, code))
            return;
        throw error;
    }
    throw new Error(`Expected the error ${code} from ${call}`);
}

export async function withFile(use) {
    const [file, stream] = Gio.File.new_tmp('cumem-XXXXXX');
    try {
        await use(file, stream);
    } finally {
        stream.close(null);
        file.delete(null);
    }
}

export async function run(tests) {
    let number = 0, failures = 0;

    print(`1..${Object.keys(tests).length}`);
    for (const [name, test] of Object.entries(tests)) {
        try {
            await test();
            print(`ok ${++number} ${name}`);
        } catch (error) {
            print(`not ok ${++number} ${name}`);
            printerr(`${name}: ${error}\n${error.stack}`);
            failures++;
        }
    }
    System.exit(failures > 0 ? 1 : 0);
}
