import type { SceneData } from '@bitphys/core'
import { ImportError } from '../errors.js'
import type { Context } from './context.js'
import type { UnityNode } from './hierarchy/nodes.js'
import { layerOf } from './physics/layers.js'
import type { UnityObject } from './prefabs/objects.js'
import type { Project } from './project/project.js'
import { entryOf, type Mapping, referenceOf, textOf, type Value } from './text/values.js'

/** What every script has, and no designer set. */
const BOOKKEEPING =
  /^m_(ObjectHideFlags|CorrespondingSourceObject|Prefab(Instance|Asset|ParentObject|Internal)|GameObject|Enabled|EditorHideFlags|Script|Name|EditorClassIdentifier)$/
/** Leaves as text what a number would change: long ids, and the hexadecimal in which Unity packs arrays. */
const EXACT_NUMBER = /^-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d\d)?$/

type DataObject = Record<string, SceneData>

/** Tags, the fields of scripts, and the names of the components that have no part in physics. */
export class UserData {
  constructor(
    private readonly project: Project,
    private readonly context: Context,
  ) {}

  /** `others` are the components that nothing else has taken. */
  of(node: UnityNode, others: UnityObject[], prefab: string | undefined): DataObject | undefined {
    const tag = node.object.fields.text('m_TagString')
    const layer = layerOf(node)
    const scripts = others.filter(({ type }) => type === 'MonoBehaviour').map((script) => this.script(node, script))
    const components = others.map(({ type }) => type).filter((type) => type !== 'MonoBehaviour')
    const data = {
      ...(tag && tag !== 'Untagged' && { tag }),
      ...(layer !== 0 && { layer: this.context.settings.layers[layer] }),
      ...(!node.isActive && { active: false }),
      ...(prefab && { prefab }),
      ...(scripts.length > 0 && { scripts }),
      ...(components.length > 0 && { components }),
    }
    return Object.keys(data).length > 0 ? data : undefined
  }

  private script(node: UnityNode, script: UnityObject): DataObject {
    let values: Mapping
    try {
      values = script.values
    } catch (error) {
      if (!(error instanceof ImportError) || error.reason !== 'malformed') throw error
      this.context.warnings.add(node.path, `The fields of one of its scripts are left out (${error.message})`)
      return { name: null, guid: null, fields: {} }
    }
    const guid = referenceOf(values.m_Script)?.guid ?? null
    const file = guid && this.project.pathOf(guid)
    // Unity 6.2 also writes "Assembly::Namespace.Class".
    const name = file?.replace(/^.*\/|\.cs$/g, '') || textOf(values.m_EditorClassIdentifier).replace(/^.*[:.]/, '')
    const keys = Object.keys(values).filter((key) => !BOOKKEEPING.test(key))
    const fields = this.mapping(values, keys, script)
    return { name: name || null, guid, ...(values.m_Enabled === '0' && { enabled: false }), fields }
  }

  /** Sorted, so that the order of keys in the file makes no difference. */
  private mapping(values: Mapping, keys: string[], script: UnityObject): DataObject {
    return Object.fromEntries(keys.sort().map((key) => [key, this.convert(values[key], script)]))
  }

  private convert(value: Value | undefined, script: UnityObject): SceneData {
    if (value === undefined) return null
    if (typeof value === 'string') return EXACT_NUMBER.test(value) ? Number(value) || 0 : value
    if (Array.isArray(value)) return Array.from(value, (item) => this.convert(item, script))
    if (entryOf(value, 'fileID') === undefined) return this.mapping(value, Object.keys(value), script)
    const reference = referenceOf(value)
    if (!reference) return null
    const { id, guid } = reference
    const node = this.context.nodeOf.get(script.follow(value))?.index ?? -1
    if (node >= 0) return { node }
    const asset = guid && this.project.pathOf(guid)
    return { ...(asset && { asset }), ...(guid && { guid }), id }
  }
}
