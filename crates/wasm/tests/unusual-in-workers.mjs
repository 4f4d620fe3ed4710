// Sends the arrays of `folderStore` through the module `chain`, and that into workers.
import { useWorkers } from "zcodecs";

globalThis.isUnusual = true;
useWorkers(2);
