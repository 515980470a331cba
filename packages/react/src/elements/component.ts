import { check, type Setter } from '@bitphys/core'
import { useEffect, useState } from 'react'
import { useSetup } from '../lifecycle/use-setup.js'
import { useScope } from './context.js'

type SettingsOf<Store> = Store extends readonly (infer Row)[]
  ? Partial<Row>
  : Store extends { with(settings?: infer Settings): Setter }
    ? Settings
    : { [Key in keyof Store]?: Store[Key] extends ArrayLike<infer Value> ? Value : unknown }

/** `of` is a store, and the other props are its settings, or the fields of one of the game's own stores. */
export type ComponentProps<Store> = { of: Store } & NoInfer<SettingsOf<Store>>

/** Puts any bitECS component on the entity of the element above it, or on each instance. */
export function Component<Store extends object>({ of: store, ...settings }: ComponentProps<Store>): null {
  const scope = useScope('<Component>')
  const [key] = useState({})
  if (typeof store !== 'object' || store === null) check.refuse('Component.of', "a component's store", store)
  useSetup(() => () => scope.apply(store, undefined, key), [store])
  useEffect(() => scope.apply(store, settings, key))
  return null
}
