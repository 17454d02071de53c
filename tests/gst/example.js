// Runs the example that is named. The emulator runs no PTX, so there a function stands in for its kernel.

import Cumem from 'gi://Cumem?version=1.0';
import Gio from 'gi://Gio';
import System from 'system';

import {context} from '../js/support.js';

function launch(grid, block, sharedBytes, {values: [to, toPitch, from, fromPitch, rowSize]}) {
    const source = from.read_bytes(0, from.get_size()).toArray();
    for (let y = 0; y < grid[1]; y++) {
        const row = source.subarray(y * fromPitch, y * fromPitch + Math.min(rowSize, grid[0] * block[0]));
        to.write_bytes(y * toPitch, row.map(value => 255 - value));
    }
}

if (context.is_emulated()) {
    Cumem.Kernel.new = () => ({launch});
    Cumem.Arguments.new = () => {
        const values = [], add = value => values.push(value);
        return {values, add_memory: add, add_uint32: add};
    };
}

await import(Gio.File.new_for_path(System.programArgs[0]).get_uri());
