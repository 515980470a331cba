import { activateRagdoll, getMassProperties } from '@bitphys/core'
import { ragdollFromSkeleton } from '@bitphys/three-sync'
import { removeEntity } from 'bitecs'
import { expect, it } from 'vitest'
import { box, onEachBackend, seededRandom, turn } from '../../context.js'
import { type Actor, createTheatre, type Figure, loadFigures, type Theatre } from './figures.js'
import { watchGaps, worstExcess } from './ragdoll-joints.js'

/** `BITPHYS_THROWS=100` runs them all, and prints the figures. */
const THROWS = Number(process.env.BITPHYS_THROWS ?? 4)
const SLEEP_TICKS = 8 * 60
const STEP = { count: 12, rise: 0.18, going: 0.28 }
const STAIRS_X = 20
const WALL_Z = 2.5

const figures = await loadFigures()

/** A flight of stairs that goes down along Z from a landing, and apart from it a wall across Z. */
function buildCourse({ ground, spawn }: Theatre) {
  ground()
  spawn({ shape: box(8, 4, 0.1), position: [0, 4, WALL_Z + 0.1] })
  for (let step = 1; step <= STEP.count; step++) {
    const depth = 2 + ((STEP.count - step) * STEP.going) / 2
    spawn({ shape: box(5, STEP.rise / 2, depth), position: [STAIRS_X, (step - 0.5) * STEP.rise, depth - 4] })
  }
}

/** The height of what is solid under a point. */
function floorAt([x, , z]: number[]): number {
  if (Math.abs(x - STAIRS_X) > 5 || z < -4) return 0
  return STEP.rise * Math.min(Math.max(STEP.count - Math.ceil(z / STEP.going), 0), STEP.count)
}

/** Even seeds go down the stairs at 2 to 6 m/s, and odd ones into the wall at 5 to 10 m/s. */
function launch(theatre: Theatre, figure: Figure, definition: Actor['definition'], seed: number): Actor {
  const random = seededRandom(seed)
  const onStairs = seed % 2 === 0
  const clip = Math.floor(random() * figure.clips.length)
  const actor = theatre.addFigure(figure, {
    ragdoll: { definition },
    position: onStairs ? [STAIRS_X, STEP.count * STEP.rise, -0.3] : [0, 0, 0],
    rotation: turn([0, 1, 0], 2 * Math.PI * random()),
    clip,
    time: random() * figure.clips[clip].duration,
  })
  theatre.play(3)
  const speed = onStairs ? 2 + 4 * random() : 5 + 5 * random()
  const velocity = [(random() - 0.5) * 0.5 * speed, 3 * random(), speed]
  const part = actor.parts[Math.floor(random() * actor.parts.length)].name
  activateRagdoll(theatre.physics, actor.entity, { part, impulse: velocity.map((value) => 70 * value) })
  return actor
}

function follow({ physics }: Theatre, actor: Actor) {
  const gap = watchGaps(physics, actor)
  let flightGap = 0
  let clearance = Number.POSITIVE_INFINITY
  let ticks = 0
  for (; ticks < SLEEP_TICKS && (ticks === 0 || !actor.isAsleep()); ticks++) {
    physics.tick()
    flightGap = Math.max(flightGap, gap())
    for (const { entity } of actor.parts) {
      const center = getMassProperties(physics, entity).centerOfMass
      const beforeWall = Math.abs(center[0]) < 8 ? WALL_Z - center[2] : Number.POSITIVE_INFINITY
      clearance = Math.min(clearance, center[1] - floorAt(center), beforeWall)
    }
  }
  return { flightGap, clearance, ticks, restGap: gap(), excess: worstExcess(physics, actor), asleep: actor.isAsleep() }
}

onEachBackend('thrown ragdolls', (backend) => {
  it.each(figures)(
    '$name holds together and comes to rest',
    async (figure) => {
      const theatre = await createTheatre(backend)
      buildCourse(theatre)
      const definition = ragdollFromSkeleton(figure.model)
      const throws = Array.from({ length: THROWS }, (_, seed) => {
        const actor = launch(theatre, figure, definition, seed)
        const result = follow(theatre, actor)
        theatre.mixers.clear()
        removeEntity(theatre.world, actor.entity)
        return result
      })
      // A NaN anywhere makes its maximum or minimum NaN, which fails every comparison.
      const worst = {
        flightGap: Math.max(...throws.map((result) => result.flightGap)),
        restGap: Math.max(...throws.map((result) => result.restGap)),
        excess: Math.max(...throws.map((result) => result.excess)),
        clearance: Math.min(...throws.map((result) => result.clearance)),
        asleep: throws.filter((result) => result.asleep).length,
        meanSeconds: throws.reduce((sum, result) => sum + result.ticks, 0) / THROWS / 60,
      }
      if (process.env.BITPHYS_THROWS) {
        console.log(backend.name, figure.name, JSON.stringify(worst))
        for (const [seed, result] of throws.entries()) {
          const isGood = result.asleep && result.flightGap < 0.03 && result.restGap < 0.005 && result.clearance > 0
          if (!isGood || result.excess >= 10) console.log('  seed', seed, JSON.stringify(result))
        }
      }
      expect(worst.clearance).toBeGreaterThan(0)
      expect(worst.flightGap).toBeLessThan(0.03)
      expect(worst.restGap).toBeLessThan(0.005)
      expect(worst.excess).toBeLessThan(10)
      expect(worst.asleep).toBeGreaterThanOrEqual(0.95 * THROWS)
    },
    600_000,
  )
})
