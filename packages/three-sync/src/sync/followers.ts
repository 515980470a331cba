import { type Physics, type Quat, setWorldTransform, teleport, type Vec3 } from '@bitphys/core'
import { type Object3D, Quaternion, Vector3 } from 'three'

interface Follower {
  readonly object: Object3D
  hasStarted: boolean
}

const position = new Vector3()
const rotation = new Quaternion()
const scale = new Vector3()
const pose: { position: Vec3; rotation: Quat } = { position: [0, 0, 0], rotation: [0, 0, 0, 1] }

/** Poses entities from three.js objects. */
export class Followers {
  private readonly byEntity = new Map<number, Follower>()

  constructor(private readonly physics: Physics) {}

  add(entity: number, object: Object3D): () => void {
    const follower = { object, hasStarted: false }
    this.byEntity.set(entity, follower)
    return () => {
      if (this.byEntity.get(entity) === follower) this.remove(entity)
    }
  }

  remove(entity: number): void {
    this.byEntity.delete(entity)
  }

  clear(): void {
    this.byEntity.clear()
  }

  update(): void {
    this.byEntity.forEach(this.move)
  }

  private readonly move = (follower: Follower, entity: number): void => {
    const { object } = follower
    object.updateWorldMatrix(true, false)
    // An object that is scaled to nothing has no rotation to read.
    if (object.matrixWorld.determinant() === 0) return
    object.matrixWorld.decompose(position, rotation, scale)
    position.toArray(pose.position)
    rotation.toArray(pose.rotation)
    // The first move is a teleport, so that the entity hits nothing on its way to the object.
    if (follower.hasStarted) setWorldTransform(this.physics, entity, pose)
    else teleport(this.physics, entity, pose)
    follower.hasStarted = true
  }
}
