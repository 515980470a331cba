import type { Scene } from '../scene.js'
import { denseSwarm, level, sensors, swarm } from './crowds.js'
import { chains, ragdolls } from './jointed.js'
import { hillside, hulls, pyramid, spacedPyramid, valleys } from './piles.js'
import { churn, kinematic, rays, small } from './played.js'

/** docs/performance.md describes each. */
export const SCENES: Record<string, () => Scene> = {
  pyramid,
  'pyramid-gaps': spacedPyramid,
  terrain: valleys,
  'terrain-hills': hillside,
  hulls,
  swarm,
  'swarm-dense': denseSwarm,
  level,
  sensors,
  chains,
  ragdolls,
  rays,
  churn,
  kinematic,
  small,
}
