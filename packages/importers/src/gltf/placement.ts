import { check, math, type Plain, type TransformSettings } from '@bitphys/core'
import { AXES, haveSameAxes, type Matrix, matrixOfPose, multiplyMatrices, poseOfMatrix } from './file/matrices.js'
import type { GltfNode } from './file/node-tree.js'

/** What stands in for a scale of zero, which no entity can have. */
export const LEAST_SCALE = 1e-6

/** Where a node stands. */
export interface Placement {
  /** For its `Transform`. */
  readonly local: math.ScaledPose
  /** As the hierarchy will work it out. */
  readonly world: math.ScaledPose
  /** The world transform as glTF has it, if `world` cannot hold that. */
  readonly sheared: Matrix | undefined
  /** Its scale was zero along some axis. */
  readonly wasFlat: boolean
}

const ORIGIN: Placement = {
  local: math.createScaledPose(),
  world: math.createScaledPose(),
  sheared: undefined,
  wasFlat: false,
}

/** Sizes that differ by less than this share are taken as equal. */
const UNIFORM = 0.01

export function areAlike(...sizes: number[]): boolean {
  const magnitudes = sizes.map(Math.abs)
  return Math.min(...magnitudes) >= (1 - UNIFORM) * Math.max(...magnitudes)
}

/**
 * glTF multiplies matrices, so a parent's scale acts along the parent's axes. The hierarchy multiplies scales axis by
 * axis. Where the two differ, the node gets the local transform that brings it to where glTF has it.
 */
export function place(node: GltfNode, parent: Placement = ORIGIN): Placement {
  let { local } = node
  const wasFlat = local.scale.some((factor) => Math.abs(factor) < LEAST_SCALE)
  if (wasFlat) {
    const [x, y, z] = local.scale.map((factor) => (Math.abs(factor) < LEAST_SCALE ? LEAST_SCALE : factor))
    local = { ...local, scale: [x, y, z] }
  }
  const world = math.composeScaledPoses(math.createScaledPose(), parent.world, local)
  const [x, y, z] = parent.world.scale
  if (!parent.sheared && x === y && y === z) return checked(node, { local, world, sheared: undefined, wasFlat })

  const matrix = multiplyMatrices(parent.sheared ?? matrixOfPose(parent.world), matrixOfPose(local))
  if (!parent.sheared && haveSameAxes(matrix, matrixOfPose(world))) {
    return checked(node, { local, world, sheared: undefined, wasFlat })
  }
  const nearest = poseOfMatrix(matrix, world.scale)
  return checked(node, {
    local: math.relativeScaledPose(math.createScaledPose(), parent.world, nearest),
    world: nearest,
    sheared: haveSameAxes(matrix, matrixOfPose(nearest)) ? undefined : matrix,
    wasFlat,
  })
}

/** What is left of a node's transform in the glTF once its world pose is taken out, if anything is. */
export function shearOf({ world, sheared }: Placement): Matrix | undefined {
  if (!sheared) return undefined
  const [x, y, z] = AXES.map((axis) => {
    const turned = math.rotateBack(math.vec3(), world.rotation, sheared[axis])
    return math.vec3(...AXES.map((row) => turned[row] / world.scale[row]))
  })
  return [x, y, z, math.vec3()]
}

/** A `Transform` takes no scale nearer to zero. */
const SMALLEST_LOCAL_SCALE = 1e-15

/** Sound numbers can still overflow or vanish when they are multiplied down a hierarchy. */
function checked({ fields }: GltfNode, placement: Placement): Placement {
  const { local, world } = placement
  for (const position of [local.position, world.position]) check.vector(position, `the position of ${fields.place}`)
  for (const scale of [local.scale, world.scale]) check.vector(scale, `the scale of ${fields.place}`)
  if (local.scale.some((factor) => Math.abs(factor) < SMALLEST_LOCAL_SCALE) || world.scale.includes(0)) {
    check.refuse(`the scale of ${fields.place}`, 'further from zero', world.scale)
  }
  return placement
}

/** Only what is not the default, or nothing. */
export function transformOf({ position, rotation, scale }: math.ScaledPose): Plain<TransformSettings> | undefined {
  const settings: Plain<TransformSettings> = {}
  if (AXES.some((axis) => position[axis] !== 0)) settings.position = position
  if (AXES.some((axis) => rotation[axis] !== 0)) settings.rotation = rotation
  if (AXES.some((axis) => scale[axis] !== 1)) settings.scale = scale
  return Object.keys(settings).length > 0 ? settings : undefined
}
