// Shapes, geometries and ragdoll definitions. A state holds each once, and names it by a hash of its content, so that two
// processes agree on the names without a word.

import { check, type Shape } from '../api/index.js'
import { isRecord } from '../base/checks.js'
import type { RagdollDefinition } from '../features/ragdolls/definition.js'
import { readDefinition, writeDefinition } from '../scene/codecs/ragdoll.js'
import { SCENE_LIMITS, type SceneGeometry } from '../scene/format.js'
import { checkRecord, refuseExcess, type Stored, toStored } from '../scene/json.js'
import { checkGeometry } from '../scene/meshes.js'
import { cacheKeyOf, describeShape } from '../scene/write-tables.js'

export interface Resource {
  readonly hash: number
  /** Its key in a state's `resources`. */
  readonly key: string
  readonly stored: unknown
  /** The shapes that it names. */
  readonly parts: readonly Resource[]
}

const keyOf = (hash: number): string => hash.toString(36)

/** 50 bits. Of 10,000 different shapes, two have the same hash in one game out of 20 million. */
function hashOf(text: string): number {
  let low = 0x811c9dc5
  let high = text.length
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 0x01000193)
    high = Math.imul(high + text.charCodeAt(at), 0x9e3779b1)
    high ^= high >>> 15
  }
  return (high >>> 14) * 2 ** 32 + (low >>> 0)
}

/** Gives the hashes by which components name things. */
export class ResourceWriter {
  /** What has been named since this was last replaced. */
  used: Resource[] = []
  private readonly known = new WeakMap<object, Resource>()

  readonly shape = (given: Shape): number => {
    const shape = check.shape(given, 'shape')
    return this.add(cacheKeyOf(shape), () => toStored(describeShape(shape, this.shape)))
  }

  readonly ragdoll = (definition: RagdollDefinition): number =>
    this.add(undefined, () => writeDefinition(definition, this.shape))

  geometry(geometry: SceneGeometry): number {
    return this.add(undefined, () => toStored(geometry))
  }

  /** `describe` is skipped for a known `identity`, so that a large mesh is gone through once. */
  private add(identity: object | undefined, describe: () => unknown): number {
    const { used } = this
    let resource = identity && this.known.get(identity)
    if (!resource) {
      this.used = []
      const stored = describe()
      const hash = hashOf(JSON.stringify(stored))
      resource = { hash, key: keyOf(hash), stored, parts: this.used }
      this.used = used
      if (identity) this.known.set(identity, resource)
    }
    used.push(resource)
    return resource.hash
  }
}

/** The `resources` of a state: these, and those that they name. */
export function collectResources(resources: Iterable<Resource>, out: Stored = {}): Stored {
  for (const { key, stored, parts } of resources) {
    if (key in out) continue
    out[key] = stored
    collectResources(parts, out)
  }
  return out
}

/** Checks the resources of a state, each when it is first asked for. */
export class ResourceReader {
  private depth = 0

  constructor(private readonly resources: Stored) {}

  readonly shape: check.Check<Shape> = this.once('shape', (stored, field) => {
    if (!isRecord(stored) || stored.type !== 'compound') return check.shape(stored, field)
    // A compound may name itself.
    if (++this.depth > SCENE_LIMITS.depth) refuseExcess('A compound', this.depth, SCENE_LIMITS.depth, 'levels or more')
    const children = check.listOf(checkRecord)(stored.children, `${field}.children`)
    const shapes = children.map((child) => ({ ...child, shape: this.shape(child.shape, field) }))
    this.depth--
    return check.shape({ ...stored, children: shapes }, field)
  })

  readonly ragdoll: check.Check<RagdollDefinition> = this.once('ragdoll definition', (stored, field) =>
    readDefinition(checkRecord(stored, field), field, this.shape),
  )

  readonly geometry: check.Check<SceneGeometry> = this.once('geometry', checkGeometry)

  private once<T>(kind: string, read: check.Check<T>): check.Check<T> {
    const checked = new Map<number, T>()
    return (hash, field) => {
      if (typeof hash !== 'number' || !Object.hasOwn(this.resources, keyOf(hash))) {
        return check.refuse(field, `the hash of a ${kind} that the state has`, hash)
      }
      const value = checked.get(hash) ?? read(this.resources[keyOf(hash)], field)
      checked.set(hash, value)
      return value
    }
  }
}
