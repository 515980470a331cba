// The joint solver. It works in an engine's own memory, so it may use no arrays, strings or objects: the compiler would
// put them at addresses that are the engine's. docs/architecture.md describes the method.

export { locateVelocity } from './bodies'
export {
  addBlock,
  addBody,
  addJoint,
  addLink,
  addRow,
  addSystem,
  beginGroup,
  blockOf,
  copyLoad,
  finishJoint,
  groupBytes,
  isOverloaded,
  jointBytes,
  loadOf,
  motorOf,
  patchOf,
  setContact,
  setFrame,
  setInverseMass,
  setInverseMoments,
  setJoint,
  setLimits,
  setSlops,
  setSpring,
} from './build'
export { correct, project } from './poses'
export { begin, solve, warmStart } from './velocities'
