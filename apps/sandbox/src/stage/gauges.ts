import { DataTexture, Group, Sprite, SpriteMaterial } from 'three'
import { COLORS } from './paint.js'

/** Each digit as five rows of three pixels, from the top, in octal. */
const DIGITS = [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717]
/** Metres. */
const PIXEL = 0.09
const BAR = { width: 1.2, height: 0.13 }

const digitMaterials: SpriteMaterial[] = []
const barMaterials = [COLORS.red, COLORS.green].map((color) => new SpriteMaterial({ color, depthTest: false }))

function materialOf(digit: number): SpriteMaterial {
  if (digitMaterials[digit]) return digitMaterials[digit]
  const pixels = new Uint8Array(15 * 4).map((_, byte) => {
    const [row, column] = [Math.floor(byte / 12), Math.floor(byte / 4) % 3]
    return (DIGITS[digit] >> (3 * row + 2 - column)) & 1 ? 255 : 0
  })
  const map = new DataTexture(pixels, 3, 5)
  map.needsUpdate = true
  digitMaterials[digit] = new SpriteMaterial({ map, color: COLORS.yellow, depthTest: false })
  return digitMaterials[digit]
}

/** A whole number that faces the camera. */
export function createNumber(value: number): Group {
  const sprites = Array.from(String(Math.round(value)), (digit, place) => {
    const sprite = new Sprite(materialOf(Number(digit)))
    sprite.scale.set(3 * PIXEL, 5 * PIXEL, 1)
    sprite.center.x = 1 - (place * 4) / 3
    sprite.renderOrder = 3
    return sprite
  })
  return new Group().add(...sprites)
}

/** A bar that faces the camera. `fill` sets the share of it that is green. */
export function createBar(): { bar: Group; fill(share: number): void } {
  const [lost, left] = barMaterials.map((material, index) => {
    const sprite = new Sprite(material)
    sprite.scale.set(BAR.width, BAR.height, 1)
    sprite.renderOrder = 1 + index
    return sprite
  })
  return {
    bar: new Group().add(lost, left),
    fill(share) {
      left.visible = share > 0
      left.scale.x = BAR.width * share
      left.center.x = 0.5 / share
    },
  }
}
