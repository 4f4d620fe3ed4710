// Runs the WebAssembly build: node host.mjs FILE
import { readFileSync, writeSync } from "node:fs";

const host = { print: (byte) => writeSync(1, Uint8Array.of(byte)), exit: () => process.exit() };
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
instance.exports._start();
