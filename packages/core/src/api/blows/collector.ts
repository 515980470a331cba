import { CONTACT_RANGE, STATE_ANGULAR, STATE_STRIDE } from '../../backend/engine.js'
import { createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC } from '../../base/roles.js'
import type { Impact } from '../../state/contacts/contact.js'
import { IS_NEW } from '../../state/contacts/pair-table.js'
import { turnAround } from '../../step/contacts/recorder.js'
import { MIN_STRIKE_SPEED } from '../../step/contacts/strikes.js'
import type { Simulation } from '../../tick/simulation.js'
import type { Blow, BlowSide } from './blow.js'
import { findFootprint, type Landing, poseAt, sideOf } from './footprint.js'
import { measureStrength } from './strength.js'

/** Seconds. A box that lands on a corner comes down flat within this time, and that is all one blow. */
const BLOW_TIME = 0.1
/** The rest of a blow is slower than this share of its start. What is as fast has been thrown again. */
const SLOWED = 0.95

/** Strikes whose normals are within 75° of each other come from the same side: a face, and the edge of the next. */
const SAME_SIDE = 0.25

const difference = vec3()

/** A blow that further strikes may still be the rest of. */
interface OpenBlow {
  blow: Blow
  /** The body of the second side, or 0 for all that is static. */
  otherSide: number
  /** The generations of the first pair's colliders, by which a new owner of a body's id is told from the last. */
  generations: [number, number]
  /** How fast the two bodies' centres closed. */
  closingSpeed: number
  /** Metres that the first strike had sunk in. */
  depth: number
  /** Seconds. */
  age: number
  /** The last slice in which it struck. */
  slice: number
}

/** A body that had a blow in the last step. */
export interface Struck {
  side: BlowSide
  generation: number
  /** From its centre to the point of the blow, as it stood then. */
  arm: Vec3
  /** It has been given back the velocity that it had before. */
  isRestored: boolean
}

export interface BlowListener {
  callback: (blows: readonly Blow[]) => void
  concerns: ((collider: number) => boolean) | undefined
}

/** Gathers the strikes of a tick into blows. */
export class BlowCollector {
  readonly listeners = new Set<BlowListener>()
  /** By the body's entity. */
  readonly struck = new Map<number, Struck>()
  /** By the body of the first side. */
  private readonly open = new Map<number, OpenBlow[]>()
  private fresh: Blow[] = []
  /** For the fresh blows: the generation that each collider had, and where its body's centre was. */
  private sides = new Map<BlowSide, { generation: number; centre: Vec3 }>()

  constructor(private readonly simulation: Simulation) {}

  /** Takes a strike between the colliders of `pair`. `time` is undefined for one that is to be taken as it is. */
  readonly add = (pair: number, strike: Impact, time: number | undefined): void => {
    const { pairs } = this.simulation
    const first = pairs.colliderAt(2 * pair)
    const second = pairs.colliderAt(2 * pair + 1)
    if (!this.isWanted(first, second)) return
    const isTurned = sideOf(this.simulation, first) < sideOf(this.simulation, second)
    const [a, b] = isTurned ? [second, first] : [first, second]
    const landing = { a, b, strike, time: time ?? 0, wasTouching: !pairs.hasFlag(pair, IS_NEW) }
    if (isTurned) turnAround(strike)
    if (!this.continues(landing)) this.begin(landing, time !== undefined)
    if (isTurned) turnAround(strike)
  }

  /** Ends a tick, and returns its blows without the colliders that have been removed since. */
  take(): Blow[] {
    const { entities } = this.simulation
    const { fresh, sides } = this
    if (this.open.size > 0) this.open.forEach(this.age)
    if (this.struck.size > 0) this.struck.clear()
    if (fresh.length === 0) return fresh
    this.fresh = []
    this.sides = new Map()
    const exists = (side: BlowSide): boolean => sides.get(side)?.generation === entities.generation[side.collider]
    for (const blow of fresh) {
      blow.pairs = blow.pairs.filter((pair) => pair.every(exists))
      for (const side of blow.pairs.flat()) {
        if (this.struck.has(side.body)) continue
        const copy = { ...side, velocity: vec3(...side.velocity), angularVelocity: vec3(...side.angularVelocity) }
        const arm = subtract(vec3(), blow.point, sides.get(side)?.centre ?? blow.point)
        this.struck.set(side.body, { side: copy, generation: entities.generation[side.body], arm, isRestored: false })
      }
    }
    return fresh.filter((blow) => blow.pairs.length > 0)
  }

  private readonly age = (blows: OpenBlow[], body: number): void => {
    for (let i = blows.length - 1; i >= 0; i--) {
      if (blows[i].age >= BLOW_TIME) blows.splice(i, 1)
      else blows[i].age += this.simulation.clock.dt
    }
    if (blows.length === 0) this.open.delete(body)
  }

  private isWanted(a: number, b: number): boolean {
    for (const { concerns } of this.listeners) if (!concerns || concerns(a) || concerns(b)) return true
    return false
  }

  /** Whether a strike is the rest of a blow. If that is yet to be told, its colliders join it. */
  private continues(landing: Landing): boolean {
    const { colliders, clock } = this.simulation
    const { a, b, strike } = landing
    const blows = this.open.get(colliders.body[a]) ?? []
    for (let i = blows.length - 1; i >= 0; i--) {
      const open = blows[i]
      // A body that has been struck from the far side has turned back, so its next strike on this one is new.
      const hasTurnedBack = dot(open.blow.normal, strike.normal) < -SAME_SIDE
      if (hasTurnedBack) blows.splice(i, 1)
      if (hasTurnedBack || !this.isRestOf(open, landing)) continue
      open.slice = clock.slices
      if (this.fresh.includes(open.blow)) this.addPair(open.blow, a, b, landing)
      return true
    }
    return false
  }

  private isRestOf(open: OpenBlow, { b, strike }: Landing): boolean {
    const { entities, clock } = this.simulation
    const { normal, point, pairs } = open.blow
    if (open.otherSide !== sideOf(this.simulation, b) || dot(normal, strike.normal) < SAME_SIDE) return false
    if (pairs[0]?.some((side, index) => entities.generation[side.collider] !== open.generations[index])) return false
    const isOnItsSurface =
      open.otherSide !== 0 ||
      pairs.some((pair) => pair[1].collider === b) ||
      Math.abs(dot(subtract(difference, strike.point, point), normal)) <
        CONTACT_RANGE + Math.max(open.depth, -strike.gap)
    if (!isOnItsSurface) return false
    const followsAtOnce = open.slice >= clock.slices - 1
    return closingSpeedOf(strike) < (followsAtOnce ? open.closingSpeed + MIN_STRIKE_SPEED : open.closingSpeed * SLOWED)
  }

  private begin(landing: Landing, isMeasurable: boolean): void {
    const { simulation } = this
    const { colliders, entities, clock } = simulation
    const { a, b, strike } = landing
    const { approachSpeed, impulse } = strike
    const blow: Blow = {
      pairs: [],
      point: vec3(...strike.point),
      normal: vec3(...strike.normal),
      approachSpeed,
      impulse,
    }
    this.addPair(blow, a, b, landing)
    if (isMeasurable && this.isRigid(a) && this.isRigid(b)) {
      const footprint = findFootprint(simulation, landing)
      for (const pair of footprint.pairs) this.addPair(blow, pair.a, pair.b, landing)
      measureStrength(simulation, landing, footprint.points.length > 0 ? footprint.points : [strike.point], blow)
    }
    const open: OpenBlow = {
      blow,
      otherSide: sideOf(simulation, b),
      generations: [entities.generation[a], entities.generation[b]],
      closingSpeed: closingSpeedOf(strike),
      depth: Math.max(-strike.gap, 0),
      age: 0,
      slice: clock.slices,
    }
    this.fresh.push(blow)
    this.open.set(colliders.body[a], [...(this.open.get(colliders.body[a]) ?? []), open])
  }

  /** A kinematic body that takes impulses yields in a way of its own. */
  private isRigid(collider: number): boolean {
    const { bodies, colliders } = this.simulation
    const body = colliders.body[collider]
    return bodies.motion[body] === DYNAMIC || !bodies.impulseTakers.has(bodies.entity[body])
  }

  private addPair(blow: Blow, a: number, b: number, { strike, time }: Landing): void {
    if (blow.pairs.some((pair) => pair[0].collider === a && pair[1].collider === b)) return
    const [first] = blow.pairs
    blow.pairs.push([
      this.describe(a, first?.[0].velocity ?? strike.velocityA, time),
      this.describe(b, first?.[1].velocity ?? strike.velocityB, time),
    ])
  }

  private describe(collider: number, velocity: Vec3, time: number): BlowSide {
    const { bodies, colliders, layers, entities } = this.simulation
    const body = colliders.body[collider]
    const side = {
      collider,
      body: bodies.entity[body],
      layer: layers.names[colliders.layer[collider]],
      velocity: vec3(...velocity),
      angularVelocity: readVector(vec3(), bodies.startStates(body), body * STATE_STRIDE + STATE_ANGULAR),
    }
    const centre = poseAt(this.simulation, createPose(), body, time).position
    this.sides.set(side, { generation: entities.generation[collider], centre })
    return side
  }
}

function closingSpeedOf(strike: Impact): number {
  return dot(subtract(difference, strike.velocityB, strike.velocityA), strike.normal)
}
