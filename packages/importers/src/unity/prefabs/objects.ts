import type { Document } from '../text/documents.js'
import { Fields } from '../text/fields.js'
import { isMapping, type Mapping, referenceOf, type Value } from '../text/values.js'

const LOW_63_BITS = (1n << 63n) - 1n

/** A reference that an override put into an object means what it means in the file that holds the override. */
const overrideScopes = new WeakMap<Mapping, Scope>()

export function bindReference(reference: Mapping, scope: Scope): Mapping {
  const bound = { ...reference }
  overrideScopes.set(bound, scope)
  return bound
}

/** One copy of a file's objects, by their ids in that file. */
export class Scope {
  readonly objects = new Map<string, UnityObject>()
  /** The prefab instances in it, by their ids. */
  readonly instances = new Map<string, Scope>()
  /** The transform at the top of a prefab. */
  root: UnityObject | undefined
  private nested: Map<string, UnityObject> | undefined

  constructor(readonly file: string) {}

  find(id: string): UnityObject | undefined {
    return this.objects.get(id) ?? this.nestedObjects().get(id)
  }

  /** An object inside an instance has its id in the prefab XOR the instance's id. */
  private nestedObjects(): Map<string, UnityObject> {
    if (this.nested) return this.nested
    this.nested = new Map()
    for (const [instanceId, scope] of this.instances) {
      const bits = BigInt(instanceId)
      for (const objects of [scope.objects, scope.nestedObjects()]) {
        for (const [id, object] of objects) this.nested.set(String((BigInt(id) ^ bits) & LOW_63_BITS), object)
      }
    }
    return this.nested
  }
}

/** An object as Unity has it once the file is open, with the overrides of the instances that it is in. */
export class UnityObject {
  /** Its own fields, once an override has made them differ from those that all copies share. */
  overridden: Mapping | undefined
  isRemoved = false

  constructor(
    readonly document: Document,
    readonly scope: Scope,
  ) {}

  get type(): string {
    return this.document.type
  }

  get values(): Mapping {
    return this.overridden ?? this.document.fields
  }

  get fields(): Fields {
    return new Fields(this.values, this.document)
  }

  /** The object that a reference in one of its fields leads to, unless that is in another file. */
  follow(value: Value | undefined): UnityObject | undefined {
    const reference = referenceOf(value)
    if (!reference || reference.guid || !isMapping(value)) return undefined
    return (overrideScopes.get(value) ?? this.scope).find(reference.id)
  }
}
