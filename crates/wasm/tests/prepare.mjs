// Has zarr-python write the arrays that the tests read.
import { rmSync } from "node:fs";
import { ARRAYS, zarrPython } from "./support.mjs";

rmSync(ARRAYS, { recursive: true, force: true });
zarrPython("write", ARRAYS);
