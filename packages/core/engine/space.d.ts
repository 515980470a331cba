// scripts/build-kernel.mjs writes space.js. Each is a whole wasm module in base64.

export const withSimd: string
export const withoutSimd: string
