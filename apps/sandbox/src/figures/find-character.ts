import { findLevels } from '../levels/read-level.js'

/** As much of a glTF as tells a character from a level. */
interface Outline {
  extensionsUsed?: string[]
  skins?: { joints: number[] }[]
  nodes?: { mesh?: number; skin?: number; children?: number[] }[]
}

/** Where a binary glTF has the length of its JSON, and the JSON. */
const JSON_LENGTH_AT = 12
const JSON_AT = 20

async function readOutline(file: Blob): Promise<Outline> {
  if ((await file.slice(0, 4).text()) !== 'glTF') return JSON.parse(await file.text())
  const length = new DataView(await file.slice(0, JSON_AT).arrayBuffer()).getUint32(JSON_LENGTH_AT, true)
  return JSON.parse(await file.slice(JSON_AT, JSON_AT + length).text())
}

/** A level may have figures in it too, but it has physics, or more meshes beside its skeletons than on them. */
function isCharacter({ extensionsUsed = [], skins = [], nodes = [] }: Outline): boolean {
  if (skins.length === 0 || extensionsUsed.some((name) => /^(KHR|OMI)_(physics|collider)/.test(name))) return false
  const onSkeleton = new Set(skins.flatMap(({ joints }) => joints))
  for (const node of onSkeleton) for (const child of nodes[node].children ?? []) onSkeleton.add(child)
  const worn = nodes.flatMap(({ mesh, skin }, node) =>
    mesh === undefined ? [] : skin !== undefined || onSkeleton.has(node),
  )
  return 2 * worn.filter(Boolean).length >= worn.length
}

/** The path of the character among `files`, unless they hold a level. A broken model is one if one `isExpected`. */
export async function findCharacter(
  files: ReadonlyMap<string, Blob>,
  isExpected: boolean,
): Promise<string | undefined> {
  const paths = [...files.keys()]
  const [path = ''] = findLevels(paths)
  const model = /\.(glb|gltf)$/i.test(path) && files.get(path)
  if (!model)
    return /\.(unity|prefab|scene\.json)$/i.test(path) ? undefined : paths.find((path) => /\.vrm$/i.test(path))
  const isFound = await readOutline(model)
    .then(isCharacter)
    .catch(() => isExpected)
  return isFound ? path : undefined
}
