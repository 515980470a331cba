import { addComponent, getComponent, hasComponent, removeComponent } from 'bitecs'
import {
  type Component,
  check,
  defineComponent,
  type FeatureState,
  findOverlaps,
  getChildren,
  getMassProperties,
  getMotion,
  getParent,
  getWorldTransform,
  math,
  type Overlap,
  type Physics,
  type RigidbodySettings,
  setParent,
  type ValueColumn,
  type Vec3,
} from '../../api/index.js'
import { centerOf, collidersOf, massOf, type Piece, readPieces } from './pieces.js'

/** What `DestructiblePiece.with` takes. */
export interface DestructiblePieceSettings {
  /** It holds up what is bonded to it, as a piece on static ground does. Default false. */
  anchored?: boolean
  /** While it stands in its whole: the `Rigidbody` that it gets back when it is freed. Default `null`. */
  body?: RigidbodySettings | null
}

/** The store of `DestructiblePiece`, for a piece of a destructible that breaks locally. */
export type DestructiblePieceComponent = Component<object, DestructiblePieceSettings>

/** What a piece touched when its whole was assembled. Those pieces may have left since. */
interface Bonds {
  /** Shared by the pieces whose bonds were found together. */
  readonly assembly: object
  readonly neighbours: number[]
  /** Those of its colliders' contacts with them that are overlaps. */
  readonly overlaps: Overlap[]
}

/** Metres. Pieces that are this near each other, or the ground, touch. */
const BOND_GAP = 0.01
/** Metres. An engine throws apart what overlaps by more. */
const OVERLAP_DEPTH = 1e-3

/** The `Rigidbody` settings that leave a body's mass to its colliders. */
export const WEIGHED_BY_COLLIDERS: RigidbodySettings = { mass: null, centerOfMass: null, inertia: null }

/** The `DestructiblePiece` component. A standing piece has no body of its own: its colliders are those of the whole. */
export class PieceTable {
  readonly DestructiblePiece: DestructiblePieceComponent
  private readonly settings: ValueColumn<Readonly<Required<DestructiblePieceSettings>>>
  private readonly bonds: ValueColumn<Bonds>

  constructor(
    private readonly physics: Physics,
    state: FeatureState,
  ) {
    this.settings = state.valueColumn()
    this.bonds = state.valueColumn()
    const { settings, bonds } = this
    const checkBody: check.Check<RigidbodySettings> = (value, field) => {
      if (typeof value !== 'object' || value === null) return check.refuse(field, 'Rigidbody settings', value)
      physics.components.Rigidbody.with(value)
      const body = copyOf(value)
      check.oneOf(['dynamic'])(body.motion ?? 'dynamic', `${field}.motion`)
      return body
    }
    this.DestructiblePiece = defineComponent(physics, {
      name: 'DestructiblePiece',
      live: {},
      check: check.settings<DestructiblePieceSettings>({ anchored: check.boolean, body: check.orNull(checkBody) }),
      add: (entity) => settings.set(entity, { anchored: false, body: null }),
      set(entity, changes) {
        settings.set(entity, { anchored: false, body: null, ...settings.get(entity), ...changes })
        if (changes.body !== undefined) bonds.set(entity, undefined)
      },
      get(entity): DestructiblePieceSettings {
        const { anchored, body } = settings.get(entity) ?? {}
        return { anchored, body: body && copyOf(body) }
      },
      remove(entity) {
        settings.set(entity, undefined)
        bonds.set(entity, undefined)
      },
    })
  }

  isStanding(entity: number): boolean {
    return Boolean(this.settings.get(entity)?.body)
  }

  hasStanding(whole: number): boolean {
    return getChildren(this.physics, whole).some((child) => this.isStanding(child))
  }

  /** The standing piece that a collider is or belongs to, or 0. */
  pieceOf(collider: number): number {
    const { physics } = this
    for (let at: number | null = collider; at !== null; at = getParent(physics, at)) {
      if (hasComponent(physics.world, at, physics.components.Rigidbody)) break
      if (this.isStanding(at)) return at
    }
    return 0
  }

  /** What an attack on a collider may break: the whole that it stands in, or else itself. */
  wholeOf(collider: number): number {
    const piece = this.pieceOf(collider)
    return (piece === 0 ? null : getParent(this.physics, piece)) ?? collider
  }

  bodySettingsOf(piece: number): RigidbodySettings {
    return this.settings.get(piece)?.body ?? {}
  }

  /** The pieces of the same whole that a standing piece is bonded to. */
  neighboursOf(piece: number, whole: number): number[] {
    return this.bonds.get(piece)?.neighbours.filter((other) => this.isBonded(other, whole)) ?? []
  }

  /** The overlaps of a standing piece with the others of its whole. */
  overlapsOf(piece: number, whole: number): Overlap[] {
    const { world, components } = this.physics
    const stands = (collider: number): boolean =>
      hasComponent(world, collider, components.Collider) && this.isBonded(this.pieceOf(collider), whole)
    return this.bonds.get(piece)?.overlaps.filter(({ a, b }) => stands(a) && stands(b)) ?? []
  }

  /** Whether the game has marked a piece, or it is static and touches something else that is. */
  isAnchored(piece: number): boolean {
    const { physics } = this
    if (this.settings.get(piece)?.anchored) return true
    const colliders = collidersOf(physics, piece)
    if (colliders.length === 0 || getMotion(physics, colliders[0]) !== 'static') return false
    const whole = this.wholeOf(piece)
    const isGround = (other: number): boolean => this.wholeOf(other) !== whole && getMotion(physics, other) === 'static'
    return colliders.some((collider) => findOverlaps(physics, [collider], isGround, BOND_GAP).length > 0)
  }

  /** The middle of a whole's pieces, in world space. For dormant ones that is their centre of mass. */
  centerOf(whole: number): Vec3 {
    const { physics } = this
    if (!this.hasStanding(whole)) return centerOf(readPieces(physics, whole))
    if (getMotion(physics, whole) === 'dynamic') return getMassProperties(physics, whole).centerOfMass
    const positions = getChildren(physics, whole).map((piece) => getWorldTransform(physics, piece).position)
    return positions.reduce((sum, position) => math.addScaled(sum, sum, position, 1 / positions.length), math.vec3())
  }

  /** Makes all the children of `whole` standing pieces with bonds, unless they are, and returns them. */
  assemble(whole: number): number[] {
    const { physics, bonds } = this
    const children = getChildren(physics, whole)
    const assembly = bonds.get(children[0] ?? 0)?.assembly
    if (assembly && children.every((child) => bonds.get(child)?.assembly === assembly)) return children
    const dormant = children.filter((child) => !this.isStanding(child))
    if (dormant.length > 0 || children.length === 0) this.raise(whole, readPieces(physics, whole, dormant))
    this.bond(children)
    return children
  }

  /** Makes a standing piece a body of its own, where it is. */
  free(piece: number): void {
    const { world, components } = this.physics
    const body = components.Rigidbody.with(this.bodySettingsOf(piece))
    setParent(this.physics, piece, null)
    removeComponent(world, piece, this.DestructiblePiece)
    addComponent(world, piece, body)
  }

  private isBonded(piece: number, whole: number): boolean {
    return this.bonds.get(piece) !== undefined && getParent(this.physics, piece) === whole
  }

  /** Puts dormant pieces in the place of the whole's own collider. A dynamic whole keeps its mass. */
  private raise(whole: number, pieces: readonly Piece[]): void {
    const { physics } = this
    const { world } = physics
    const { Collider, Rigidbody } = physics.components
    const hasBody = hasComponent(world, whole, Rigidbody)
    const hasCollider = hasComponent(world, whole, Collider)
    const isWeighed = hasBody && !this.hasStanding(whole) && getMotion(physics, whole) === 'dynamic'
    const keepsMass = isWeighed && (hasCollider || getComponent(world, whole, Rigidbody).mass !== null)
    const factor = keepsMass ? getMassProperties(physics, whole).mass / massOf(pieces) : 1
    const bodies = pieces.map(({ entity }): RigidbodySettings => {
      const { linearVelocity: _, angularVelocity: __, ...body } = getComponent(world, entity, Rigidbody)
      if (body.mass === null) return body
      addComponent(world, entity, Rigidbody.with({ mass: null }))
      return { ...body, mass: body.mass * factor }
    })
    // In one body with others, a piece has its mass only by its density.
    const densities = pieces.map(({ entity, mass }) => (factor * mass) / getMassProperties(physics, entity).mass)
    for (const [index, { entity, colliders }] of pieces.entries()) {
      removeComponent(world, entity, Rigidbody)
      addComponent(world, entity, this.DestructiblePiece.with({ body: bodies[index] }))
      for (const collider of colliders) {
        const density = getComponent(world, collider, Collider).density * densities[index]
        addComponent(world, collider, Collider.with({ enabled: true, density }))
      }
    }
    if (isWeighed) addComponent(world, whole, Rigidbody.with(WEIGHED_BY_COLLIDERS))
    if (hasCollider) addComponent(world, whole, Collider.with({ enabled: false }))
    if (!this.isInBody(whole)) addComponent(world, whole, Rigidbody.with({ motion: 'static' }))
  }

  private isInBody(entity: number | null): boolean {
    const { world, components } = this.physics
    if (entity === null) return false
    return hasComponent(world, entity, components.Rigidbody) || this.isInBody(getParent(this.physics, entity))
  }

  private bond(pieces: readonly number[]): void {
    const { physics } = this
    const assembly = {}
    const byCollider = new Map<number, { piece: number; bonds: Bonds }>()
    const found = pieces.map((piece) => {
      const bonds: Bonds = { assembly, neighbours: [], overlaps: [] }
      for (const collider of collidersOf(physics, piece)) byCollider.set(collider, { piece, bonds })
      return bonds
    })
    // Asking about others makes core file the pieces for queries now, and not at the first strike.
    for (const overlap of findOverlaps(physics, [...byCollider.keys()], () => false, BOND_GAP)) {
      const a = byCollider.get(overlap.a)
      const b = byCollider.get(overlap.b)
      if (!a || !b || a.piece === b.piece) continue
      a.bonds.neighbours.push(b.piece)
      b.bonds.neighbours.push(a.piece)
      if (overlap.depth > OVERLAP_DEPTH) for (const { bonds } of [a, b]) bonds.overlaps.push(overlap)
    }
    for (const [index, piece] of pieces.entries()) this.bonds.set(piece, found[index])
  }
}

function copyOf(settings: object): RigidbodySettings {
  const entries = Object.entries(settings)
  return Object.fromEntries(entries.map(([key, value]) => [key, value?.length ? value.slice() : value]))
}
