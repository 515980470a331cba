/** Waking the workers costs about as much as they save on this many contacts. */
const LEAST_WORK = 128
/** Moving a body takes so little that fetching it back from another processor's cache costs more: this share of a contact. */
const BODY_COST = 0.25

/** Judges by the last step whether workers would speed up the next. Results are the same either way. */
export class Workload {
  private gain = 0

  record(bodies: number, jointedBodies: number, contacts: number): void {
    this.gain = contacts + jointedBodies - Math.ceil(bodies * BODY_COST)
  }

  isWorthSharing(): boolean {
    return this.gain >= LEAST_WORK
  }
}
