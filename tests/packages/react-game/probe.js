/** What the test reads. It holds each physics weakly, to tell when that is collected. */
export const probe = { engines: [], worlds: [], setups: [], landings: 0, frames: 0, renders: 0 }

/** The same backend, with its engines listed in the probe. */
export function listed(backend) {
  async function createEngine(settings) {
    const engine = await backend.createEngine(settings)
    const entry = { name: backend.name, isLive: true }
    const { dispose } = engine
    engine.dispose = function () {
      entry.isLive = false
      dispose.call(this)
    }
    probe.engines.push(entry)
    return engine
  }
  return { ...backend, createEngine }
}
