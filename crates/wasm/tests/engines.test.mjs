// The modules with simd128 against the one without.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { PACKAGE } from "./support.mjs";

test("engines with and without simd128 encode to the same bytes", () => {
  const program = `
    import { hash } from "node:crypto";
    import { Blosc, GZip, LZ4, Zlib, Zstd } from "zcodecs";
    import { sample } from "./tests/support.mjs";

    const zstd = [-1, 1, 3, 5, 9, 13, 19].map((level) => new Zstd(level));
    const blosc = Blosc.COMPRESSORS.map((cname, index) => new Blosc(5, cname, index % 3));
    for (const codec of [...zstd, ...blosc, new GZip(1), new Zlib(9), new LZ4()]) {
      console.log(hash("sha256", await codec.encode(sample(200_000))));
    }`;
  const digests = (...flags) =>
    execFileSync(process.execPath, [...flags, "--input-type=module"], { cwd: PACKAGE, input: program, encoding: "utf8" });
  const withSimd = digests();
  assert.equal(withSimd.trim().split("\n").length, 16);
  assert.equal(digests("--import", "./tests/without-simd.mjs"), withSimd);
});
