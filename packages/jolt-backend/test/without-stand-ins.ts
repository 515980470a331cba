// Jolt without some of its stand-ins. The build step's own functions derive the wasm, and `wasmUrl` loads it.

import { chooseStandIns } from '../scripts/choose-stand-ins.mjs'
import { readWasms } from '../scripts/installed.mjs'
import { patchWasm } from '../scripts/patch-wasm.mjs'
import { STAND_INS } from '../scripts/stand-ins.mjs'
import type { JoltBackendOptions, JoltBuild } from '../src/index.js'

export const STAND_IN_NAMES: string[] = STAND_INS.map(({ name }) => name)

const wasms = readWasms()

/** Options for `joltBackend`, with the wasm that the build step derives from this list of stand-ins. */
export function derive(standIns: typeof STAND_INS, build: JoltBuild, warn = (_: string) => {}): JoltBackendOptions {
  const wasm = patchWasm(build, wasms[build], chooseStandIns(standIns, wasms, warn))
  return { build, wasmUrl: URL.createObjectURL(new Blob([wasm])) }
}

export function without(names: string[], build: JoltBuild = 'simd'): JoltBackendOptions {
  return derive(
    STAND_INS.filter(({ name }) => !names.includes(name)),
    build,
  )
}

const inUse: string[] = chooseStandIns(STAND_INS, wasms, () => {}).map(({ name }) => name)

/** Whether the installed Jolt runs without a stand-in, so that there is nothing to compare with its own code. */
export const isDropped = (name: string) => !inUse.includes(name)
