// scripts/build-kernel.mjs writes joints.js. Its wasm is either head followed by the tail, each in the letters of `readText`.

export const plainHead: string
export const sharedHead: string
export const tail: string
