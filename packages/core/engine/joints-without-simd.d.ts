// The same as joints.js, in a file that only a platform without SIMD fetches.

export * from './joints.js'
