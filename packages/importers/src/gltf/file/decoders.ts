import type { Document, JSONDocument } from '@gltf-transform/core'
import { EXTMeshoptCompression, KHRDracoMeshCompression } from '../../../engine/gltf-transform.js'
import { SingleFileIO } from './container.js'

export const DRACO = 'KHR_draco_mesh_compression'
export const MESHOPT = 'EXT_meshopt_compression'

/** Has glTF Transform read a document. A decoder is loaded only if the document uses it. */
export async function decode(document: JSONDocument): Promise<Document> {
  const io = new SingleFileIO().registerExtensions([EXTMeshoptCompression, KHRDracoMeshCompression])
  if (document.json.extensionsUsed?.includes(DRACO)) {
    const { createDecoder } = await import('../../../engine/draco.js')
    io.registerDependencies({ 'draco3d.decoder': await createDecoder() })
  }
  if (document.json.extensionsUsed?.includes(MESHOPT)) {
    const { MeshoptDecoder } = await import('meshoptimizer/decoder')
    await MeshoptDecoder.ready
    io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder })
  }
  return io.readJSON(document)
}
