import { type ColliderDescription, LAYER_WORDS } from '../backend/engine.js'
import type { BodyTable } from '../bodies/body-table.js'
import { DYNAMIC, STATIC } from '../hierarchy/roles.js'
import type { ColliderTable } from './collider-table.js'
import { Exclusions } from './exclusions.js'
import { hasLayer } from './layers.js'

// How two colliders meet.
export const NEVER = 0
/** The engine solves and reports the contact. */
export const SOLVED = 1
/** One is a sensor. */
export const SENSED = 2
/** Both are solid and neither is dynamic, but a kinematic one asks for its contacts. */
export const WATCHED = 3

/** Decides which colliders meet. */
export class Filter {
  readonly exclusions = new Exclusions()

  constructor(
    private readonly colliders: ColliderTable,
    private readonly bodies: BodyTable,
  ) {}

  meeting(a: number, b: number): number {
    const { colliders, bodies, exclusions } = this
    const bodyA = colliders.body[a]
    const bodyB = colliders.body[b]
    if (bodyA === 0 || bodyB === 0 || bodyA === bodyB) return NEVER
    const { motion } = bodies
    if (motion[bodyA] === STATIC && motion[bodyB] === STATIC) return NEVER
    const { masks, layer } = colliders
    if (!hasLayer(masks, a * LAYER_WORDS, layer[b]) || !hasLayer(masks, b * LAYER_WORDS, layer[a])) return NEVER
    if (!exclusions.isEmpty && exclusions.excludes(a, bodies.entity[bodyA], b, bodies.entity[bodyB])) return NEVER
    if (colliders.sensor[a] || colliders.sensor[b]) return SENSED
    if (motion[bodyA] === DYNAMIC || motion[bodyB] === DYNAMIC) return SOLVED
    return bodies.watchesSolids[bodyA] || bodies.watchesSolids[bodyB] ? WATCHED : NEVER
  }

  /** Switches a pair of entities off or on. */
  exclude(a: number, b: number, excluded: boolean): void {
    this.exclusions.set(a, b, excluded)
    this.markChanged(a)
    this.markChanged(b)
  }

  /** The colliders that `entity` stands for have changed, and with them what its partners exclude. */
  markPartners(entity: number): void {
    if (this.exclusions.isEmpty) return
    for (const partner of this.exclusions.partnersOf(entity)) this.markChanged(partner)
  }

  forget(entity: number): void {
    for (const partner of [...this.exclusions.partnersOf(entity)]) this.exclude(entity, partner, false)
  }

  /** A simulated collider as an engine needs it. */
  describe(collider: number): ColliderDescription {
    const { colliders, exclusions } = this
    const { values, owner } = colliders.get(collider)
    const partners = exclusions.isEmpty ? [] : [...exclusions.partnersOf(collider), ...exclusions.partnersOf(owner)]
    const excluded = partners.flatMap((partner) => this.collidersOf(partner))
    return {
      friction: values.friction,
      restitution: values.restitution,
      layer: colliders.layer[collider],
      mask: colliders.masks.slice(collider * LAYER_WORDS, (collider + 1) * LAYER_WORDS),
      excluded: excluded.length < 2 ? excluded : [...new Set(excluded)].sort((a, b) => a - b),
    }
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
