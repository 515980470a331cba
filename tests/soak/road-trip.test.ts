import { getOrigin } from '@bitphys/core'
import { expect, onTestFinished, test } from 'vitest'
import { onEachBackend } from '../parity/context.js'
import { startRoadTrip } from './road-trip.js'

onEachBackend('the open world', (backend) => {
  test('drives itself, keeps nothing that it has passed, and has no bump at the borders', async () => {
    const trip = await startRoadTrip(backend)
    onTestFinished(() => trip.stage.dispose())
    trip.driveTo(300)
    const early = trip.count()
    trip.driveTo(600)
    const late = trip.count()
    expect(getOrigin(trip.stage.physics)[2]).toBeGreaterThan(450)
    expect(trip.mostAside()).toBeLessThan(1)
    for (const kind in early) expect(late[kind], kind).toBeLessThanOrEqual(early[kind])
    for (const [body, { border, middle }] of Object.entries(trip.jolts)) {
      expect(border.count, body).toBeGreaterThan(50)
      expect(border.rms, body).toBeLessThan(1.5 * middle.rms)
      expect(border.most, body).toBeLessThan(0.1)
    }
  })
})
