import { CONTACT_RANGE, STATE_STRIDE } from '../../backend/engine.js'
import { IntList } from '../../base/collections/int-list.js'
import { composePoses, createPose, type Pose, readPose } from '../../base/math/pose.js'
import type { Vec3 } from '../../base/math/types.js'
import { dot, length, readVector, subtract, vec3 } from '../../base/math/vector.js'
import { STATIC } from '../../base/roles.js'
import { closestPoints } from '../../geometry/distance/closest.js'
import { contactPatch, createPatch } from '../../geometry/patches/patch.js'
import { Placed } from '../../geometry/placed.js'
import { createTouch } from '../../geometry/touch.js'
import { SOLVED } from '../../state/colliders/filter.js'
import type { Impact } from '../../state/contacts/contact.js'
import { LIKE_NORMALS } from '../../state/contacts/groups.js'
import type { Simulation } from '../../tick/simulation.js'

/** Metres. A collider that lies this much further back than the nearest is covered by that, and is not struck. */
const FLUSH = 0.005

const nearby = new IntList()
const poseA = createPose()
const poseB = createPose()
const partPose = createPose()
const placedA = new Placed()
const placedB = new Placed()
const touch = createTouch()
const patch = createPatch()
const between = vec3()

export type FootprintParts = Pick<Simulation, 'bodies' | 'colliders' | 'filter' | 'space' | 'paths'>

/** Where two colliders face each other. */
interface Facing {
  a: number
  b: number
  gap: number
  points: Vec3[]
  gaps: number[]
}

/** Everywhere that a blow lands. */
export interface Footprint {
  points: Vec3[]
  pairs: { a: number; b: number }[]
}

/** A body's pose at `time` seconds into the slice. */
export function poseAt({ bodies, paths }: FootprintParts, out: Pose, body: number, time: number): Pose {
  const path = time > 0 ? paths.peek(body) : undefined
  return path ? path.poseAt(out, time) : readPose(out, bodies.startStates(body), body * STATE_STRIDE)
}

/** All static bodies are one side of a blow, so that a floor of tiles is struck like a floor in one piece. */
export function sideOf({ bodies, colliders }: FootprintParts, collider: number): number {
  const body = colliders.body[collider]
  return bodies.motion[body] === STATIC ? 0 : body
}

/** A strike as it was found: by the engine at the start of a slice, or by a sweep `time` seconds into it. */
export interface Landing {
  /** Its body is not static. */
  a: number
  b: number
  strike: Impact
  time: number
  /** The two touched before. That place is kept in the footprint, however deep the strike has gone. */
  wasTouching: boolean
}

/**
 * Looks at where the body of `a` faces the side of `b` at the moment of a strike. An engine reports those places one by
 * one, over several steps, and each engine in its own way.
 */
export function findFootprint(parts: FootprintParts, landing: Landing): Footprint {
  const { bodies, colliders, filter, space } = parts
  const facings: Facing[] = []
  for (const own of bodies.get(colliders.body[landing.a]).colliders) {
    space.findNear(own, space.everything, nearby)
    for (const other of nearby.items.slice(0, nearby.count)) {
      if (sideOf(parts, other) !== sideOf(parts, landing.b) || filter.meeting(own, other) !== SOLVED) continue
      addFacings(parts, own, other, landing, facings)
    }
  }
  const least = facings.reduce((gap, facing) => Math.min(gap, facing.gap), Number.POSITIVE_INFINITY)
  const furthest = (landing.wasTouching ? Math.max(least, 0) : least) + CONTACT_RANGE + FLUSH
  return {
    points: facings.flatMap(({ points, gaps }) => points.filter((_, index) => gaps[index] <= furthest)),
    pairs: facings.filter((facing) => facing.gap <= least + FLUSH),
  }
}

function addFacings(parts: FootprintParts, a: number, b: number, landing: Landing, out: Facing[]): void {
  const { colliders } = parts
  const { strike, time, wasTouching } = landing
  const reach = Math.max(strike.gap, 0) + CONTACT_RANGE
  poseAt(parts, poseA, colliders.body[a], time)
  poseAt(parts, poseB, colliders.body[b], time)
  for (const partA of colliders.get(a).bodyParts) {
    composePoses(partPose, poseA, partA)
    placedA.set(partA.geometry, partPose.position, partPose.rotation)
    for (const partB of colliders.get(b).bodyParts) {
      composePoses(partPose, poseB, partB)
      const apart = length(subtract(between, placedA.position, partPose.position))
      if (apart > partA.geometry.outerRadius + partB.geometry.outerRadius + reach) continue
      placedB.set(partB.geometry, partPose.position, partPose.rotation)
      if (!closestPoints(placedA, placedB, reach, touch) || dot(touch.normal, strike.normal) < LIKE_NORMALS) continue
      const gap = touch.distance
      const band = CONTACT_RANGE + (wasTouching ? Math.max(-gap, 0) : 0)
      if (!contactPatch(placedA, placedB, strike.normal, band, patch)) continue
      const gaps = Array.from(patch.gaps.subarray(0, patch.count))
      const points = gaps.map((_, index) => readVector(vec3(), patch.points, 3 * index))
      out.push({ a, b, gap, points, gaps })
    }
  }
}
