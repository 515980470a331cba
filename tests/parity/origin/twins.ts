import { type Backend, getOrigin, isInPrefab, isSleeping, type PhysicsOptions, shiftOrigin } from '@bitphys/core'
import { getAllEntities, hasComponent } from 'bitecs'
import { expect } from 'vitest'
import { expectNear } from '../context.js'
import { createJointRig } from '../joints/joint-rig.js'

/** They leave the origin near enough for rounding to stay below 0.01 mm, and never bring it back. */
const OFFSETS = [
  [-24.3, 8.1, 17.7],
  [41.9, -19.3, -30.1],
  [-9.7, 15.9, 25.3],
  [-12.7, -9.9, -19.9],
]

export async function createTwin(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const rig = await createJointRig(backend, options)
  const { physics } = rig
  /** From world space to the space that no shift changes, and back. */
  const absolute = (point: ArrayLike<number>) => getOrigin(physics).map((origin, axis) => point[axis] + origin)
  const relative = (point: number[]) => getOrigin(physics).map((origin, axis) => point[axis] - origin)
  return { ...rig, absolute, relative, place: (entity: number) => absolute(rig.position(entity)), heard: rig.listen() }
}

export type Twin = Awaited<ReturnType<typeof createTwin>>

/** Two worlds that are built and played alike, but for the shifts of one. */
export async function createTwins<Built>(
  backend: Backend,
  build: (twin: Twin) => Built,
  options: Partial<PhysicsOptions> = {},
) {
  const both = [await createTwin(backend, options), await createTwin(backend, options)]
  const [still, moved] = both
  const built = both.map(build)
  let shifts = 0
  const shift = () => shiftOrigin(moved.physics, OFFSETS[shifts++ % OFFSETS.length])
  const each = <T>(act: (twin: Twin, own: Built) => T) => both.map((twin, index) => act(twin, built[index]))

  /** Every pose, what is drawn, who sleeps, and what listeners have heard since the last call. */
  function expectAlike(tolerance: number) {
    const entities = getAllEntities(still.world).filter((entity) => hasComponent(still.world, entity, still.Transform))
    expect(getAllEntities(moved.world).length).toBe(getAllEntities(still.world).length)
    const [there, here] = each(({ physics, world, place, absolute, drawn, Rigidbody }) => {
      const bodies = entities.filter((entity) => hasComponent(world, entity, Rigidbody) && !isInPrefab(physics, entity))
      return {
        positions: entities.flatMap((entity) => [...place(entity), ...absolute(drawn(entity))]),
        sleepers: bodies.filter((entity) => isSleeping(physics, entity)),
      }
    })
    expectNear(here.positions, there.positions, tolerance)
    expect(here.sleepers).toEqual(there.sleepers)
    const [expected, heard] = each(({ heard }) => heard.events.splice(0).filter(({ type }) => type !== 'persisted'))
    const story = (events: typeof heard) =>
      events.map(({ type, self, other, tick }) => [type, self, other, tick].join())
    expect(story(heard)).toEqual(story(expected))
  }

  return {
    still,
    moved,
    built: built[0],
    each,
    shift,
    expectAlike,
    /** Plays frames of a little over a tick, with a shift after every fifth: in turn between frames, and in `onTick`. */
    play(frames: number, tolerance: number) {
      for (let frame = 1; frame <= frames; frame++) {
        const stop = frame % 10 === 0 ? moved.physics.onTick(() => void [shift(), stop()]) : undefined
        each(({ physics }) => physics.update(1 / 57))
        if (frame % 10 === 5) shift()
        if (frame % 5 < 2) expectAlike(tolerance)
      }
    },
  }
}
