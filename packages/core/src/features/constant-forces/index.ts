export { type ConstantForceSettings, type ConstantForces, installConstantForces } from './install.js'
