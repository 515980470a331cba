import { CONTACT_RANGE, STATE_ANGULAR, STATE_STRIDE } from '../../backend/engine.js'
import { Callbacks } from '../../base/callbacks.js'
import { createPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, readVector, scale, subtract, vec3 } from '../../base/math/vector.js'
import { DYNAMIC, STATIC } from '../../base/roles.js'
import type { Scalar } from '../../base/store/columns.js'
import type { Value } from '../../base/store/values.js'
import type { Impact } from '../../state/contacts/contact.js'
import { IS_NEW } from '../../state/contacts/pair-table.js'
import { turnAround } from '../../step/contacts/recorder.js'
import { MIN_STRIKE_SPEED } from '../../step/contacts/strikes.js'
import type { Simulation } from '../../tick/simulation.js'
import { followShifts } from '../origin/origin.js'
import type { Blow, BlowSide } from './blow.js'
import { findFootprint, type Landing, poseAt, sideOf } from './footprint.js'
import { measureStrength } from './strength.js'

/** Seconds. A box that lands on a corner comes down flat within this time, and that is all one blow. */
const BLOW_TIME = 0.1
/** The rest of a blow is slower than this share of its start. What is as fast has been thrown again. */
const SLOWED = 0.95

/** Strikes whose normals are within 75° of each other come from the same side: a face, and the edge of the next. */
const SAME_SIDE = 0.25

const NONE: readonly never[] = []
const difference = vec3()

/** A recent blow, which further strikes may still join. */
interface OpenBlow {
  /** Its key among the fresh blows, until it has been told. */
  readonly id: number
  readonly blow: Blow
  /** The body of the second side, or 0 for all that is static. */
  readonly otherSide: number
  /** The generations of the first pair's colliders, by which a new owner of a body's id is told from the last. */
  readonly generations: [number, number]
  /** How fast the two bodies' centres closed. */
  readonly closingSpeed: number
  /** Metres that the first strike had sunk in. */
  readonly depth: number
  /** Seconds. */
  readonly age: number
  /** The last slice in which it struck. */
  readonly slice: number
}

/** All that later strikes ask of an open blow. */
export interface OpenBlowState extends Pick<OpenBlow, 'closingSpeed' | 'depth' | 'age'> {
  /** The ids of the two bodies' entities. `b` is 0 for all that is static, of which `statics` have been struck. */
  a: number
  b: number
  statics: number[]
  point: Vec3
  /** From `b` toward `a`. */
  normal: Vec3
  /** It struck in the last slice. */
  isLanding: boolean
}

/** A body that had a blow in the last step. */
export interface Struck {
  readonly side: BlowSide
  readonly generation: number
  /** From its centre to the point of the blow, as it stood then. */
  readonly arm: Vec3
  /** It has been given back the velocity that it had before. */
  readonly isRestored: boolean
}

/** Says which colliders a listener cares about. Without `concerns`, all of them. */
interface Interest {
  readonly concerns: ((collider: number) => boolean) | undefined
}

/** Gathers the strikes of a tick into blows. */
export class BlowCollector {
  readonly listeners: Callbacks<readonly Blow[]>
  readonly interests: Value<readonly Interest[]>
  /** By the slot of the body's entity. */
  readonly struck: Map<number, Struck>
  /** By the body of the first side. */
  private readonly open: Map<number, readonly OpenBlow[]>
  /** The blows that have yet to be told, each with the body of its first side. */
  private readonly fresh: Map<number, { readonly body: number; readonly blow: Blow }>
  private readonly nextId: Scalar
  /** For the fresh blows: the generation that each collider had, and where its body's centre was. */
  private readonly sides: Map<BlowSide, { readonly generation: number; readonly centre: Vec3 }>

  constructor(private readonly simulation: Simulation) {
    const { store, faults } = simulation
    this.listeners = new Callbacks('onBlows', faults, store)
    this.interests = store.value([])
    this.struck = store.map()
    this.open = store.map()
    this.fresh = store.map()
    this.nextId = store.scalar()
    this.sides = store.map()
    followShifts(simulation, this)
  }

  /** Takes a strike between the colliders of `pair`. `time` is undefined for a submitted one, which is not measured again. */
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
  take(): readonly Blow[] {
    const { entities, slots } = this.simulation
    const { fresh, sides } = this
    if (this.open.size > 0) this.open.forEach(this.age)
    this.struck.clear()
    if (fresh.size === 0) return NONE
    const exists = (side: BlowSide): boolean =>
      sides.get(side)?.generation === entities.generation[side.collider & slots.mask]
    const blows: Blow[] = []
    for (const [id, { body, blow: found }] of fresh) {
      const blow = { ...found, pairs: found.pairs.filter((pair) => pair.every(exists)) }
      if (blow.pairs.length < found.pairs.length) this.changeOpen(body, id, { blow })
      if (blow.pairs.length > 0) blows.push(blow)
      for (const side of blow.pairs.flat()) {
        const owner = side.body & slots.mask
        if (this.struck.has(owner)) continue
        const copy = { ...side, velocity: vec3(...side.velocity), angularVelocity: vec3(...side.angularVelocity) }
        const arm = subtract(vec3(), blow.point, sides.get(side)?.centre ?? blow.point)
        this.struck.set(owner, { side: copy, generation: entities.generation[owner], arm, isRestored: false })
      }
    }
    fresh.clear()
    sides.clear()
    return blows
  }

  shift(offset: Vec3): void {
    const { open, fresh, sides } = this
    const move = <T extends { blow: Blow }>(holder: T): T => {
      return { ...holder, blow: { ...holder.blow, point: subtract(vec3(), holder.blow.point, offset) } }
    }
    for (const [body, blows] of open) open.set(body, blows.map(move))
    for (const [id, found] of fresh) fresh.set(id, move(found))
    for (const [side, old] of sides) sides.set(side, { ...old, centre: subtract(vec3(), old.centre, offset) })
  }

  /** The open blows whose bodies still exist. */
  listOpen(): OpenBlowState[] {
    const { bodies, clock, slots } = this.simulation
    const moves = (body: number): boolean => bodies.entity[body] !== 0 && bodies.motion[body] !== STATIC
    return [...this.open].flatMap(([body, blows]) =>
      blows
        .filter((open) => moves(body) && (open.otherSide === 0 || moves(open.otherSide)) && !this.isStale(open))
        .map(({ blow, otherSide, closingSpeed, depth, age, slice }) => ({
          a: slots.idOf(bodies.entity[body]),
          b: slots.idOf(bodies.entity[otherSide]),
          statics: otherSide === 0 ? [...new Set(blow.pairs.map((pair) => pair[1].collider))] : [],
          ...{ point: vec3(...blow.point), normal: vec3(...blow.normal), closingSpeed, depth, age },
          isLanding: slice === clock.slices,
        })),
    )
  }

  /** Lets strikes go on with a blow that was told in another world. */
  reopen({ a, b, statics, point, normal, closingSpeed, depth, age, isLanding }: OpenBlowState): void {
    const { bodies, entities, clock, slots } = this.simulation
    const bodyOf = (id: number): number => bodies.ofEntity[id & slots.mask]
    const isTurned = bodyOf(a) < bodyOf(b)
    const [first, second] = isTurned ? [b, a] : [a, b]
    const side = (body: number): BlowSide => ({
      collider: body,
      body,
      layer: '',
      velocity: vec3(),
      angularVelocity: vec3(),
    })
    const others = second === 0 ? statics : [second]
    const pairs = others.map((other): [BlowSide, BlowSide] => [side(first), side(other)])
    const open: OpenBlow = {
      id: this.nextId.value++,
      blow: { pairs, point, normal: scale(vec3(), normal, isTurned ? -1 : 1), approachSpeed: 0, impulse: 0 },
      otherSide: bodyOf(second),
      generations: [entities.generation[first & slots.mask], entities.generation[(others[0] ?? 0) & slots.mask]],
      ...{ closingSpeed, depth, age },
      slice: isLanding ? clock.slices : clock.slices - 1,
    }
    this.open.set(bodyOf(first), [...(this.open.get(bodyOf(first)) ?? []), open])
  }

  private isStale({ blow, generations }: OpenBlow): boolean {
    const { generation, slots } = this.simulation.entities
    return blow.pairs[0]?.some((side, index) => generation[side.collider & slots.mask] !== generations[index]) ?? false
  }

  private readonly age = (blows: readonly OpenBlow[], body: number): void => {
    const { dt } = this.simulation.clock
    const aged = blows.filter(({ age }) => age < BLOW_TIME).map((open) => ({ ...open, age: open.age + dt }))
    if (aged.length > 0) this.open.set(body, aged)
    else this.open.delete(body)
  }

  private changeOpen(body: number, id: number, changes: Partial<OpenBlow>): void {
    const changed = this.open.get(body)?.map((open) => (open.id === id ? { ...open, ...changes } : open))
    if (changed) this.open.set(body, changed)
  }

  private isWanted(a: number, b: number): boolean {
    const { slots } = this.simulation
    for (const { concerns } of this.interests.value) {
      if (!concerns || concerns(slots.idOf(a)) || concerns(slots.idOf(b))) return true
    }
    return false
  }

  /** Whether a strike continues an open blow. If that blow has yet to be told, the two colliders are added to it. */
  private continues(landing: Landing): boolean {
    const { colliders, clock } = this.simulation
    const { a, b, strike } = landing
    const body = colliders.body[a]
    let blows = this.open.get(body) ?? NONE
    for (let i = blows.length - 1; i >= 0; i--) {
      const open = blows[i]
      // A body that has been struck from the far side has turned back, so its next strike on this one is new.
      const hasTurnedBack = dot(open.blow.normal, strike.normal) < -SAME_SIDE
      if (hasTurnedBack) {
        blows = blows.toSpliced(i, 1)
        this.open.set(body, blows)
      }
      if (hasTurnedBack || !this.isRestOf(open, landing)) continue
      let { blow } = open
      if (this.fresh.has(open.id)) {
        blow = { ...blow, pairs: [...blow.pairs] }
        this.addPair(blow, a, b, landing)
        this.fresh.set(open.id, { body, blow })
      }
      this.changeOpen(body, open.id, { blow, slice: clock.slices })
      return true
    }
    return false
  }

  private isRestOf(open: OpenBlow, { b, strike }: Landing): boolean {
    const { clock, slots } = this.simulation
    const { normal, point, pairs } = open.blow
    if (open.otherSide !== sideOf(this.simulation, b) || dot(normal, strike.normal) < SAME_SIDE) return false
    if (this.isStale(open)) return false
    const isOnItsSurface =
      open.otherSide !== 0 ||
      pairs.some((pair) => pair[1].collider === slots.idOf(b)) ||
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
      id: this.nextId.value++,
      blow,
      otherSide: sideOf(simulation, b),
      generations: [entities.generation[a], entities.generation[b]],
      closingSpeed: closingSpeedOf(strike),
      depth: Math.max(-strike.gap, 0),
      age: 0,
      slice: clock.slices,
    }
    this.fresh.set(open.id, { body: colliders.body[a], blow })
    this.open.set(colliders.body[a], [...(this.open.get(colliders.body[a]) ?? []), open])
  }

  /** A kinematic body that takes impulses yields in a way of its own. */
  private isRigid(collider: number): boolean {
    const { bodies, colliders } = this.simulation
    const body = colliders.body[collider]
    return bodies.motion[body] === DYNAMIC || !bodies.impulseTakers.has(bodies.entity[body])
  }

  private addPair(blow: Blow, a: number, b: number, { strike, time }: Landing): void {
    const { slots } = this.simulation
    if (blow.pairs.some((pair) => pair[0].collider === slots.idOf(a) && pair[1].collider === slots.idOf(b))) return
    const [first] = blow.pairs
    blow.pairs.push([
      this.describe(a, first?.[0].velocity ?? strike.velocityA, time),
      this.describe(b, first?.[1].velocity ?? strike.velocityB, time),
    ])
  }

  private describe(collider: number, velocity: Vec3, time: number): BlowSide {
    const { bodies, colliders, layers, entities, slots } = this.simulation
    const body = colliders.body[collider]
    const side = {
      collider: slots.idOf(collider),
      body: slots.idOf(bodies.entity[body]),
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
