import { math, type Vec3 } from '@bitphys/core'
import type { UnityObject } from '../prefabs/objects.js'
import { AXES } from '../space.js'

/** A GameObject with its place in the hierarchy. */
export class UnityNode {
  parent: UnityNode | undefined
  children: UnityNode[] = []
  /** All but its transform. */
  readonly components: UnityObject[] = []
  /** Of its node in the scene. */
  index = -1
  path = ''
  /** False also below an inactive object. */
  isActive = true
  /** Mirrored. The scale is the one that Unity gives colliders, which leaves shear out. */
  world = math.createScaledPose()
  /** Where its X, Y and Z axes lead in the world, with all scale and shear. */
  basis: readonly Vec3[] = AXES
  /** Where Unity has its origin, which for a character is not where the scene has it. */
  origin = math.vec3()
  /** The nearest object with a Rigidbody, itself included. */
  body: UnityNode | undefined

  constructor(
    readonly object: UnityObject,
    readonly transform: UnityObject,
  ) {}

  get name(): string {
    return this.object.fields.text('m_Name')
  }

  /** Its Rigidbody, or an ArticulationBody that is enabled. */
  get rigidbody(): UnityObject | undefined {
    const link = this.component('ArticulationBody')
    return this.component('Rigidbody') ?? (link?.fields.flag('m_Enabled', true) ? link : undefined)
  }

  component(type: string): UnityObject | undefined {
    return this.components.find((component) => component.type === type)
  }

  /** A mirrored point of its own space, in the world. */
  pointInWorld(point: Vec3): Vec3 {
    const result = math.readVector(math.vec3(), this.origin)
    for (let axis = 0; axis < 3; axis++) math.addScaled(result, result, this.basis[axis], point[axis])
    return result
  }

  /** A point of the world in the space of its entity, before scale. */
  pointInEntity(point: Vec3): Vec3 {
    const offset = math.subtract(math.vec3(), point, this.world.position)
    const [x, y, z] = math.rotateBack(offset, this.world.rotation, offset)
    return [x / this.world.scale[0], y / this.world.scale[1], z / this.world.scale[2]]
  }

  isBelow(ancestor: UnityNode): boolean {
    return this.parent !== undefined && (this.parent === ancestor || this.parent.isBelow(ancestor))
  }
}

/** Parents first, and siblings in their order. */
export function listNodes(roots: readonly UnityNode[]): UnityNode[] {
  const nodes: UnityNode[] = []
  const waiting = roots.toReversed()
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    nodes.push(node)
    for (let child = node.children.length - 1; child >= 0; child--) waiting.push(node.children[child])
  }
  return nodes
}
