// Puts the licence texts into dist: ours, and those of the crates that the modules hold, which ask for that.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, `dist/${name}`);

const cargo = (...parameters) => execFileSync("cargo", [...parameters, "--locked"], { encoding: "utf8", maxBuffer: Infinity });
const linked = cargo("tree", "--target=wasm32-unknown-unknown", "--edges=normal,no-proc-macro", "--prefix=none");
const { packages } = JSON.parse(cargo("metadata", "--format-version=1", "--filter-platform=wasm32-unknown-unknown"));
const notices = packages
  .filter(({ name, version, source }) => source && `\n${linked}`.includes(`\n${name} v${version}`))
  .map(({ name, version, license, authors, manifest_path: manifest }) => {
    const files = readdirSync(dirname(manifest)).filter((file) => /^(licen[cs]e|copying)/i.test(file));
    // Where there is a choice, MIT is taken.
    const file = files.find((file) => /mit/i.test(file)) ?? files[0];
    const text = file ? readFileSync(join(dirname(manifest), file), "utf8") : `By ${authors.join(", ")}. It ships no text.\n`;
    return `${name} ${version} (${license})\n\n${text}`;
  });
const standard = "Rust's core and alloc (MIT OR Apache-2.0)\n\nBy the Rust Project's contributors. See LICENSE-APACHE.\n";
writeFileSync("dist/LICENSE-THIRD-PARTY", [standard, ...notices].join(`\n${"-".repeat(80)}\n`));
