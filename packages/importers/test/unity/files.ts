import { droppedFiles, type FileContent, importUnity, type UnityOptions } from '../../src/index.js'

type Fields = Record<string, unknown>
/** A component's type and fields. */
export type Part = [type: string, fields?: Fields]

const CLASSES: Record<string, number> = { GameObject: 1, Transform: 4, MonoBehaviour: 114, PrefabInstance: 1001 }
/** What Unity writes last in each object, by which the importer knows that a file is whole. */
const CLOSING: [RegExp, Fields][] = [
  [/^(Box|Sphere|Capsule)Collider|CharacterController/, { m_Center: xyz(0, 0, 0) }],
  [/^Rigidbody$/, { m_Constraints: 0 }],
  [/Joint$/, { m_BreakForce: Infinity, m_BreakTorque: Infinity }],
]

export function xyz(...parts: number[]) {
  return Object.fromEntries(parts.map((part, index) => ['xyzw'[index], part]))
}

export const guidOf = (number: number) => String(number).padStart(32, '0')
export const ref = (fileID: number | string, guid?: number) => ({
  fileID,
  ...(guid && { guid: guidOf(guid), type: 3 }),
})
export const builtIn = (fileID: number) => ({ fileID, guid: '0000000000000000e000000000000000', type: 0 })
export const meta = (guid: number, rest = '') => `fileFormatVersion: 2\nguid: ${guidOf(guid)}\n${rest}`

function writeValue(value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return ` ${value}\n`
  if (Array.isArray(value)) {
    const items = value.map((item) => `${indent}- ${writeValue(item, indent).trimStart()}`)
    return items.length > 0 ? `\n${items.join('')}` : ' []\n'
  }
  const entries = Object.entries(value)
  if ('x' in value || 'fileID' in value) return ` {${entries.map((entry) => entry.join(': ')).join(', ')}}\n`
  return `\n${entries.map(([key, item]) => `${indent}  ${key}:${writeValue(item, `${indent}  `)}`).join('')}`
}

export function document(type: string, id: number | string, fields: Fields, suffix = '') {
  return `--- !u!${CLASSES[type] ?? 2} &${id}${suffix}\n${type}:${writeValue(fields, '')}`
}

export interface ObjectSettings {
  /** The id of an object. */
  parent?: number
  position?: number[]
  rotation?: number[]
  scale?: number[]
  fields?: Fields
}

/** A GameObject. Its transform has the next id, and its components those after that. */
export function object(id: number, name: string, settings: ObjectSettings = {}, ...parts: Part[]) {
  const { parent, position = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1], fields } = settings
  const m_Component = [0, ...parts].map((_, index) => ({ component: ref(id + 1 + index) }))
  return [
    document('GameObject', id, { m_Component, m_Layer: 0, m_Name: name, m_IsActive: 1, ...fields }),
    document('Transform', id + 1, {
      m_GameObject: ref(id),
      m_LocalRotation: xyz(...rotation),
      m_LocalPosition: xyz(...position),
      m_LocalScale: xyz(...scale),
      m_Father: ref(parent === undefined ? 0 : parent + 1),
    }),
    ...parts.map((part, index) => component(id + 2 + index, id, part)),
  ].join('')
}

export function component(id: number, owner: number, [type, fields]: Part) {
  const closing = CLOSING.find(([types]) => types.test(type))?.[1]
  return document(type, id, { m_GameObject: ref(owner), ...closing, ...fields })
}

export type Override = [target: number | string, path: string, value: unknown]

export function instance(id: number, guid: number, overrides: Override[] = [], changes: Fields = {}) {
  const m_Modifications = overrides.map(([target, propertyPath, value]) => ({
    target: ref(target, guid),
    propertyPath,
    value: typeof value === 'object' ? '' : value,
    objectReference: typeof value === 'object' ? value : ref(0),
  }))
  const m_Modification = { m_TransformParent: ref(0), m_Modifications, ...changes }
  return document('PrefabInstance', id, { m_Modification, m_SourcePrefab: ref(100100000, guid) })
}

export function stripped(type: string, id: number, instanceId: number, source: number | string, guid: number) {
  const fields = { m_CorrespondingSourceObject: ref(source, guid), m_PrefabInstance: ref(instanceId) }
  return document(type, id, fields, ' stripped')
}

export const unityFile = (...documents: string[]) => `%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n${documents.join('')}`

export const prefab = (name: string, guid: number, ...documents: string[]) => ({
  [`Assets/${name}.prefab`]: unityFile(...documents),
  [`Assets/${name}.prefab.meta`]: meta(guid),
})

export const manager = (name: string, fields: Fields) => ({
  [`ProjectSettings/${name}.asset`]: unityFile(document(name, 1, fields)),
})

/** Imports a scene that is made of `content`, or is `content` if that is not a list. */
export async function importLevel(
  content: string[] | FileContent,
  files: Record<string, FileContent> = {},
  options?: UnityOptions,
) {
  const project = droppedFiles({
    'Assets/Level.unity': Array.isArray(content) ? unityFile(content.join('')) : content,
    ...manager('DynamicsManager', { m_Gravity: xyz(0, -9.81, 0) }),
    ...files,
  })
  const { scene, warnings } = await importUnity(project, 'Assets/Level.unity', options)
  const node = (name: string) => {
    const found = scene.nodes.find((candidate) => candidate.name === name)
    if (!found) throw new Error(`No node is called ${name}`)
    return { ...found, ...found.components, shape: scene.shapes?.[found.components?.Collider?.shape ?? -1] }
  }
  return { scene, node, warnings: warnings.map(({ path, message }) => `${path}: ${message}`) }
}
