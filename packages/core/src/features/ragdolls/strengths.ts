import { check } from '../../api/index.js'
import type { Blueprint } from './blueprint.js'

/** For each part, from 0 to 1, or {@link UNPOWERED}. All that hangs from a powered part is powered. */
export type Strengths = readonly number[]

/** The part is kinematic, and follows its bone. */
export const UNPOWERED = -1

export const checkStrength = /* @__PURE__ */ check.between(0, 1)

export function uniformStrengths({ definition }: Blueprint, strength: number): Strengths {
  return definition.parts.map(() => strength)
}

/** `strengths` with `strength` for the part `top` and all that hangs from it. */
export function withStrengthBelow(
  { links }: Blueprint,
  strengths: Strengths,
  top: number,
  strength: number,
): Strengths {
  const changed = new Set([top])
  for (const { child, parent } of links) if (changed.has(parent)) changed.add(child)
  return strengths.map((old, part) => (changed.has(part) ? strength : old))
}

/** For each part, the least strength on its way to the hip or to an unpowered part: how much of its weight is carried. */
export function findSupports({ links }: Blueprint, strengths: Strengths): Strengths {
  const supports = [...strengths]
  for (const { child, parent } of links) {
    if (supports[parent] !== UNPOWERED) supports[child] = Math.min(supports[child], supports[parent])
  }
  return supports
}

export const checkNamedStrengths: check.Check<Record<string, number>> = (value, field) => {
  if (typeof value !== 'object' || value === null || Array.isArray(value) || Object.keys(value).length === 0) {
    return check.refuse(field, 'an object with a strength for one part or more, or null', value)
  }
  return Object.fromEntries(
    Object.entries(value).map(([name, each]) => [name, checkStrength(each, `${field}.${name}`)]),
  )
}

/** A part that is not named has the strength of the one that it hangs from. */
export function fromNames({ definition, links }: Blueprint, named: Readonly<Record<string, number>>): Strengths {
  const names = definition.parts.map((part) => part.name)
  for (const name of Object.keys(named)) {
    if (!names.includes(name)) check.refuse('Ragdoll.powered', `keyed by the parts ${names.join(', ')}`, name)
  }
  const strengths = names.map((name) => (Object.hasOwn(named, name) ? named[name] : UNPOWERED))
  for (const { child, parent } of links) if (strengths[child] === UNPOWERED) strengths[child] = strengths[parent]
  return strengths
}

/** As {@link fromNames}, for names of which the definition may lack some or all. */
export function keepNames(blueprint: Blueprint, named: Readonly<Record<string, number>>): Strengths | undefined {
  const kept = Object.entries(named).filter(([name]) => blueprint.definition.parts.some((part) => part.name === name))
  return kept.length > 0 ? fromNames(blueprint, Object.fromEntries(kept)) : undefined
}

/** The inverse of {@link fromNames}, with as few names as will do. */
export function toNames({ definition, links }: Blueprint, strengths: Strengths): Record<string, number> {
  const tops = links.filter(({ child, parent }) => strengths[child] !== strengths[parent]).map(({ child }) => child)
  const named = strengths[0] === UNPOWERED ? tops : [0, ...tops]
  return Object.fromEntries(named.map((part) => [definition.parts[part].name, strengths[part]]))
}
