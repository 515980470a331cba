import type { Dialect } from './extensions.js'
import type { GltfFile } from './file/container.js'

/** The editors whose add-ons are known to write something else than the editor simulates. */
export type Exporter = 'Blender' | 'Godot'

export function exporterOf({ root }: GltfFile, dialect: Dialect): Exporter | undefined {
  const generator = root.object('asset')?.values.generator
  if (typeof generator !== 'string') return undefined
  if (dialect.name === 'KHR') return generator.startsWith('Khronos glTF Blender I/O') ? 'Blender' : undefined
  return generator.startsWith('Godot Engine') ? 'Godot' : undefined
}
