import {
  type Backend,
  type CharacterSettings,
  installCharacters,
  type JointSettings,
  math,
  type PhysicsOptions,
  type Shape,
  type Sides,
  type Vec3,
} from '@bitphys/core'
import { addComponent, addEntity } from 'bitecs'
import { box, turn } from '../../context.js'
import { casesFor, createTurnedContext } from './turned-world.js'

export const DEGREE = Math.PI / 180
export const ratesFor = (backend: Backend) => casesFor(backend, [30, 60, 360], [60])
export const SURFACES = ['boxes', 'mesh', 'heightfield'] as const
export type Surface = (typeof SURFACES)[number]

/** Every surface at every tick rate. */
export const groundsFor = (backend: Backend) =>
  SURFACES.flatMap((surface) => ratesFor(backend).map((tickRate) => [surface, tickRate] as const))

/** The ground seen from the side, as points `[x, y]` from left to right. It is the same for every z. */
export type Profile = [x: number, y: number][]

/** Metres from the middle of a profile to its sides. */
const HALF_WIDTH = 20
/** Metres between the samples of a heightfield along X, over which it spreads an upright face. */
const CELL = 0.05

/** A floor at 0 that rises by `count` steps from x = 1 on. */
export function stairs(rise: number, run: number, count: number): Profile {
  const steps = Array.from(
    { length: count },
    (_, step): Profile => [
      [1 + step * run, step * rise],
      [1 + step * run, (step + 1) * rise],
    ],
  )
  return [[-10, 0], ...steps.flat(), [20, count * rise]]
}

/** A floor at 0 that rises at `angle` from x = 1 to x = 1 + `run`. */
export function ramp(angle: number, run = 4): Profile {
  const top = run * math.tan(angle)
  return [
    [-10, 0],
    [1, 0],
    [1 + run, top],
    [20, top],
  ]
}

function heightOf(profile: Profile, x: number) {
  const next = profile.findIndex(([end]) => end > x + 1e-9)
  if (next < 0) return profile[profile.length - 1][1]
  const [[x0, y0], [x1, y1]] = [profile[next - 1], profile[next]]
  return y0 + ((y1 - y0) * (x - x0)) / (x1 - x0)
}

function shapeOf(surface: Surface, profile: Profile): { shape: Shape; position?: Vec3 } {
  if (surface === 'mesh') {
    const vertices = profile.flatMap(([x, y]) => [x, y, -HALF_WIDTH, x, y, HALF_WIDTH])
    const indices = profile.slice(1).flatMap((_, i) => [0, 1, 2, 1, 3, 2].map((corner) => 2 * i + corner))
    return { shape: { type: 'mesh', vertices, indices } }
  }
  const [left, right] = [profile[0][0], profile[profile.length - 1][0]]
  const columns = Math.round((right - left) / CELL) + 1
  const rows = 11
  const heights = Array.from({ length: rows * columns }, (_, i) => heightOf(profile, left + (i % columns) * CELL))
  const cellSize = [CELL, (2 * HALF_WIDTH) / (rows - 1)]
  return { shape: { type: 'heightfield', heights, columns, rows, cellSize }, position: [(left + right) / 2, 0, 0] }
}

/** A small world with characters. */
export async function createCharacterContext(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const context = await createTurnedContext(backend, { maxBodies: 128, maxEntities: 512, ...options })
  const characters = installCharacters(context.physics)
  const { Character } = characters
  const tickRate = options.tickRate ?? 60

  const set = (entity: number, settings: CharacterSettings) =>
    addComponent(context.world, entity, Character.with(context.toWorld(settings)))

  return {
    ...context,
    ...characters,
    set,
    character(position: number[] = [0, 0, 0], settings: CharacterSettings = {}) {
      const entity = context.spawn({ position })
      set(entity, { up: [0, 1, 0], ...settings })
      return entity
    },
    join: (settings: JointSettings) => addEntity(context.world, context.Joint.with(context.toWorld(settings))),
    /** Logs its jumps as "jump from ground" and so on, and its landings as "land". */
    logEvents(walker: number) {
      const story: string[] = []
      characters.onJump(({ entity, from }) => entity === walker && story.push(`jump from ${from}`))
      characters.onLand(({ entity }) => entity === walker && story.push('land'))
      return story
    },
    /** Runs for a time, calling `each` after every tick. */
    play(seconds: number, each?: () => void) {
      for (let tick = 0; tick < Math.round(seconds * tickRate); tick++) {
        context.physics.tick()
        each?.()
      }
    },
    /** Builds a profile. Of boxes, each stretch is one thick slab under it. */
    build(surface: Surface, profile: Profile) {
      if (surface !== 'boxes') return void context.spawn(shapeOf(surface, profile))
      for (const [index, [x1, y1]] of profile.slice(1).entries()) {
        const [x0, y0] = profile[index]
        if (x1 === x0) continue
        const angle = math.atan2(y1 - y0, x1 - x0)
        const half = angle === 0 ? 4 : 0.05
        context.spawn({
          shape: box(math.hypot(x1 - x0, y1 - y0) / 2, half, HALF_WIDTH),
          position: [(x0 + x1) / 2 + half * math.sin(angle), (y0 + y1) / 2 - half * math.cos(angle), 0],
          rotation: turn([0, 0, 1], angle),
        })
      }
    },
    isGrounded: (entity: number) => Character.grounded[entity] === 1,
    pace: (entity: number) =>
      context.fromWorld([Character.velocityX[entity], Character.velocityY[entity], Character.velocityZ[entity]]),
    groundNormal: (entity: number) =>
      context.fromWorld([
        Character.groundNormalX[entity],
        Character.groundNormalY[entity],
        Character.groundNormalZ[entity],
      ]),
  }
}

export type CharacterContext = Awaited<ReturnType<typeof createCharacterContext>>

/** The largest distance between a position and the first that a function returned, over some seconds. */
export function measureWander({ play }: CharacterContext, seconds: number, read: () => number[]) {
  const start = read()
  let most = 0
  play(seconds, () => {
    most = Math.max(most, Math.hypot(...read().map((value, axis) => value - start[axis])))
  })
  return most
}

/** A box as twelve triangles that face outward. */
export function boxMesh(x: number, y: number, z: number, sides?: Sides): Shape {
  const corners = [0, 1, 2, 3, 4, 5, 6, 7]
  const vertices = corners.flatMap((bits) => [bits & 1 ? x : -x, bits & 2 ? y : -y, bits & 4 ? z : -z])
  const faces = ['0462', '1375', '0154', '2673', '0231', '4576']
  return { type: 'mesh', vertices, indices: faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d].map(Number)), sides }
}
