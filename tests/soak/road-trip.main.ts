// `npm run road-trip [KILOMETRES]`: drives the sandbox's open world on each backend, and prints its memory and its jolts.

import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { kernel } from '../../packages/core/src/kernel/space-kernel.js'
import { startRoadTrip } from './road-trip.js'

const kilometres = Number(process.argv[2] ?? 100)
const SAMPLES = 10

for (const backend of [joltBackend(), ammoBackend()]) {
  const trip = await startRoadTrip(backend)
  const memory = Array.from({ length: SAMPLES }, (_, sample) => {
    const km = (kilometres * (sample + 1)) / SAMPLES
    trip.driveTo(1000 * km)
    globalThis.gc()
    globalThis.gc()
    const { heapUsed, external } = process.memoryUsage()
    // The space kernel puts a large block after all that is in use.
    const kernelBytes = kernel.resize(0, 2 ** 22)
    kernel.free(kernelBytes)
    return { km, ...trip.count(), kernelBytes, javaScriptBytes: heapUsed, bufferBytes: external }
  })
  console.log(`${backend.name}: at most ${trip.mostAside().toFixed(2)} m from the middle of the road`)
  console.table(memory)
  const rows = Object.entries(trip.jolts).flatMap(([body, places]) =>
    Object.entries(places).map(([place, { count, rms, most }]) => {
      return { body, place, ticks: count, 'rms m/s': rms.toFixed(4), 'most m/s': most.toFixed(3) }
    }),
  )
  console.table(rows)
  trip.stage.dispose()
}
