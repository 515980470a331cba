import { ALL_BUTTONS } from './game.js'

/** What a client sends, as JSON. */
export interface InputMessage {
  /** The serial of the newest state that it has, or 0. */
  serial: number
  /** Its latest inputs, of which the first is for `tick`. Each is sent many times, so that a loss does no harm. */
  tick: number
  inputs: number[]
}

export const MAX_INPUTS = 20

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0

/** `undefined` for anything but an input message, since a client may send what it likes. */
export function readInputMessage(text: string): InputMessage | undefined {
  try {
    const { serial, tick, inputs } = JSON.parse(text)
    const isList = Array.isArray(inputs) && inputs.length <= MAX_INPUTS
    const areInputs = isList && inputs.every((input) => isCount(input) && input <= ALL_BUTTONS)
    return isCount(serial) && isCount(tick) && areInputs ? { serial, tick, inputs } : undefined
  } catch {
    return undefined
  }
}

/** What the server sends: two bytes, and then the state. */
export interface StateMessage {
  /** Which player the client is. */
  slot: number
  /** The ticks that the last state took to reach the client, and its answer to come back. */
  roundTrip: number
  state: Uint8Array
}

export function writeStateMessage({ slot, roundTrip, state }: StateMessage): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(2 + state.length)
  bytes.set([slot, Math.min(roundTrip, 255)])
  bytes.set(state, 2)
  return bytes
}

export function readStateMessage(bytes: Uint8Array): StateMessage {
  return { slot: bytes[0], roundTrip: bytes[1], state: bytes.subarray(2) }
}
