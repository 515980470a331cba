import { getMotion, getParent, getWorldTransform, setWorldTransform, type Vec3 } from '@bitphys/core'
import { addComponent, getComponent, hasComponent } from 'bitecs'
import { Matrix4, type Object3D, Quaternion, Vector3 } from 'three'
import { isEqual } from '../values.js'
import type { Stage } from '../world/stage.js'
import { type EntityGroup, isElementGroup } from './entity-group.js'
import type { ManagedEntity } from './managed-entity.js'
import type { Pose } from './pose.js'

/** A scale that differs by less than this share is rounding, and must not rebuild a body. */
const SCALE_TOLERANCE = 1e-5
/** Metres. A group that is this near to where a shift of the origin puts it has not moved. */
const SHIFT_TOLERANCE = 1e-6

const IDENTITY = /* @__PURE__ */ new Matrix4()
const measured = /* @__PURE__ */ new Matrix4()

function matrixOf({ position, rotation, scale }: Pose): Matrix4 {
  return new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), new Vector3(...scale))
}

function transform(matrix: Matrix4, pose: Pose): Pose {
  if (matrix.equals(IDENTITY)) return pose
  const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()]
  matrixOf(pose).premultiply(matrix).decompose(position, rotation, scale)
  const { x, y, z, w } = rotation.normalize()
  return { position: position.toArray(), rotation: [x, y, z, w], scale: scale.toArray() }
}

/** Puts entities where their props say, through the plain three.js groups between an element and its parent entity. */
export class Placement {
  /** The nearest element above that has an entity. */
  private readonly parent: { group: EntityGroup; entity: ManagedEntity } | undefined
  /** From the space of the props to that of the parent entity, as it is and as it was before it last moved. */
  private readonly matrix = new Matrix4()
  private readonly previous = new Matrix4()
  /** The origin when the groups last moved. Those that follow a shift through React's state may do so frames later. */
  private origin: Vec3

  /** `space` is the object in whose space the props are given. */
  constructor(
    private readonly stage: Stage,
    space: Object3D | null,
  ) {
    for (let group = space; group && !this.parent; group = group.parent) {
      if (isElementGroup(group) && group.managed?.stage === stage && group.managed.isAlive) {
        this.parent = { group, entity: group.managed }
      }
    }
    this.origin = stage.origin
    this.measure(space)
  }

  /** Returns whether the groups have moved since the last call. */
  measure(space: Object3D | null): boolean {
    measured.identity()
    for (let object = space; object && object !== this.parent?.group; object = object.parent) {
      if (object.matrixAutoUpdate) object.updateMatrix()
      measured.premultiply(object.matrix)
    }
    // A group that is scaled to nothing has no pose to read.
    if (measured.equals(this.matrix) || measured.determinant() === 0) return false
    const { origin } = this
    this.origin = this.stage.origin
    this.previous.copy(this.matrix)
    this.matrix.copy(measured)
    if (this.parent || origin === this.origin) return true
    // The game has moved the groups with the origin, and the entities have had that shift already.
    this.previous.premultiply(new Matrix4().makeTranslation(new Vector3(...origin).sub(new Vector3(...this.origin))))
    return this.previous.elements.some((value, index) => Math.abs(value - measured.elements[index]) > SHIFT_TOLERANCE)
  }

  /** From the space of the props to the world, as the parent entity stands now. */
  toWorld(): Matrix4 {
    const { parent, matrix, stage } = this
    if (!parent) return matrix.clone()
    const { group, entity } = parent
    const above = entity.isAlive ? matrixOf(getWorldTransform(stage.physics, entity.id)) : group.matrixWorld.clone()
    return above.multiply(matrix)
  }

  /** Gives a new entity its parent and its `Transform`. */
  add({ id }: ManagedEntity, pose: Pose): void {
    const { world, components } = this.stage.physics
    const parent = this.parent?.entity.isAlive ? this.parent.entity : undefined
    if (parent) addComponent(world, id, components.Parent.with({ entity: parent.id }))
    addComponent(world, id, components.Transform.with(transform(parent ? this.matrix : this.toWorld(), pose)))
  }

  /** Writes the parts of the pose whose props have changed. */
  move(entity: ManagedEntity, old: Pose, pose: Pose): void {
    if (!entity.isAlive || isEqual(old, pose)) return
    const isInPlace = this.isUnderParent(entity)
    const matrix = isInPlace ? this.matrix : this.toWorld()
    const [from, to] = [transform(matrix, old), transform(matrix, pose)]
    const position = isEqual(old.position, pose.position) ? undefined : to.position
    // Under a mirroring group, the sign of a scale goes into the rotation.
    const isTurned = !isEqual(old.rotation, pose.rotation) || !isNear(from.rotation, to.rotation)
    const rotation = isTurned ? to.rotation : undefined
    const scale = isNear(from.scale, to.scale) && isEqual(old.scale, pose.scale) ? undefined : to.scale
    if (isInPlace) this.write(entity, { position, rotation, scale })
    else {
      setWorldTransform(this.stage.physics, entity.id, { position, rotation })
      this.write(entity, { scale })
    }
  }

  /** Call after the groups have moved. As under a parent entity, all goes with them but a dynamic body. */
  carry(entity: ManagedEntity): void {
    if (!entity.isAlive || !this.isUnderParent(entity)) return
    const { physics } = this.stage
    const { Transform, Rigidbody } = physics.components
    if (hasComponent(physics.world, entity.id, Rigidbody) && getMotion(physics, entity.id) === 'dynamic') return
    const old: Pose = getComponent(physics.world, entity.id, Transform)
    const { position, rotation, scale } = transform(this.previous.clone().invert().premultiply(this.matrix), old)
    this.write(entity, { position, rotation, scale: isNear(old.scale, scale) ? undefined : scale })
  }

  /** False once the game has given it another parent, as a break does to a piece. */
  private isUnderParent({ id }: ManagedEntity): boolean {
    return getParent(this.stage.physics, id) === (this.parent?.entity.id ?? null)
  }

  private write({ id }: ManagedEntity, pose: Partial<Pose>): void {
    const { world, components } = this.stage.physics
    addComponent(world, id, components.Transform.with(pose))
  }
}

function isNear(a: readonly number[], b: readonly number[]): boolean {
  const size = Math.max(...a.map(Math.abs))
  return a.every((value, axis) => Math.abs(value - b[axis]) <= SCALE_TOLERANCE * size)
}
