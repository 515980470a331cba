import { x, y, z } from './heap'

/** The result of `rotate`. Wasm globals belong to one thread. */
export let turnedX: f32 = 0
export let turnedY: f32 = 0
export let turnedZ: f32 = 0

/** `way` is 1 to apply the rotation, and −1 to undo it. */
export function rotate(rotation: usize, way: f32, vectorX: f32, vectorY: f32, vectorZ: f32): void {
  const w = load<f32>(rotation, 12) * way
  const crossX = (y(rotation) * vectorZ - z(rotation) * vectorY) * 2
  const crossY = (z(rotation) * vectorX - x(rotation) * vectorZ) * 2
  const crossZ = (x(rotation) * vectorY - y(rotation) * vectorX) * 2
  turnedX = vectorX + w * crossX + y(rotation) * crossZ - z(rotation) * crossY
  turnedY = vectorY + w * crossY + z(rotation) * crossX - x(rotation) * crossZ
  turnedZ = vectorZ + w * crossZ + x(rotation) * crossY - y(rotation) * crossX
}
