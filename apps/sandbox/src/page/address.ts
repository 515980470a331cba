import { SCENES } from '../scenes/index.js'
import { BACKEND_NAMES, type BackendName } from './backends.js'

const SWITCHES = ['split', 'threads', 'paused', 'colliders', 'contacts', 'centersOfMass', 'joints'] as const

/** The part of the sandbox's state that a link carries, as in `?scene=rain&backend=ammo&colliders`. */
export interface Address extends Record<(typeof SWITCHES)[number], boolean> {
  scene: string
  backend: BackendName
}

/** A name that does not exist is passed to `complain`, and gives way to the default. */
export function readAddress(search: string, complain: (message: string) => void): Address {
  const parameters = new URLSearchParams(search)
  function choose<Name extends string>(key: string, names: Name[]): Name {
    const asked = parameters.get(key)
    const found = names.find((name) => name === asked)
    if (asked !== null && !found) complain(`There is no ${key} "${asked}". Choose from ${names.join(', ')}.`)
    return found ?? names[0]
  }
  return {
    scene: choose('scene', Object.keys(SCENES)),
    backend: choose('backend', BACKEND_NAMES),
    split: parameters.has('split'),
    threads: parameters.has('threads'),
    paused: parameters.has('paused'),
    colliders: parameters.has('colliders'),
    contacts: parameters.has('contacts'),
    centersOfMass: parameters.has('centersOfMass'),
    joints: parameters.has('joints'),
  }
}

export function formatAddress(address: Address): string {
  const switches = SWITCHES.filter((name) => address[name])
  return `?${[`scene=${address.scene}`, `backend=${address.backend}`, ...switches].join('&')}`
}
