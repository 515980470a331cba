// The arithmetic that a step does for each contact point, in Bullet's heap. src/kernel.ts describes the exports.

export { cacheManifold, isCacheValid, refreshManifold } from './manifold-cache'
export { addRows, keepImpulses } from './rows'
export { writeSolverBody } from './solver-bodies'
export { passImpulses } from './warm-start'
