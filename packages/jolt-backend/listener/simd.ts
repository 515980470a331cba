// The listener of the SIMD build.

export * from './index'
export { solveContacts, storeImpulses } from './solver/runs'
