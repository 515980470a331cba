import { DataTexture, LinearFilter, LinearMipmapLinearFilter, MeshStandardMaterial, RepeatWrapping } from 'three'

export const COLORS = {
  orange: 0xff8a3d,
  yellow: 0xffc94a,
  green: 0x58d68d,
  teal: 0x2ec4c6,
  blue: 0x4f8cff,
  violet: 0xa678ff,
  red: 0xff5470,
  white: 0xf2f4f8,
  stone: 0x8593ab,
  ground: 0x56627a,
}

const RAINBOW = [COLORS.orange, COLORS.yellow, COLORS.green, COLORS.teal, COLORS.blue, COLORS.violet, COLORS.red]

export function rainbow(index: number): number {
  return RAINBOW[index % RAINBOW.length]
}

const FINISHES = {
  solid: () => ({ roughness: 0.55 }),
  faceted: () => ({ roughness: 0.7, flatShading: true }),
  glass: () => ({ transparent: true, opacity: 0.3, depthWrite: false }),
  /** A line at each whole texture coordinate. */
  grid: () => ({ roughness: 1, map: gridTexture() }),
}

export type Finish = keyof typeof FINISHES

// Materials outlive their scenes, so that a change of scene compiles no shader again.
const materials = new Map<string, MeshStandardMaterial>()

/** The shared material of a colour. Swap a mesh's material to change its colour. */
export function paint(color: number, finish: Finish = 'solid'): MeshStandardMaterial {
  const key = `${finish} ${color}`
  const material = materials.get(key) ?? new MeshStandardMaterial({ color, ...FINISHES[finish]() })
  materials.set(key, material)
  return material
}

function gridTexture(): DataTexture {
  const size = 64
  const [lineShade, fieldShade] = [255, 200]
  const pixels = new Uint8Array(size * size * 4).map((_, byte) => {
    const pixel = Math.floor(byte / 4)
    return pixel < size || pixel % size === 0 ? lineShade : fieldShade
  })
  const texture = new DataTexture(pixels, size, size)
  texture.wrapS = RepeatWrapping
  texture.wrapT = RepeatWrapping
  texture.magFilter = LinearFilter
  texture.minFilter = LinearMipmapLinearFilter
  texture.generateMipmaps = true
  texture.anisotropy = 4
  texture.needsUpdate = true
  return texture
}
