import { LoadingManager } from 'three'
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'

/** What a buffer or a texture gets if it was not dropped. */
const NOTHING = 'data:,'

/** Loads a glTF from dropped files alone: whatever addresses it holds, nothing is fetched from the network. */
export async function loadGltf(dropped: ReadonlyMap<string, Blob>, path: string): Promise<GLTF> {
  const base = `dropped:/${path.split('/').map(encodeURIComponent).join('/')}`
  const made: string[] = []
  const manager = new LoadingManager().setURLModifier((address) => {
    if (/^(data|blob):/.test(address)) return address
    const { protocol, pathname } = new URL(address, base)
    const file = protocol === 'dropped:' && dropped.get(decodeURIComponent(pathname.slice(1)))
    return file ? made[made.push(URL.createObjectURL(file)) - 1] : NOTHING
  })
  try {
    return await new GLTFLoader(manager).parseAsync((await dropped.get(path)?.arrayBuffer()) ?? '', '')
  } finally {
    for (const address of made) URL.revokeObjectURL(address)
  }
}
