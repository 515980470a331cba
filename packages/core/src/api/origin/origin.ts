import { Callbacks } from '../../base/callbacks.js'
import type { Filled, Vec3, Vec3Output } from '../../base/math/types.js'
import { subtract, vec3 } from '../../base/math/vector.js'
import type { Value } from '../../base/store/values.js'
import { fillVector } from '../../base/vector-objects.js'
import type { FeatureKey } from '../../tick/features.js'
import type { Simulation } from '../../tick/simulation.js'
import { type Physics, simulationOf } from '../physics.js'

/**
 * Told that the point `offset` has become the origin, so that it is to be subtracted from every world position. With
 * `isRestore` a snapshot has brought back another origin, and all that snapshots hold is right already.
 */
export type OriginShiftCallback = (offset: Readonly<Vec3>, isRestore: boolean) => void

/** Where the origin is, and who hears when it moves. */
export class Origin {
  /** As seen from the first origin. */
  readonly point: Value<Vec3>
  /** The parts of core that start on first use and keep world positions. They move before any callback runs. */
  readonly followers: { shift(offset: Vec3): void }[] = []
  /** No restore removes one, since a camera must hear of that too. */
  readonly callbacks: Callbacks<Readonly<Vec3>, boolean>
  /** The origin that the callbacks know. */
  private told: Vec3

  constructor({ store, faults, hooks }: Simulation) {
    this.point = store.value(FIRST_ORIGIN)
    this.told = FIRST_ORIGIN
    this.callbacks = new Callbacks('onOriginShift', faults)
    hooks.onRestore.add(() => {
      if (this.told !== this.point.value) this.tell(subtract(vec3(), this.point.value, this.told), true)
    })
    hooks.onDispose.add(() => this.callbacks.clear())
  }

  tell(offset: Vec3, isRestore: boolean): void {
    this.told = this.point.value
    if (!isZero(offset)) this.callbacks.run(offset, isRestore)
  }
}

const FIRST_ORIGIN = /* @__PURE__ */ vec3()
const ORIGIN: FeatureKey<Origin> = { name: 'origin' }

export function installOrigin(simulation: Simulation): Origin {
  return simulation.features.install(ORIGIN, () => new Origin(simulation))
}

/** A shift replaces the result, and never changes it. */
export function originOf({ features }: Simulation): Vec3 {
  return features.find(ORIGIN)?.point.value ?? FIRST_ORIGIN
}

export function isZero(offset: Readonly<Vec3>): boolean {
  return offset[0] === 0 && offset[1] === 0 && offset[2] === 0
}

/** The `origin` of a scene or a network state, which one that was never shifted leaves out. */
export function storeOrigin(simulation: Simulation): { origin?: Vec3 } {
  return isZero(originOf(simulation)) ? {} : { origin: vec3(...originOf(simulation)) }
}

/** Where the `origin` of a scene or a network state lies in this world. */
export function locateOrigin(simulation: Simulation, origin: Vec3 = FIRST_ORIGIN): Vec3 {
  return subtract(vec3(), origin, originOf(simulation))
}

/** Has every shift call `shift` on something that lasts as long as the physics, and returns that. */
export function followShifts<T extends Origin['followers'][number]>(simulation: Simulation, follower: T): T {
  installOrigin(simulation).followers.push(follower)
  return follower
}

/**
 * The sum of all shifts, in double precision: add it to a world position for one that no shift changes. It fills `out` if
 * given.
 */
export function getOrigin<Out extends Vec3Output | undefined = undefined>(physics: Physics, out?: Out): Filled<Out> {
  return fillVector(out, originOf(simulationOf(physics)), 'getOrigin: out')
}

/** Runs `callback` whenever the origin has moved. No restore removes it. Returns the function that does. */
export function onOriginShift(physics: Physics, callback: OriginShiftCallback): () => void {
  return installOrigin(simulationOf(physics)).callbacks.add(callback)
}
