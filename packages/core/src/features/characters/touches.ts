import { type Encounter, type MoverContact, math, type Surroundings, type Vec3 } from '../../api/index.js'

const { dot, readVector, vec3 } = math

/** Normals within about 18° of each other belong to one touch. */
const LIKE_NORMALS = 0.95

/** Something that a character has touched during a tick. */
export class Touch implements MoverContact {
  other = 0
  motion: Encounter['motion'] = 'static'
  readonly point = vec3()
  /** From `other` toward the character. */
  readonly normal = vec3()
  /** As they met, in m/s: the velocity of the character, of the other body, and of that at `point`. */
  readonly selfVelocity = vec3()
  readonly otherVelocity = vec3()
  readonly surfaceVelocity = vec3()
  /** How fast they closed, in m/s, leaving out what the character's own move added. */
  approachSpeed = 0.5
  impulse = 0.5
  /** It stood in the character's way, or pushed it. */
  blocks = false
  /** A dynamic body has had its share of the blow. */
  isSolved = false
}

/** A list of touches that reuses its objects. Read `items` up to `count`. */
export class Touches {
  readonly items: Touch[] = []
  count = 0

  /** The touch of a collider with about this normal. */
  find(other: number, normal: Vec3): Touch | undefined {
    for (let i = 0; i < this.count; i++) {
      const touch = this.items[i]
      if (touch.other === other && dot(touch.normal, normal) > LIKE_NORMALS) return touch
    }
    return undefined
  }

  /** Adds a touch without speed. */
  add(around: Surroundings, encounter: Encounter): Touch {
    if (this.count === this.items.length) this.items.push(new Touch())
    const touch = this.items[this.count++]
    touch.other = encounter.entity
    touch.motion = encounter.motion
    readVector(touch.point, encounter.point)
    readVector(touch.normal, encounter.normal)
    around.getVelocity(touch.otherVelocity, touch.other)
    touch.approachSpeed = 0
    touch.impulse = 0
    touch.blocks = false
    touch.isSolved = false
    return touch
  }

  /** Takes out the touches from `start` up to `end`. */
  drop(start: number, end: number): void {
    const { items } = this
    for (let from = end, to = start; from < this.count; from++, to++) {
      const dropped = items[to]
      items[to] = items[from]
      items[from] = dropped
    }
    this.count -= end - start
  }
}
