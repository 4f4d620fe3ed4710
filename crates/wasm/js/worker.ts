// What each worker of js/pool.ts runs. It answers every message that has a call, in order.
import type { ZcodecsError } from "./error.js";
import { type Call, type Instance, Module } from "./instance.js";

export interface Order {
  session: number;
  module: number;
  /** Only in the first order for this module. */
  compiled?: WebAssembly.Module;
  /** Without one, the session ends. */
  call?: Call;
}

export type Answer = Uint8Array | Pick<ZcodecsError, "kind" | "message">;

const port = (globalThis.process?.getBuiltinModule?.("node:worker_threads").parentPort ?? globalThis) as unknown as Worker;
const modules = new Map<number, Module>();
const sessions = new Map<number, Instance>();

port.onmessage = ({ data: { session, module, compiled, call } }: MessageEvent<Order>): void => {
  if (compiled) modules.set(module, new Module(compiled));
  if (!call) return void sessions.delete(session);
  try {
    const result = (modules.get(module) as Module).use((wasm) => {
      sessions.set(session, wasm);
      return wasm.call(...call).slice();
    }, sessions.get(session));
    port.postMessage(result, [result.buffer]);
  } catch (error) {
    const { kind = "Internal", message } = error as ZcodecsError;
    port.postMessage({ kind, message });
  }
};
