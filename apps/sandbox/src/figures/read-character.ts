import { LoadingManager } from 'three'
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js'
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'
import { type Dropped, loadGltf } from '../levels/load-gltf.js'

const MAGIC = 'glTF'
const HEADER_BYTES = 12
const LENGTH_AT = 8
const MAX_MEGABYTES = 256

/** A dropped file must hold all that it needs. It does not get to make the page fetch anything. */
function keepInside(url: string): string {
  if (/^(data|blob):/.test(url)) return url
  throw new Error(`it refers to another file, ${url.slice(0, 80)}. Export it with everything embedded`)
}

/** The bytes of a binary glTF, or an error that says what is wrong with them. */
async function readGlb(file: Blob): Promise<ArrayBuffer> {
  if (file.size > MAX_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MAX_MEGABYTES} MB`)
  const data = await file.arrayBuffer()
  if (data.byteLength < HEADER_BYTES || new TextDecoder().decode(data.slice(0, MAGIC.length)) !== MAGIC) {
    throw new Error('it is not a .glb file. Export the character as binary glTF')
  }
  const length = new DataView(data).getUint32(LENGTH_AT, true)
  if (length > data.byteLength) throw new Error(`it is cut off after ${data.byteLength} of its ${length} bytes`)
  return data
}

async function parseGlb(data: ArrayBuffer): Promise<GLTF> {
  const loader = new GLTFLoader(new LoadingManager().setURLModifier(keepInside)).setMeshoptDecoder(MeshoptDecoder)
  try {
    return await loader.parseAsync(data, '')
  } catch (cause) {
    throw new Error(`its glTF cannot be read: ${cause instanceof Error ? cause.message : cause}`, { cause })
  }
}

/** Returns the function that makes a fresh copy of a dropped character, since each run needs a skeleton of its own. */
export async function readCharacter(dropped: Dropped, path: string): Promise<() => Promise<GLTF>> {
  if (/\.gltf$/i.test(path)) return () => loadGltf(dropped, path)
  const data = await readGlb(dropped.get(path) ?? new Blob())
  return () => parseGlb(data)
}
