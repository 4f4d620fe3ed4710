/** A module in base64, as scripts/build-modules.mjs writes it. */
declare module "*.wasm.js" {
  const base64: string;
  export default base64;
}
