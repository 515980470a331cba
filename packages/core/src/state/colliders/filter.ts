import { type ColliderDescription, LAYER_WORDS } from '../../backend/engine.js'
import type { Material } from '../../backend/materials.js'
import { vec3 } from '../../base/math/vector.js'
import { DYNAMIC, KINEMATIC, STATIC } from '../../base/roles.js'
import type { StateStore } from '../../base/store/state-store.js'
import type { BodyTable } from '../bodies/body-table.js'
import type { Tree } from '../hierarchy/tree.js'
import type { ColliderTable } from './collider-table.js'
import { toBodyFrame } from './directions.js'
import { Exclusions } from './exclusions.js'
import { hasLayer } from './layers.js'
import { Passages } from './passages.js'

// How two colliders meet.
export const NEVER = 0
/** The engine solves and reports the contact. */
export const SOLVED = 1
/** One is a sensor. */
export const SENSED = 2
/** Both are solid and neither is dynamic, but a kinematic one asks for its contacts. */
export const WATCHED = 3

const NO_COLLIDERS: readonly number[] = []

function sameMaterial(a: Material, b: Material): boolean {
  return (
    Object.is(a.friction, b.friction) &&
    Object.is(a.restitution, b.restitution) &&
    a.frictionRule === b.frictionRule &&
    a.restitutionRule === b.restitutionRule
  )
}

function keyOf(a: number, b: number): string {
  return a < b ? `${a} ${b}` : `${b} ${a}`
}

/** Decides which colliders meet. */
export class Filter {
  /** The pairs that the game has switched off. */
  readonly ignored: Exclusions
  /** The ignored pairs, and those that a joint or a temporary exclusion keeps from colliding. */
  readonly exclusions: Exclusions
  readonly passages: Passages
  /** How many joints and temporary exclusions each pair has. */
  private readonly jointCounts: Map<string, number>
  private lastMask = new Int32Array(LAYER_WORDS)
  /** The last description without exclusions or a surface velocity, which equal colliders share. */
  private lastPlain: ColliderDescription | undefined = undefined

  constructor(
    store: StateStore,
    private readonly colliders: ColliderTable,
    private readonly bodies: BodyTable,
    private readonly tree: Tree,
  ) {
    this.ignored = new Exclusions(store)
    this.exclusions = new Exclusions(store)
    this.passages = new Passages(store)
    this.jointCounts = store.map()
  }

  /** Whether two colliders are simulated, of different bodies, and let through by each other's filters. */
  accepts(a: number, b: number): boolean {
    const { colliders, bodies, exclusions } = this
    const bodyA = colliders.body[a]
    const bodyB = colliders.body[b]
    if (bodyA === 0 || bodyB === 0 || bodyA === bodyB) return false
    const { masks, layer } = colliders
    if (!hasLayer(masks, a * LAYER_WORDS, layer[b]) || !hasLayer(masks, b * LAYER_WORDS, layer[a])) return false
    return exclusions.isEmpty || !exclusions.excludes(a, bodies.entity[bodyA], b, bodies.entity[bodyB])
  }

  /** With `isAnyWay`, as if no body were passing through a one-way collider. */
  meeting(a: number, b: number, isAnyWay = false): number {
    const { colliders, bodies } = this
    const { motion } = bodies
    const bodyA = colliders.body[a]
    const bodyB = colliders.body[b]
    if ((motion[bodyA] === STATIC && motion[bodyB] === STATIC) || !this.accepts(a, b)) return NEVER
    if (colliders.sensor[a] || colliders.sensor[b]) return this.shareMover(a, b) ? NEVER : SENSED
    if (!this.isSolved(a, bodyA) || !this.isSolved(b, bodyB)) return NEVER
    if (motion[bodyA] === DYNAMIC || motion[bodyB] === DYNAMIC) {
      const { passages } = this
      if (isAnyWay || passages.isEmpty) return SOLVED
      return passages.has(a, bodies.entity[bodyB]) || passages.has(b, bodies.entity[bodyA]) ? NEVER : SOLVED
    }
    return (bodies.watchesSolids[bodyA] || bodies.watchesSolids[bodyB]) && !this.shareMover(a, b) ? WATCHED : NEVER
  }

  /** Whether engines get a solid collider of `body`. A mover finds its own contacts, and its stand-ins have none. */
  isSolved(collider: number, body: number): boolean {
    return !this.bodies.mover[collider] && !this.standsIn(collider, body)
  }

  /** Whether a collider of `body` takes the casts of a mover above it. */
  standsIn(collider: number, body: number): boolean {
    if (this.bodies.motion[body] !== KINEMATIC || !this.colliders.get(collider).values.standIn) return false
    return this.moverAbove(this.tree.parent[collider]) !== 0
  }

  /** Whether a simulated collider below `entity` takes the casts of a mover. */
  hasStandIn(entity: number): boolean {
    const { tree, colliders, bodies } = this
    for (let child = tree.firstChild[entity]; child !== 0; child = tree.nextSibling[child]) {
      if (bodies.mover[child]) continue
      if ((colliders.body[child] !== 0 && colliders.get(child).values.standIn) || this.hasStandIn(child)) return true
    }
    return false
  }

  /** The mover that an entity is or lies below, or 0. */
  moverAbove(entity: number): number {
    let at = entity
    while (at !== 0 && !this.bodies.mover[at]) at = this.tree.parent[at]
    return at
  }

  /** Switches a pair of entities off or on. */
  exclude(a: number, b: number, excluded: boolean): void {
    this.ignored.set(a, b, excluded)
    this.updatePair(a, b)
  }

  /** Adds or takes away one reason, such as a joint, for two entities not to collide. */
  join(a: number, b: number, isJoined: boolean): void {
    const count = (this.jointCounts.get(keyOf(a, b)) ?? 0) + (isJoined ? 1 : -1)
    if (count > 0) this.jointCounts.set(keyOf(a, b), count)
    else this.jointCounts.delete(keyOf(a, b))
    this.updatePair(a, b)
  }

  /** The colliders that `entity` stands for have changed, and with them what its partners exclude. */
  markPartners(entity: number): void {
    if (!this.passages.isEmpty) this.passages.markPartners(entity)
    if (this.exclusions.isEmpty) return
    for (const partner of this.exclusions.partnersOf(entity)) this.markChanged(partner)
  }

  forget(entity: number): void {
    this.passages.forget(entity)
    if (this.ignored.isEmpty) return
    for (const partner of [...this.ignored.partnersOf(entity)]) this.exclude(entity, partner, false)
  }

  /** A simulated collider as an engine needs it. */
  describe(collider: number): ColliderDescription {
    const { colliders, bodies, lastPlain } = this
    const { material, values } = colliders.get(collider)
    const layer = colliders.layer[collider]
    const mask = this.maskOf(collider)
    const excluded = this.excludedBy(collider)
    const isConveyor = colliders.conveyors.has(collider)
    const isPlain = excluded.length === 0 && !isConveyor
    if (isPlain && lastPlain?.mask === mask && lastPlain.layer === layer && sameMaterial(lastPlain, material)) {
      return lastPlain
    }
    const description = {
      friction: material.friction,
      restitution: material.restitution,
      frictionRule: material.frictionRule,
      restitutionRule: material.restitutionRule,
      layer,
      mask,
      excluded,
      surfaceVelocity: isConveyor
        ? toBodyFrame(vec3(), { bodies, colliders }, collider, values.surfaceVelocity)
        : undefined,
    }
    if (isPlain) this.lastPlain = description
    return description
  }

  /** In rising order. */
  private excludedBy(collider: number): readonly number[] {
    const { exclusions, passages } = this
    if (exclusions.isEmpty && passages.isEmpty) return NO_COLLIDERS
    const owner = this.colliders.owner[collider]
    const excluded: number[] = []
    for (const partner of exclusions.partnersOf(collider)) this.addCollidersOf(partner, excluded)
    if (owner !== collider) for (const partner of exclusions.partnersOf(owner)) this.addCollidersOf(partner, excluded)
    if (!passages.isEmpty) {
      excluded.push(...passages.platformsOf.get(owner))
      for (const body of passages.bodiesIn.get(collider)) this.addCollidersOf(body, excluded)
    }
    return excluded.length < 2 ? excluded : [...new Set(excluded)].sort((a, b) => a - b)
  }

  private addCollidersOf(entity: number, out: number[]): void {
    for (const collider of this.collidersOf(entity)) out.push(collider)
  }

  /** A copy, which is shared with the collider before if that has the same. */
  private maskOf(collider: number): Int32Array {
    const { masks } = this.colliders
    const start = collider * LAYER_WORDS
    for (let word = 0; word < LAYER_WORDS; word++) {
      if (masks[start + word] !== this.lastMask[word]) this.lastMask = masks.slice(start, start + LAYER_WORDS)
    }
    return this.lastMask
  }

  private shareMover(a: number, b: number): boolean {
    const mover = this.moverAbove(a)
    return mover !== 0 && mover === this.moverAbove(b)
  }

  private updatePair(a: number, b: number): void {
    this.exclusions.set(a, b, this.ignored.partnersOf(a).has(b) || this.jointCounts.has(keyOf(a, b)))
    this.markChanged(a)
    this.markChanged(b)
  }

  private collidersOf(entity: number): readonly number[] {
    const body = this.bodies.ofEntity[entity]
    if (body !== 0) return this.bodies.get(body).colliders
    return this.colliders.body[entity] === 0 ? [] : [entity]
  }

  private markChanged(entity: number): void {
    for (const collider of this.collidersOf(entity)) this.colliders.changed.add(collider)
  }
}
