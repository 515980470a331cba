// scripts/build-kernel.mjs writes tables.js. It is a whole wasm module in the letters of `readText`.

export const tables: string
