// scripts/build-kernel.mjs writes scan.js. It is a whole wasm module in the letters of `compileText`.

export const scan: string
