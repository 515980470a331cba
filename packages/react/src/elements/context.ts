import { PhysicsError } from '@bitphys/core'
import { createContext, type RefObject, useContext } from 'react'
import type { Scope } from '../entities/scope.js'
import type { Values } from '../values.js'

export const ScopeContext = /* @__PURE__ */ createContext<Scope | null>(null)

/** The settings that the nearest `<Rigidbody>` gives each `<Collider>` in it. */
export const InheritedContext = /* @__PURE__ */ createContext<Values>({})

/** `user` is the hook or the element that asks, for the error. */
export function useScope(user: string): Scope {
  const scope = useContext(ScopeContext)
  if (!scope)
    throw new PhysicsError('invalid-state', `${user} must be used in an <Entity>, a <Rigidbody> or a <Collider>`)
  return scope
}

/** A ref to the entity of the nearest `<Entity>`, `<Rigidbody>` or `<Collider>` above. It is set before any effect in that runs. */
export function useEntity(): Readonly<RefObject<number | null>> {
  return useScope('useEntity').entity
}
