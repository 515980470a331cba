import { Fields } from '../text/fields.js'
import { entryOf, isMapping, listOf, textOf } from '../text/values.js'
import { parseYaml } from '../text/yaml.js'
import { xxHash64 } from './xxhash.js'

/** In a table of ids, the name of the object at the top of a model. */
export const ROOT_NAME = '//RootNode'

/** The version of a model's settings in Unity 4.7, which takes no notice of a file's units. */
const LAST_UNITY_4 = 16
/** Before 2019, an id is its class's number times this, plus a count. */
const IDS_PER_CLASS = 100_000
const CLASSES: Record<string, string | undefined> = {
  1: 'GameObject',
  4: 'Transform',
  23: 'MeshRenderer',
  33: 'MeshFilter',
  43: 'Mesh',
  64: 'MeshCollider',
  95: 'Animator',
  137: 'SkinnedMeshRenderer',
}

/** The import settings of a model, from its `.meta` file. */
export interface ModelMeta {
  /** The ids that Unity has recorded, by "Type name". */
  table: Map<string, string>
  scale: number
  usesFileScale: boolean
  keepsRoot: boolean
  addsColliders: boolean
  bakesAxes: boolean
}

export function readMeta(text: string, file: string): ModelMeta {
  const importer = new Fields(parseYaml(text, file, 1), { file, line: 1, type: 'meta' }).group('ModelImporter')
  const table = new Map<string, string>()
  const old = importer.get('fileIDToRecycleName')
  for (const [id, name] of Object.entries(isMapping(old) ? old : {})) {
    table.set(`${CLASSES[Math.floor(Number(id) / IDS_PER_CLASS)]} ${textOf(name)}`, id)
  }
  for (const entry of listOf(importer.get('internalIDToNameTable'))) {
    const first = entryOf(entry, 'first')
    for (const [type, id] of Object.entries(isMapping(first) ? first : {})) {
      table.set(`${CLASSES[type]} ${textOf(entryOf(entry, 'second'))}`, textOf(id))
    }
  }
  for (const [key, id] of table) if (!/^-?\d{1,20}$/.test(id)) table.delete(key)
  const meshes = importer.group('meshes')
  return {
    table,
    scale: meshes.number('globalScale', 1),
    usesFileScale: meshes.flag('useFileScale', importer.number('serializedVersion', Infinity) > LAST_UNITY_4),
    keepsRoot: meshes.flag('preserveHierarchy'),
    addsColliders: meshes.flag('addColliders'),
    bakesAxes: meshes.flag('bakeAxisConversion'),
  }
}

/** Gives the objects of one model their ids. Objects with the same name or path are told apart by their order. */
export class ModelIds {
  private readonly counts = new Map<string, number>()

  constructor(private readonly table: ModelMeta['table']) {}

  /**
   * Each id that an object may have: the hash of its type and path (`fileIdsGeneration: 2`), that of its type and name
   * (1, and Unity 2019 without that key), and the id in the table, if there is one.
   */
  next(type: string, path: string, name: string): string[] {
    const repeats = this.count(`${type} ${name}`)
    const byPath = xxHash64(`Type:${type}->${path}${this.count(`${type}->${path}`)}`)
    const byName = xxHash64(`Type:${type}->${name}${repeats}`)
    const recorded = this.table.get(repeats === 0 ? `${type} ${name}` : `${type} ${name} ${repeats}`)
    return recorded === undefined ? [byPath, byName] : [byPath, byName, recorded]
  }

  /** Unity numbers the nodes that repeat a name, the one that becomes the root included. */
  uniqueName(name: string): string {
    const repeats = this.count(`node ${name}`)
    return repeats === 0 ? name : `${name} ${repeats}`
  }

  private count(key: string): number {
    const count = this.counts.get(key) ?? 0
    this.counts.set(key, count + 1)
    return count
  }
}
