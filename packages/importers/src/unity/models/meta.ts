import { Fields } from '../text/fields.js'
import { entryOf, isMapping, listOf, textOf } from '../text/values.js'
import { parseYaml } from '../text/yaml.js'
import { xxHash64 } from './xxhash.js'

/** In a table of ids, the name of the object at the top of a model. */
export const ROOT_NAME = '//RootNode'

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
    usesFileScale: meshes.flag('useFileScale', true),
    keepsRoot: meshes.flag('preserveHierarchy'),
    addsColliders: meshes.flag('addColliders'),
    bakesAxes: meshes.flag('bakeAxisConversion'),
  }
}

/** Gives the objects of one model their ids. Objects with the same name or path are told apart by their order. */
export class ModelIds {
  private readonly counts = new Map<string, number>()

  constructor(private readonly table: ModelMeta['table']) {}

  /** The hash that Unity 2019 and later make of an object's type and path, then the id in the table, if there is one. */
  next(type: string, path: string, name: string): string[] {
    const key = `Type:${type}->${path}`
    const hashed = xxHash64(key + this.count(key))
    const repeats = this.count(`${type} ${name}`)
    const recorded = this.table.get(repeats === 0 ? `${type} ${name}` : `${type} ${name} ${repeats}`)
    return recorded === undefined ? [hashed] : [hashed, recorded]
  }

  private count(key: string): number {
    const count = this.counts.get(key) ?? 0
    this.counts.set(key, count + 1)
    return count
  }
}
