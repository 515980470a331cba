import { type Encounter, math } from '../../api/index.js'

/**
 * The dynamic bodies that move a character out of their way in this tick, as kinematic ones do. An impulse alone would
 * not keep it out of them, since its own move and its drag cancel the velocity that it is given.
 */
export class Pushers {
  count = 0
  /** An upper bound on the speed at which any of them passes the character, in m/s. */
  speed = math.ANY_DOUBLE
  private readonly colliders: number[] = []
  private readonly slacks: number[] = []

  clear(): void {
    this.count = 0
    this.speed = 0
  }

  /** The collider may stay `slack` metres inside the character. */
  add(collider: number, slack: number): void {
    this.colliders[this.count] = collider
    this.slacks[this.count++] = slack
  }

  /** The metres by which what was found may overlap the character, or −1 if it is no pusher. */
  slackOf({ entity }: Encounter): number {
    for (let i = 0; i < this.count; i++) if (this.colliders[i] === entity) return this.slacks[i]
    return -1
  }
}

/** Scratch, for the character that is being moved. */
export const pushers = new Pushers()
