// Runs the wasm build of copy_arrays.rs on this process's input and output.
import { readFileSync } from "node:fs";

const module = new WebAssembly.Module(readFileSync(process.argv[2]));
const input = readFileSync(0);
let position = 0;

const imports = {
  host: {
    read_byte: () => input[position++] ?? -1,
    write_bytes: (start, length) => process.stdout.write(new Uint8Array(exports.memory.buffer, start, length).slice()),
  },
};
// zarrs links wasm-bindgen for random numbers, which arrays do not need.
for (const { module: from, name } of WebAssembly.Module.imports(module)) {
  (imports[from] ??= {})[name] ??= () => {
    throw new Error(`${from}.${name} was called`);
  };
}
const { exports } = new WebAssembly.Instance(module, imports);
process.exitCode = exports.main(0, 0);
