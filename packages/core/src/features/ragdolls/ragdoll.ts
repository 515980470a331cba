import { type Component, check, math } from '../../api/index.js'
import { type Blueprint, checkDefinition } from './blueprint.js'
import type { RagdollDefinition } from './definition.js'
import { checkNamedStrengths } from './strengths.js'

/** What moves the bones: the animation, the simulation, a blend from the second back to the first, or both at once. */
export type RagdollState = 'animated' | 'limp' | 'recovering' | 'powered'

/** As on a `Collider`, for all parts. */
export interface RagdollFilter {
  layer?: string
  collidesWith?: readonly string[] | null
  ignores?: readonly string[]
}

/** What `Ragdoll.with` takes. */
export interface RagdollSettings {
  /** Without one the ragdoll is inert. Another one replaces the parts. */
  definition?: RagdollDefinition
  /** While it is not limp, its parts follow the bones as kinematic colliders. Default false: they are off. */
  hitboxes?: boolean
  /** Whether parts that share no joint collide with each other. Default true. */
  selfCollision?: boolean
  /** The filter of the hitboxes. */
  whileAnimated?: RagdollFilter
  whileLimp?: RagdollFilter
  /** The seconds over which the picture and the entity pass from the animation to the simulation. Default 0.2. */
  blendTime?: number
  /** It goes limp when the `Health` of its entity, or the nearest above, runs out. Default true. */
  activateOnDeath?: boolean
  /** Of the parts, per second. The defaults lose 5% of the speed and 85% of the spin in a second. */
  linearDamping?: number
  angularDamping?: number
  /** Default 20. */
  solverIterations?: number
  /** Setting it is `activateRagdoll`, and clearing it `recoverRagdoll` with no blend. Default false. */
  limp?: boolean
  /**
   * While it is powered: the strength of each part that is named, and of all that hangs from it. Setting it is
   * `powerRagdoll`, and clearing it `recoverRagdoll` with no blend. Default `null`.
   */
  powered?: Readonly<Record<string, number>> | null
}

/** The store of `Ragdoll`, for a character that can go limp. */
export type RagdollComponent = Component<object, RagdollSettings, 'definition'>

/** What `getComponent` gives for a `RagdollPart`. */
export interface RagdollPartSettings {
  /** The name of the part. A joint has that of the part that hangs from it. */
  name?: string
  /** Whether the entity is the joint rather than the body. */
  joint?: boolean
}

/** The store of `RagdollPart`, which marks both the bodies and the joints that a ragdoll has made. */
export type RagdollPartComponent = Component<object, RagdollPartSettings>

/** A ragdoll has come or gone, changed its state, or had its hitboxes switched. */
export interface RagdollChange {
  entity: number
  /** `null` once the ragdoll is removed, and for a moment when its parts are replaced. */
  state: RagdollState | null
  /** `null` for a new one. */
  previous: RagdollState | null
  /** Whether its parts are now kinematic hitboxes. It is false while any is dynamic. */
  hitboxes: boolean
}

export type RagdollValues = Required<Omit<RagdollSettings, 'definition' | 'limp' | 'powered'>>
export type CheckedRagdoll = RagdollValues & {
  definition: Blueprint
  limp: boolean
  powered: Record<string, number> | null
}

const OPEN_FILTER: RagdollFilter = { layer: 'default', collidesWith: null, ignores: [] }

export const DEFAULT_RAGDOLL: RagdollValues = {
  hitboxes: false,
  selfCollision: true,
  whileAnimated: OPEN_FILTER,
  whileLimp: OPEN_FILTER,
  blendTime: 0.2,
  activateOnDeath: true,
  // A loss of the share d in a second is a rate of −ln(1 − d).
  linearDamping: /* @__PURE__ */ math.log(1 / (1 - 0.05)),
  angularDamping: /* @__PURE__ */ math.log(1 / (1 - 0.85)),
  solverIterations: 20,
}

export const DEFAULT_RAGDOLL_PART: Required<RagdollPartSettings> = { name: 'part', joint: false }

/** The layers that a ragdoll's parts name in any state. */
export function layersOf({ whileAnimated, whileLimp }: RagdollValues): string[] {
  const filters = [whileAnimated, whileLimp]
  return filters.flatMap(({ layer = 'default', collidesWith, ignores = [] }) => [
    layer,
    ...(collidesWith ?? []),
    ...ignores,
  ])
}

export function createRagdollCheck(): check.Check<Partial<CheckedRagdoll>> {
  const checkFilter: check.Check<RagdollFilter> = (value, field) => {
    const names = check.listOf(check.name)
    const checks = { layer: check.name, collidesWith: check.orNull(names), ignores: names }
    return { ...OPEN_FILTER, ...check.settings<RagdollFilter>(checks)(value, field) }
  }
  return check.settings<CheckedRagdoll>({
    definition: checkDefinition,
    hitboxes: check.boolean,
    selfCollision: check.boolean,
    whileAnimated: checkFilter,
    whileLimp: checkFilter,
    blendTime: check.nonNegative,
    activateOnDeath: check.boolean,
    linearDamping: check.nonNegative,
    angularDamping: check.nonNegative,
    solverIterations: check.wholeNumber(1, 255),
    limp: check.boolean,
    powered: check.orNull(checkNamedStrengths),
  })
}
