import { ImportError } from '../../errors.js'
import type { Warnings } from '../../result.js'
import { cutOff, type Document, type UnityFile } from './documents.js'
import { entryOf, isMapping, listOf, referenceOf, type Value } from './values.js'

/** A field that every version of Unity writes at or near the end of an object. */
const CLOSING_FIELDS: [type: RegExp, fields: string[]][] = [
  [/^GameObject$/, ['m_IsActive']],
  [/Transform$/, ['m_Father']],
  [/^Rigidbody$/, ['m_Constraints']],
  [/^(BoxCollider|SphereCollider|CapsuleCollider|CharacterController)$/, ['m_Center']],
  [/^Mesh(Collider|Filter)$/, ['m_Mesh']],
  [/Joint$/, ['m_BreakTorque']],
  [/^Prefab(Instance)?$/, ['m_SourcePrefab', 'm_ParentPrefab']],
  [/^SceneRoots$/, ['m_Roots']],
  [/^Mesh$/, ['m_LocalAABB']],
  [/^(MonoBehaviour|\w+Renderer)$/, ['m_GameObject']],
]

/** The entries of a GameObject's `m_Component`, whose key is `component`, or in Unity 5 the class's number or `second`. */
export function componentReferences(list: Value | undefined): (Value | undefined)[] {
  return listOf(list).map((entry) => (isMapping(entry) ? Object.values(entry).at(-1) : undefined))
}

export function isTransform(type: string): boolean {
  return type === 'Transform' || type === 'RectTransform'
}

/** The references that hold the hierarchy together. */
function structureOf(document: Document): (Value | undefined)[] {
  const { type } = document
  if (document.isStripped) return [document.fields.m_PrefabInstance ?? document.fields.m_PrefabInternal]
  if (type === 'GameObject') return componentReferences(document.fields.m_Component)
  if (type === 'SceneRoots') return listOf(document.fields.m_Roots)
  if (type === 'Prefab') return [document.fields.m_RootGameObject]
  if (type === 'PrefabInstance') return [entryOf(document.fields.m_Modification, 'm_TransformParent')]
  if (!isTransform(type)) return []
  return [document.fields.m_GameObject, document.fields.m_Father, ...listOf(document.fields.m_Children)]
}

function checkLastObject({ path, documents, endsInLineBreak }: UnityFile): void {
  const last = documents[documents.length - 1]
  const closing = CLOSING_FIELDS.find(([type]) => type.test(last.type))?.[1]
  const evidence = `its last object, a ${last.type}, is not complete`
  try {
    if (closing && !last.isStripped && !closing.some((key) => key in last.fields))
      throw cutOff(path, last.line, evidence)
  } catch (error) {
    if (!(error instanceof ImportError) || error.reason !== 'malformed') throw error
    if (!endsInLineBreak) throw cutOff(path, error.line ?? last.line, evidence)
  }
}

/** Throws if a scene or prefab shows that its end is missing. */
export function checkComplete(file: UnityFile, warnings: Warnings): void {
  checkLastObject(file)
  const { path, documents, byId } = file
  // A scene is sorted by id, so a gap before its last object is an old injury, with which Unity opens it too.
  const isSorted = documents.every(({ id }, index) => index === 0 || Number(documents[index - 1].id) <= Number(id))
  const lastId = Number(documents[documents.length - 1].id)
  for (const document of documents) {
    for (const value of structureOf(document)) {
      const reference = referenceOf(value)
      if (!reference || reference.guid || byId.has(reference.id)) continue
      const evidence = `this ${document.type} refers to the object &${reference.id}, which is not in the file`
      if (!isSorted || Number(reference.id) > lastId) throw cutOff(path, document.line, evidence)
      warnings.add(path, `Line ${document.line}: ${evidence}. Open and save the file in Unity to repair it`)
    }
  }
  if (!file.endsInLineBreak)
    warnings.add(path, 'Unity ends a file with a line break, and this has none: it may be cut off')
}
