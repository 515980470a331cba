import { math, type Plain, type TransformSettings, type Vec3 } from '@bitphys/core'
import type { Warnings } from '../../result.js'
import {
  AXES,
  type Mirror,
  mirrorRotation,
  mirrorVector,
  product,
  rotated,
  scaled,
  sum,
  tidy,
  underSigns,
} from '../space.js'
import type { UnityNode } from './nodes.js'

/** Unity allows a scale of zero, which cannot be undone to place a child. */
const LEAST_SCALE = 1e-7
/** Of a position in metres, and of a scale. */
const LARGEST = 1e7

const ORIGIN = { world: math.createScaledPose(), basis: AXES, pointInWorld: (point: Vec3) => point }

function awayFromZero(value: number): number {
  return Math.abs(value) >= LEAST_SCALE ? value : LEAST_SCALE
}

function readLocal({ transform }: UnityNode, mirror: Mirror): math.ScaledPose {
  const { fields } = transform
  const position = fields.vector('m_LocalPosition')
  // Unity writes zeros for the X and Y of a RectTransform, and works them out from its anchors.
  if (transform.type === 'RectTransform' && position[0] === 0 && position[1] === 0) {
    const [x, y] = fields.vector('m_AnchoredPosition')
    math.setVector(position, x, y, position[2])
  }
  const [x, y, z] = fields.vector('m_LocalScale', [1, 1, 1]).map((part) => (part === 0 ? LEAST_SCALE : part))
  const rotation = mirrorRotation(fields.rotation('m_LocalRotation'), mirror)
  return { position: mirrorVector(position, mirror), rotation, scale: [x, y, z] }
}

/** Unity multiplies whole matrices, so a turned child of a stretched parent is stretched along the parent's axes. */
function place(node: UnityNode, local: math.ScaledPose): void {
  const parent = node.parent ?? ORIGIN
  node.origin = parent.pointInWorld(local.position)
  node.basis = AXES.map((axis, index) => {
    const inParent = scaled(rotated(local.rotation, axis), local.scale[index])
    return sum(...parent.basis.map((direction, part) => scaled(direction, inParent[part])))
  })
  const rotation = product(parent.world.rotation, underSigns(local.rotation, parent.world.scale))
  const [x, y, z] = AXES.map((axis, index) => math.dot(rotated(rotation, axis), node.basis[index]))
  node.world = { position: node.origin, rotation, scale: [x, y, z] }
}

/** Works out where Unity has each of `nodes`, whose parents come first. */
export function placeNodes(nodes: readonly UnityNode[], mirror: Mirror, warnings: Warnings): void {
  for (const node of nodes) {
    place(node, readLocal(node, mirror))
    const { position, rotation, scale } = node.world
    if (![...position, ...rotation, ...scale].every((part) => Math.abs(part) <= LARGEST)) {
      warnings.add(node.path, `Its Transform is not finite or is beyond ${LARGEST}, so it has that of its parent`)
      place(node, math.createScaledPose())
    }
    for (let axis = 0; axis < 3; axis++) node.world.scale[axis] = awayFromZero(node.world.scale[axis])
  }
}

/** The `Transform` that puts an entity at `world`, without the parts that are at their defaults. */
export function localTransform(world: math.ScaledPose, parent: UnityNode | undefined): Plain<TransformSettings> {
  const local = math.relativeScaledPose(math.createScaledPose(), (parent ?? ORIGIN).world, world)
  const [position, rotation, scale] = [tidy(local.position), tidy(local.rotation), tidy(local.scale)]
  return {
    ...(position.some((part) => part !== 0) && { position }),
    ...(rotation.slice(0, 3).some((part) => part !== 0) && { rotation }),
    ...(scale.some((part) => part !== 1) && { scale }),
  }
}
