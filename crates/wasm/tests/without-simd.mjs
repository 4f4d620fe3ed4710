// Makes the package see an engine that lacks simd128.
WebAssembly.validate = () => false;
