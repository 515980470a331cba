import { type ColliderSettings, type CombineRule, check } from '@bitphys/core'
import { exporterOf } from './exporter.js'
import { hasIndex, type NodePhysics } from './extensions.js'
import { Fields, indexInto } from './file/fields.js'
import { isDynamic, type Level, type LevelNode, rounded } from './level.js'

const DEFAULT_FRICTION = 0.6
const NO_MATERIAL = new Fields({}, 'the default material')

/** In order of precedence: a pair combines by the first that either side has. */
const MODES = ['average', 'minimum', 'maximum', 'multiply'] as const
type Mode = (typeof MODES)[number]
const checkMode = check.oneOf(MODES)

const COMBINE: Record<Mode, (a: number, b: number) => number> = {
  average: (a, b) => (a + b) / 2,
  minimum: Math.min,
  maximum: Math.max,
  multiply: (a, b) => a * b,
}

const PROPERTIES = ['friction', 'restitution'] as const
type Property = (typeof PROPERTIES)[number]

const RULES: Record<Mode, CombineRule> = { average: 'average', minimum: 'min', maximum: 'max', multiply: 'multiply' }

/** The simulation's order of precedence, which is not glTF's. */
const SIMULATED_ORDER: readonly Mode[] = ['maximum', 'multiply', 'minimum', 'average']

type Surface = Pick<ColliderSettings, Property | `${Property}Combine`>

/** A coefficient that is off by less than this is not worth a warning. */
const NEGLIGIBLE = 0.01
/** Each coefficient is tried against about this many others, so that the time stays linear. */
const MOST_PARTNERS = 64

/** One value of a property, and the colliders that have it. */
interface Coefficient {
  readonly value: number
  readonly mode: Mode | undefined
  readonly firstUser: LevelNode
  isOnDynamicBody: boolean
  isOnSeveralBodies: boolean
}

/** A collider with a material, or with the default one. */
interface User {
  readonly node: LevelNode
  readonly surface: Surface
  readonly isFromBlender: boolean
}

export class Materials {
  private readonly users: User[] = []
  private readonly coefficients: Record<Property, Map<string, Coefficient>> = {
    friction: new Map(),
    restitution: new Map(),
  }
  private readonly settings = new Map<Fields, Record<Property, Pick<Coefficient, 'value' | 'mode'>>>()

  constructor(private readonly level: Level) {}

  /** Gives a node's solid collider its settings. Those that the file leaves out come from {@link finish}. */
  apply(node: LevelNode, { dialect }: NodePhysics, collider: Fields, surface: Surface): void {
    const checkIndex = indexInto(dialect.materials, 'physics materials')
    const isGiven = hasIndex(collider, 'physicsMaterial')
    const index = isGiven ? this.level.setting(node, collider, 'physicsMaterial', checkIndex) : undefined
    const material = index === undefined ? NO_MATERIAL : dialect.materials[index]
    const settings = this.settings.get(material) ?? this.parse(node, material)
    this.settings.set(material, settings)
    for (const property of PROPERTIES) {
      const { value, mode } = settings[property]
      this.count(property, value, mode, node)
      surface[property] = value
      if (mode) surface[`${property}Combine`] = RULES[mode]
    }
    const isFromBlender = exporterOf(this.level.file, dialect) === 'Blender'
    if (dialect.materials.length > 0) this.users.push({ node, surface, isFromBlender })
  }

  /**
   * A missing mode goes on the dynamic bodies alone. Every pair in the file has one of those, and the game's own bodies
   * then meet the level by their own rules.
   */
  finish(): void {
    for (const property of PROPERTIES) {
      const rule = this.multiplies(property) ? 'multiply' : 'average'
      for (const { node, surface } of this.users) if (isDynamic(node)) surface[`${property}Combine`] ??= rule
      this.warnOfPrecedence(property)
    }
  }

  /**
   * Blender multiplies, while its add-on shows "Average" and writes no mode for that. A file is made for the add-on's
   * modes if it names one, or if multiplying would make the frictions that it gives its bodies count for nothing.
   */
  private multiplies(property: Property): boolean {
    const { users } = this
    if (!users.some((user) => user.isFromBlender) || users.some(({ surface }) => surface[`${property}Combine`])) {
      return false
    }
    const frictionsOf = (dynamic: boolean) =>
      new Set(users.filter(({ node }) => isDynamic(node) === dynamic).map(({ surface }) => surface.friction))
    const ofLevel = frictionsOf(false)
    if (property !== 'friction' || ofLevel.size !== 1 || !ofLevel.has(0) || frictionsOf(true).size < 2) return true
    this.level.warnOfFile(
      'its bodies differ in friction and its level has none, so frictions are averaged, as the add-on says, ' +
        'and not multiplied, as Blender simulates. Choose a Friction Combine mode to settle it',
    )
    return false
  }

  /** Warns of each mode that wins against another in the file but loses here, where that changes a pair's value. */
  private warnOfPrecedence(property: Property): void {
    const all = [...this.coefficients[property].values()].sort((a, b) => a.value - b.value)
    const stride = Math.ceil(all.length / MOST_PARTNERS)
    const partners = all.filter((_, index) => index % stride === 0 || index === all.length - 1)
    for (const own of all) this.warnOfWorstPair(property, own, partners)
  }

  private parse(node: LevelNode, material: Fields): Record<Property, Pick<Coefficient, 'value' | 'mode'>> {
    const read = <T>(key: string, checkValue: check.Check<T>) => this.level.setting(node, material, key, checkValue)
    const friction = read('dynamicFriction', check.nonNegative) ?? DEFAULT_FRICTION
    const staticFriction = read('staticFriction', check.nonNegative) ?? DEFAULT_FRICTION
    if (Math.abs(staticFriction - friction) > NEGLIGIBLE) {
      const values = `${rounded(friction)} is used at rest too, in place of ${rounded(staticFriction)}`
      this.level.warn(node, `a collider has one friction, so in ${material.place} the dynamic friction ${values}`)
    }
    const restitution = read('restitution', check.nonNegative) ?? 0
    if (restitution > 1) this.level.warn(node, `the restitution ${rounded(restitution)} of ${material.place} becomes 1`)
    return {
      friction: { value: friction, mode: read('frictionCombine', checkMode) },
      restitution: { value: Math.min(restitution, 1), mode: read('restitutionCombine', checkMode) },
    }
  }

  private count(property: Property, value: number, mode: Mode | undefined, node: LevelNode): void {
    const key = `${value} ${mode}`
    const fresh = { value, mode, firstUser: node, isOnDynamicBody: false, isOnSeveralBodies: false }
    const coefficient = this.coefficients[property].get(key) ?? fresh
    this.coefficients[property].set(key, coefficient)
    coefficient.isOnDynamicBody ||= isDynamic(node)
    coefficient.isOnSeveralBodies ||= node.body !== coefficient.firstUser.body
  }

  private warnOfWorstPair(property: Property, own: Coefficient, partners: Coefficient[]): void {
    if (!own.mode) return
    let worst = NEGLIGIBLE
    let example = ''
    for (const other of partners) {
      const canMeet = (own.isOnDynamicBody || other.isOnDynamicBody) && (own !== other || own.isOnSeveralBodies)
      // A pair whose rule comes from the other side is that side's to report.
      if (!canMeet || !other.mode || MODES.indexOf(other.mode) < MODES.indexOf(own.mode)) continue
      if (SIMULATED_ORDER.indexOf(other.mode) >= SIMULATED_ORDER.indexOf(own.mode)) continue
      const wanted = COMBINE[own.mode](own.value, other.value)
      const simulated = COMBINE[other.mode](own.value, other.value)
      if (Math.abs(wanted - simulated) <= worst) continue
      worst = Math.abs(wanted - simulated)
      const values = `${rounded(own.value)} and ${rounded(other.value)}`
      example = `"${other.mode}" wins over "${own.mode}": ${values} give ${rounded(simulated)}, not ${rounded(wanted)}`
    }
    if (example) this.level.warn(own.firstUser, `in combining ${property}, ${example}`)
  }
}
