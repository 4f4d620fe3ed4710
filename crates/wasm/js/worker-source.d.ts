/** js/worker.ts with all that it imports, as scripts/finish-scripts.mjs writes it. */
declare const source: string;
export default source;
