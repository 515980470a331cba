import type { Backend, PhysicsError } from '@bitphys/core'
import { createPhysics } from '@bitphys/core'
import { connectPhysics, hostPhysics, type PhysicsHost } from '@bitphys/core/worker'
import { addComponent, addEntity, createWorld } from 'bitecs'
import { onTestFinished, vi } from 'vitest'
import { type Spawn, sphere } from '../context.js'

/** One end of a channel whose messages arrive when the test says so. */
export class End extends EventTarget {
  other: End
  /** What has been posted to this end, with the time at which it arrives. */
  inbox: { data: Record<string, unknown>; due: number }[] = []
  /** The seconds that each message to this end takes. */
  delay = () => 0
  now = 0
  isClosed = false

  postMessage(message: unknown, transfer = []) {
    this.other.inbox.push({ data: structuredClone(message, { transfer }), due: this.other.now + this.other.delay() })
  }

  close() {
    this.isClosed = true
  }

  deliver(seconds = 0) {
    this.now += seconds
    while (this.inbox[0]?.due <= this.now) this.dispatchEvent(new MessageEvent('message', this.inbox.shift()))
  }
}

export function createEnds() {
  const [page, worker] = [new End(), new End()]
  page.other = worker
  worker.other = page
  return { page, worker }
}

/** Delivers messages both ways until `promise` has settled. */
export async function whileDelivering<T>(end: End, promise: Promise<T>) {
  const timer = setInterval(() => {
    end.other.deliver()
    end.deliver()
  })
  return promise.finally(() => clearInterval(timer))
}

/** Adds an entity that the page draws as `{ name }`. */
export function spawn({ physics, Appearance }: PhysicsHost, name: string | null, settings: Spawn = {}) {
  const { shape, collider, body, parent, ...transform } = settings
  const { Transform, Parent, Collider, Rigidbody } = physics.components
  const entity = addEntity(physics.world, Transform.with(transform))
  if (parent !== undefined) addComponent(physics.world, entity, Parent.with({ entity: parent }))
  if (shape || body) addComponent(physics.world, entity, Collider.with({ shape: shape ?? sphere(), ...collider }))
  if (body) addComponent(physics.world, entity, Rigidbody.with(body))
  if (name) addComponent(physics.world, entity, Appearance.with({ name }))
  return entity
}

/** A world and its page on one thread, with the same messages on every run. */
export async function connect(backend: Backend, { world = createWorld(), hasOnError = true, ...options } = {}) {
  // A worker that has ticked for long goes on in a later task.
  const now = vi.spyOn(performance, 'now').mockReturnValue(0)
  onTestFinished(() => now.mockRestore())
  const { page, worker } = createEnds()
  const errors: PhysicsError[] = []
  let host: PhysicsHost
  hostPhysics(worker, {
    create: () => createPhysics(world, { backend, maxBodies: 512, maxEntities: 4096, ...options }),
    setup(given) {
      host = given
    },
  })
  const onError = hasOnError ? (error: PhysicsError) => errors.push(error) : undefined
  const remote = await whileDelivering(page, connectPhysics(page, { onError }))
  onTestFinished(() => host.physics.dispose())

  /** All that the page has heard, in order. */
  const log: string[] = []
  const note =
    (what: string) =>
    (_: number, { name }) =>
      log.push(`${what} ${name}`)
  remote.addEntityListener({ added: note('added'), changed: note('changed'), removed: note('removed') })
  remote.onEvent((event) => log.push(`event ${event}`))
  const { RenderTransform } = remote.components
  const read = (entity: number, name: string, axes: string) =>
    Array.from(axes, (axis) => RenderTransform[name + axis][remote.slotOf(entity)])

  return {
    ...host,
    ...host.physics.components,
    world,
    remote,
    page,
    worker,
    errors,
    log,
    now,
    spawn: (name: string | null, settings?: Spawn) => spawn(host, name, settings),
    drawn: (entity: number) => read(entity, 'position', 'XYZ'),
    drawnRotation: (entity: number) => read(entity, 'rotation', 'XYZW'),
    drawnScale: (entity: number) => read(entity, 'scale', 'XYZ'),
    /** Frames of the page, between which the worker answers. */
    frames(count = 1, seconds = 1 / 60, each = () => {}) {
      for (let i = 0; i < count; i++) {
        page.deliver(seconds)
        remote.update(seconds)
        worker.deliver(seconds)
        each()
      }
    },
  }
}
