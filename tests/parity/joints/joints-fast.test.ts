import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { onEachBackend, seededRandom } from '../context.js'
import { createJointRig, degrees } from './joint-rig.js'
import { buildCourse, throwChain } from './joint-throws.js'

/** For each course. A larger number also prints the figures. */
const THROWS = Number(process.env.BITPHYS_THROWS ?? 4)
const SPEEDS = [5, 10, 15, 20]

onEachBackend('a chain of light and heavy capsules, thrown at 5 to 20 m/s,', (backend) => {
  test.each(['wall', 'steps', 'mesh steps'] as const)(
    'stays closed and passes through nothing: %s',
    async (course) => {
      const rig = await createJointRig(backend)
      const random = seededRandom(1)
      buildCourse(rig, course)
      const throws = Array.from({ length: THROWS }, (_, index) => {
        const outcome = throwChain(rig, course, SPEEDS[index % SPEEDS.length], random)
        for (const link of outcome.links) removeEntity(rig.world, link)
        return outcome
      })
      const sleepers = throws.filter(({ slept }) => slept)
      const worst = {
        inFlight: Math.max(...throws.map(({ widest }) => widest)),
        atRest: Math.max(...sleepers.map(({ atRest }) => atRest)),
        pastLimit: Math.max(...sleepers.map(({ pastLimit }) => pastLimit)),
        passedThrough: throws.filter(({ passedThrough }) => passedThrough).length,
        asleep: sleepers.length,
      }
      if (process.env.BITPHYS_THROWS) console.log(backend.name, course, JSON.stringify(worst))
      expect(worst.passedThrough).toBe(0)
      expect(worst.inFlight).toBeLessThan(0.03)
      expect(worst.atRest).toBeLessThan(0.005)
      expect(worst.pastLimit).toBeLessThan(degrees(10))
      // A chain that lands straight rolls on like a log.
      expect(worst.asleep).toBeGreaterThanOrEqual(0.75 * THROWS)
    },
    THROWS * 5000,
  )
})
