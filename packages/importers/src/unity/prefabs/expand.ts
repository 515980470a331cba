import { ImportError } from '../../errors.js'
import { isTransform } from '../text/completeness.js'
import type { Document } from '../text/documents.js'
import { entryOf, isMapping, listOf, referenceOf, textOf } from '../text/values.js'
import { bindReference, Scope, UnityObject } from './objects.js'
import { applyOverride, setField } from './overrides.js'
import { guessRoot, type Instance, type Template } from './templates.js'

/** The overrides that matter to an import, where their object cannot be found in a model. */
const PHYSICAL_OVERRIDE =
  /^m_(Local(Position|Rotation|Scale)\.|(IsActive|Layer|IsTrigger|Convex|Enabled|Material|Mesh)$)/

export const UNPACK_ADVICE =
  'In Unity, right-click the instance and choose Prefab > Unpack Completely, which puts its objects and bones in this file'

/** What went wrong with an instance, to be told once its path in the hierarchy is known. */
export interface Trouble {
  transform: UnityObject | undefined
  file: string
  message: string
}

/** An object that the file names inside an instance, and that the prefab or model did not yield. */
export interface Lost {
  /** The top of the instance. */
  root: UnityObject | undefined
}

/** A file with every prefab instance replaced by the objects that it stands for. */
export class Expansion {
  /** In the order of the files. */
  readonly objects: UnityObject[] = []
  readonly troubles: Trouble[] = []
  readonly lost = new Map<UnityObject, Lost>()
  /** The transforms at the top of instances, with the path of the outermost prefab of each. */
  readonly sources = new Map<UnityObject, string | undefined>()
  readonly scope: Scope

  constructor(template: Template) {
    this.scope = this.copy(template)
  }

  private copy({ path, documents, instances, aliases }: Template): Scope {
    const scope = new Scope(path)
    for (const document of documents) {
      if (document.isStripped) continue
      const object = new UnityObject(document, scope)
      scope.objects.set(document.id, object)
      this.objects.push(object)
      if (isTransform(document.type) && !referenceOf(document.fields.m_Father)) scope.root ??= object
    }
    for (const [alias, id] of aliases ?? []) {
      const object = scope.objects.get(id)
      if (object) scope.objects.set(alias, object)
    }
    for (const instance of instances) this.addInstance(instance, scope)
    for (const document of documents) if (document.isStripped) this.resolveStripped(document, scope)
    return scope
  }

  private addInstance(instance: Instance, scope: Scope): void {
    const { document, source } = instance
    const inner = this.copy(source)
    scope.instances.set(document.id, inner)
    const changes = document.fields.m_Modification
    const parent = entryOf(changes, 'm_TransformParent')
    if (inner.root) {
      this.sources.set(inner.root, source.fault ? undefined : source.path)
      if (referenceOf(parent) && isMapping(parent)) setField(inner.root, 'm_Father', bindReference(parent, scope))
      else scope.root ??= inner.root
    }
    if (source.fault) this.tell(inner, `${source.fault}, so it is imported as an empty object`)
    if (source.isModel) nameRoot(inner, instance)
    const unfound = this.override(instance, inner, scope)
    for (const key of ['m_RemovedComponents', 'm_RemovedGameObjects']) {
      for (const removed of listOf(entryOf(changes, key))) {
        const id = referenceOf(removed)?.id
        const object = inner.find(id ?? '')
        if (object) object.isRemoved = true
        else if (id) unfound.add(id)
      }
    }
    // In a prefab, a change without an object is one that Unity keeps after the object was deleted, and ignores.
    if (!source.isModel || unfound.size === 0) return
    const what = `The changes to ${unfound.size} of its objects are left out`
    this.tell(inner, `${what}, since their ids are not found in ${source.path}. ${UNPACK_ADVICE}`)
  }

  /** Returns the ids that are not found, of the overrides that matter. */
  private override({ overrides }: Instance, inner: Scope, scope: Scope): Set<string> {
    const unfound = new Set<string>()
    for (const override of overrides) {
      const id = referenceOf(entryOf(override, 'target'))?.id
      const target = id === undefined ? undefined : inner.find(id)
      const path = textOf(entryOf(override, 'propertyPath'))
      if (!target && id && PHYSICAL_OVERRIDE.test(path)) unfound.add(id)
      if (target && !tryOverride(() => applyOverride(target, override, scope))) {
        this.tell(inner, `The override of ${target.type}.${path} cannot be applied, and is left out`)
      }
    }
    return unfound
  }

  private resolveStripped(document: Document, scope: Scope): void {
    const { m_PrefabInstance, m_PrefabInternal, m_CorrespondingSourceObject, m_PrefabParentObject } = document.fields
    const inner = scope.instances.get(referenceOf(m_PrefabInstance ?? m_PrefabInternal)?.id ?? '')
    const found = inner?.find(referenceOf(m_CorrespondingSourceObject ?? m_PrefabParentObject)?.id ?? '')
    const object = found ?? new UnityObject(document, scope)
    if (!found) this.lost.set(object, { root: inner?.root })
    scope.objects.set(document.id, object)
  }

  private tell(inner: Scope, message: string): void {
    this.troubles.push({ transform: inner.root, file: inner.file, message })
  }
}

/** An importer from a package may number a model's objects in its own way. The instance keeps its place even so. */
function nameRoot(model: Scope, { overrides }: Instance): void {
  const { object, transform } = guessRoot(overrides)
  const top = model.root?.follow(model.root.values.m_GameObject)
  if (!model.root || !top || model.find(transform)) return
  model.objects.set(transform, model.root)
  if (!model.find(object)) model.objects.set(object, top)
}

/** The fields of a script may not be valid YAML, and then cannot be overridden. */
function tryOverride(apply: () => boolean): boolean {
  try {
    return apply()
  } catch (error) {
    if (error instanceof ImportError && error.reason === 'malformed') return false
    throw error
  }
}
