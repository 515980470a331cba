import { entityExists } from 'bitecs'
import {
  getClosestPoint,
  getGravity,
  getIdentity,
  getMotion,
  ignoreCollision,
  math,
  overlapShape,
  type Physics,
  raycast,
} from '../../api/index.js'
import type { TickPlan } from './part-target.js'
import type { Rig } from './rig.js'
import { FOOTING_WAIT, type FootingPairs, type RagdollStorage, type Row } from './storage.js'

/** Seconds between searches for the ground, at the most. */
const SEARCH_INTERVAL = 0.2
/** In heights of the hip: how far the figure may move between two searches, and how far they look. */
const SEARCH_STRIDE = 0.5
const SEARCH_RADIUS = 2
/** A part or a collider that is lower than this share of the hip's height is a foot, or ground. */
const KNEE_HEIGHT = 0.55

const NO_FOOTING: FootingPairs = { feet: [], ground: [] }

/**
 * Lets the feet of a powered figure pass through the ground. An animation slides them over it and dips them into it, and
 * takes no notice of slopes or stairs, so feet that met the ground could not follow it.
 */
export class Footing {
  private readonly hipHeight: number
  /** The indices of the parts that are low in the rest pose. */
  private readonly lowParts: number[]

  constructor(
    private readonly physics: Physics,
    private readonly rig: Rig,
    private readonly storage: RagdollStorage,
    private readonly row: Row,
  ) {
    const { parts } = rig.blueprint.definition
    const heights = parts.map((part) => math.composePoses(math.createPose(), part, part.offset).position[1])
    this.hipHeight = parts[0].position[1]
    this.lowParts = [...parts.keys()].filter((part) => part > 0 && heights[part] < KNEE_HEIGHT * this.hipHeight)
  }

  get ground(): number[] {
    return this.footing.ground.flatMap(({ entity, identity }) =>
      getIdentity(this.physics, entity) === identity ? entity : [],
    )
  }

  private get footing(): FootingPairs {
    return this.storage.footings.get(this.row.id) ?? NO_FOOTING
  }

  /** Chooses the feet among the parts for which `isCarried` is true. */
  choose(isCarried: (part: number) => boolean, ground = this.ground): void {
    const feet = this.hipHeight > 0 ? this.lowParts.filter(isCarried).map((part) => this.rig.parts[part]) : []
    if (this.footing.feet.length === 0) this.row.set(FOOTING_WAIT, 0)
    this.replace(feet, feet.length > 0 ? ground : [])
  }

  /** Call before each step. */
  advance({ seconds, distance, frame }: TickPlan): void {
    const { row } = this
    const { feet } = this.footing
    if (feet.length === 0) return
    const height = this.hipHeight * Math.abs(frame.scale[1])
    row.set(FOOTING_WAIT, row.get(FOOTING_WAIT) - seconds - (SEARCH_INTERVAL * distance) / (SEARCH_STRIDE * height))
    if (row.get(FOOTING_WAIT) > 0) return
    row.set(FOOTING_WAIT, SEARCH_INTERVAL)
    this.replace(feet, this.findGround(frame, height))
  }

  /** What is under the hip, and whatever else is near, low and not dynamic. A wall is not. */
  private findGround({ position, rotation }: math.Pose, height: number): number[] {
    const { physics } = this
    const exclude = [this.rig.entity]
    const down = getGravity(physics)
    if (math.normalize(down) === 0) math.rotate(down, rotation, [0, -1, 0])
    const hip = math.addScaled(math.vec3(), position, down, -height)
    const radius = SEARCH_RADIUS * height
    const knee = math.addScaled(math.vec3(), position, down, -KNEE_HEIGHT * height)
    const under = raycast(physics, { origin: knee, direction: down, maxDistance: radius, exclude })?.entity
    const isGround = (collider: number): boolean => {
      const nearest = getMotion(physics, collider) === 'dynamic' ? null : getClosestPoint(physics, collider, hip)
      if (!nearest) return false
      return math.dot(math.subtract(nearest.point, position, nearest.point), down) < KNEE_HEIGHT * height
    }
    const near = overlapShape(physics, { shape: { type: 'sphere', radius }, position, exclude })
    return near
      .filter((collider) => collider === under || isGround(collider))
      .sort((a, b) => physics.slotOf(a) - physics.slotOf(b))
  }

  private replace(feet: readonly number[], ground: readonly number[]): void {
    const { physics } = this
    const { feet: oldFeet } = this.footing
    const oldGround = this.ground
    for (const foot of new Set([...oldFeet, ...feet])) {
      if (!entityExists(physics.world, foot)) continue
      for (const collider of new Set([...oldGround, ...ground])) {
        const isIgnored = feet.includes(foot) && ground.includes(collider)
        const wasIgnored = oldFeet.includes(foot) && oldGround.includes(collider)
        if (isIgnored !== wasIgnored) ignoreCollision(physics, foot, collider, isIgnored)
      }
    }
    const known = ground.map((entity) => ({ entity, identity: getIdentity(physics, entity) }))
    this.storage.footings.set(this.row.id, { feet, ground: known })
  }
}
