import { type Encounter, type MoverContact, math, type Surroundings, type Vec3 } from '../../api/index.js'

const { dot, readVector, vec3 } = math

/** Normals within about 18° of each other belong to one contact. */
const LIKE_NORMALS = 0.95

/** Something that a character has touched during a tick. */
export class CharacterContact implements MoverContact {
  other = 0
  motion: Encounter['motion'] = 'static'
  readonly point = vec3()
  /** From `other` toward the character. */
  readonly normal = vec3()
  /** The velocities as they met, in m/s: of the character, of the other body, and of the other body at `point`. */
  readonly selfVelocity = vec3()
  readonly otherVelocity = vec3()
  readonly surfaceVelocity = vec3()
  /** How fast they closed, in m/s, leaving out what the character's own move added. */
  approachSpeed = math.ANY_DOUBLE
  impulse = math.ANY_DOUBLE
  /** It stood in the character's way, or pushed it. */
  blocks = false
  /** The character and a dynamic body have exchanged their impulse. */
  isSolved = false
}

/** A list of contacts that reuses its objects. Read `items` up to `count`. */
export class ContactList {
  readonly items: CharacterContact[] = []
  count = 0

  /** The first contact from `start` on with a collider, and with about this normal. */
  find(other: number, normal: Vec3, start = 0): CharacterContact | undefined {
    for (let i = start; i < this.count; i++) {
      const contact = this.items[i]
      if (contact.other === other && dot(contact.normal, normal) > LIKE_NORMALS) return contact
    }
    return undefined
  }

  /** Adds an item that still holds what its last use left. */
  append(): CharacterContact {
    if (this.count === this.items.length) this.items.push(new CharacterContact())
    return this.items[this.count++]
  }

  /** Adds a contact with no approach speed and no impulse. */
  add(around: Surroundings, encounter: Encounter): CharacterContact {
    const contact = this.append()
    contact.other = encounter.entity
    contact.motion = encounter.motion
    readVector(contact.point, encounter.point)
    readVector(contact.normal, encounter.normal)
    around.getVelocity(contact.otherVelocity, contact.other)
    contact.approachSpeed = 0
    contact.impulse = 0
    contact.blocks = false
    contact.isSolved = false
    return contact
  }

  /** Removes the contacts from `start` up to `end`. */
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
