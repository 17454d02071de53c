// JavaScript classes that implement Cumem.Memory, called from C.

import Cumem from 'gi://Cumem?version=1.0';
import GObject from 'gi://GObject';

import {assertEqual, assertFails, contents, decode, newMemory, run} from './support.js';

const Logging = GObject.registerClass({Implements: [Cumem.Memory]}, class Logging extends GObject.Object {
    constructor(storage, check = () => true) {
        super();
        this._storage = storage;
        this._check = check;
        this.log = [];
    }

    vfunc_get_storage() {
        return this._storage;
    }

    vfunc_set(pattern, stream) {
        this.log.push(`set ${decode(pattern)}`);
        return this._check() && this._storage.set(pattern, stream);
    }

    vfunc_copy_from(source, stream) {
        this.log.push('copy_from');
        return this._storage.copy_from(source, stream);
    }
});

await run({
    'get_storage is enough for every method'() {
        const memory = new Logging(newMemory('abcd')), other = newMemory('....');
        other.copy_from(memory, null);
        assertEqual([memory.get_size(), contents(memory.view(1, 2)), contents(other)], [4, 'bc', 'abcd']);
    },

    'C calls the overrides'() {
        const memory = new Logging(newMemory('....'));
        memory.set_uint16(0x6161, null);
        assertEqual(contents(memory), 'aaaa');
        memory.copy_from(newMemory('1234'), null);
        assertEqual([contents(memory), memory.log], ['1234', ['set aa', 'copy_from']]);
    },

    async 'failures become errors'() {
        const busy = () => {
            throw new Cumem.Error({code: Cumem.Error.BUSY, message: 'Not now'});
        };
        await assertFails(() => new Logging(newMemory('.'), busy).set_uint8(1, null), Cumem.Error.BUSY);
        await assertFails(() => new Logging(newMemory('.'), () => false).set_uint8(1, null), Cumem.Error.FAILED);
        await assertFails(() => new Logging(null).read_bytes(0, 0), Cumem.Error.FAILED);
    },
});
