import {
  type FeatureKey,
  type FeatureState,
  installFeature,
  onDispose,
  onFrame,
  type Physics,
  type Quat,
  setWorldTransform,
  teleport,
  type Vec3,
} from '@bitphys/core'
import { observe, onRemove } from 'bitecs'
import { type Object3D, Quaternion, Vector3 } from 'three'

/** One call of `follow`. */
interface Lead {
  readonly object: Object3D
  /** Whether its view has been disposed, which no restore undoes. */
  readonly view: { readonly isDisposed: boolean }
}

interface Follower {
  readonly lead: Lead
  readonly hasStarted: boolean
}

const position = new Vector3()
const rotation = new Quaternion()
const scale = new Vector3()
const pose: { position: Vec3; rotation: Quat } = { position: [0, 0, 0], rotation: [0, 0, 0, 1] }

/** Poses entities from three.js objects. That reaches the ticks, so which entity follows what is state. */
class Followers {
  private readonly byEntity: Map<number, Follower>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.byEntity = state.map()
    onFrame(physics, () => this.byEntity.forEach(this.move))
    const forget = (entity: number) => this.byEntity.delete(entity)
    onDispose(physics, observe(physics.world, onRemove(physics.components.Transform), forget))
  }

  add(entity: number, lead: Lead): () => void {
    this.byEntity.set(entity, { lead, hasStarted: false })
    return () => {
      if (this.byEntity.get(entity)?.lead === lead) this.byEntity.delete(entity)
    }
  }

  private readonly move = ({ lead, hasStarted }: Follower, entity: number): void => {
    const { object, view } = lead
    if (view.isDisposed) {
      this.byEntity.delete(entity)
      return
    }
    object.updateWorldMatrix(true, false)
    // An object that is scaled to nothing has no rotation to read.
    if (object.matrixWorld.determinant() === 0) return
    object.matrixWorld.decompose(position, rotation, scale)
    position.toArray(pose.position)
    rotation.toArray(pose.rotation)
    if (hasStarted) setWorldTransform(this.physics, entity, pose)
    else {
      // The first move is a teleport, so that the entity hits nothing on its way to the object.
      teleport(this.physics, entity, pose)
      this.byEntity.set(entity, { lead, hasStarted: true })
    }
  }
}

const FOLLOWERS: FeatureKey<Followers> = { name: 'followers' }

export function installFollowers(physics: Physics): Followers {
  return installFeature(physics, FOLLOWERS, (state) => new Followers(physics, state))
}
