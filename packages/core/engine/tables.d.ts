// scripts/build-kernel.mjs writes tables.js. Each is a whole wasm module in the letters of `readText`.

export const withSimd: string
export const withoutSimd: string
