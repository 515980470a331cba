// scripts/build-kernel.mjs writes scan.js. It is a whole wasm module in the letters of `readText`.

export const scan: string
