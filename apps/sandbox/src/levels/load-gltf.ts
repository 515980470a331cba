import { LoadingManager } from 'three'
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js'
import { type GLTF, GLTFLoader, type GLTFLoaderPlugin, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js'

export type Dropped = ReadonlyMap<string, Blob>

/** What a buffer or a texture gets if it was not dropped. */
const NOTHING = 'data:,'

/** Parses a file with the dropped files beside it. Whatever addresses it holds, nothing is fetched from the network. */
export async function parseDropped<T>(
  dropped: Dropped,
  path: string,
  load: (bytes: ArrayBuffer, manager: LoadingManager) => T | Promise<T>,
): Promise<T> {
  const base = `dropped:/${path.split('/').map(encodeURIComponent).join('/')}`
  const made: string[] = []
  const manager = new LoadingManager().setURLModifier((address) => {
    if (/^(data|blob):/.test(address)) return address
    const { protocol, pathname } = new URL(address, base)
    const file = protocol === 'dropped:' && dropped.get(decodeURIComponent(pathname.slice(1)))
    return file ? made[made.push(URL.createObjectURL(file)) - 1] : NOTHING
  })
  try {
    return await load((await dropped.get(path)?.arrayBuffer()) ?? new ArrayBuffer(0), manager)
  } finally {
    for (const address of made) URL.revokeObjectURL(address)
  }
}

function loadMeshoptDecoder(parser: GLTFParser): GLTFLoaderPlugin {
  return {
    name: 'meshopt decoder',
    async beforeRoot() {
      if (!String(parser.json.extensionsUsed).includes('_meshopt_')) return
      parser.options.meshoptDecoder = (await import('three/addons/libs/meshopt_decoder.module.js')).MeshoptDecoder
    },
  }
}

/** three.js refuses a whole file that requires KTX2 textures if it has no transcoder. It is drawn without them. */
function dropKtx2Textures({ json }: GLTFParser): GLTFLoaderPlugin {
  const name = 'KHR_texture_basisu'
  // @ts-expect-error The loader takes null for a texture that failed to load, which its types leave out.
  return { name, loadTexture: (index) => (json.textures[index].extensions?.[name] ? Promise.resolve(null) : null) }
}

/** The decoders come from the sandbox's own site, and only for a file that needs them. */
export async function loadGltf(dropped: Dropped, path: string): Promise<GLTF> {
  const draco = new DRACOLoader()
  try {
    return await parseDropped(dropped, path, (bytes, manager) => {
      const loader = new GLTFLoader(manager).setDRACOLoader(draco)
      loader.register(loadMeshoptDecoder).register(dropKtx2Textures)
      return loader.parseAsync(bytes, '')
    })
  } finally {
    draco.dispose()
  }
}
