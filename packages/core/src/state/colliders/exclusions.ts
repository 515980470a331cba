const NONE: ReadonlySet<number> = new Set()

/** Pairs of entities that never meet. An entity stands for its own collider and, if it is a body, for all of those. */
export class Exclusions {
  private readonly partners = new Map<number, Set<number>>()

  get isEmpty(): boolean {
    return this.partners.size === 0
  }

  partnersOf(entity: number): ReadonlySet<number> {
    return this.partners.get(entity) ?? NONE
  }

  set(a: number, b: number, excluded: boolean): void {
    this.setOneWay(a, b, excluded)
    this.setOneWay(b, a, excluded)
  }

  /** Whether either of a collider and its body excludes either of another collider and its body. */
  excludes(a: number, bodyA: number, b: number, bodyB: number): boolean {
    const ofCollider = this.partnersOf(a)
    const ofBody = this.partnersOf(bodyA)
    return ofCollider.has(b) || ofCollider.has(bodyB) || ofBody.has(b) || ofBody.has(bodyB)
  }

  private setOneWay(entity: number, partner: number, excluded: boolean): void {
    const partners = this.partners.get(entity) ?? new Set()
    if (excluded) partners.add(partner)
    else partners.delete(partner)
    if (partners.size > 0) this.partners.set(entity, partners)
    else this.partners.delete(entity)
  }
}
