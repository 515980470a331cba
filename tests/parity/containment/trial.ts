import type { ColliderSettings, Physics, RigidbodySettings, Shape } from '@bitphys/core'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { Quaternion, Vector3 } from 'three'
import { seededRandom } from '../../../bench/harness.js'
import { EnergyWatch, GRAVITY } from './energy-watch.js'
import { BUMP_SHARE, createRoom, ROOM_KINDS, type Room } from './rooms.js'
import { CONCAVE_THINGS, THINGS, type Thing } from './things.js'

/** What is done to the bodies. Only the ram, which is kinematic, is a driver. Presses cost the most, so they are rarer. */
const ACTS = ['throw', 'drop', 'weight', 'throw', 'drop', 'ram', 'throw', 'drop'] as const

const BODIES_PER_TRIAL = 8
const TICKS = 12
const CONCAVE_SHARE = 0.1
/** Metres across. */
const SMALLEST = 0.002
const LARGEST = 3
const MAX_MASS_RATIO = 100_000
/** m/s. */
const FASTEST_THROW = 100

interface Subject {
  entity: number
  label: string
  /** Of its parts, in its own frame. */
  centres: number[][]
}

const position = new Vector3()
const rotation = new Quaternion()
const vector = new Vector3()

/** One seeded room with bodies in it. */
export class Trial {
  private readonly label: string
  private readonly act: (typeof ACTS)[number]
  private readonly subjects: Subject[] = []
  private readonly entities: number[] = []
  private readonly random: () => number
  private readonly dt: number
  private readonly room: Room
  /** The room's half width and its pose. */
  private readonly half: number
  private readonly origin: Vector3
  private readonly tilt = new Quaternion()
  private readonly material: ColliderSettings

  constructor(
    private readonly physics: Physics,
    seed: number,
  ) {
    this.random = seededRandom(seed * 7919 + 1)
    const kind = ROOM_KINDS[seed % ROOM_KINDS.length]
    const tickRate = this.pick([30, 60, 60, 120])
    const largest = Math.min(this.spread(5 * SMALLEST, 1.5 * LARGEST), LARGEST)
    this.act = ACTS[seed % ACTS.length]
    this.dt = 1 / tickRate
    this.half = 1.75 * largest
    this.origin = this.direction().multiplyScalar(this.pick([0, 3, 30]))
    if (this.random() < 0.5) this.tilt.copy(this.turn())
    this.material = { friction: this.pick([0, 0.5, 1]), restitution: this.pick([0, 0, 0.5, 0.9, 1]) }
    const surfaces = `friction ${this.material.friction}, restitution ${this.material.restitution}`
    this.label = `seed ${seed} (${this.act}, ${(2 * this.half).toPrecision(2)} m of ${kind}, ${tickRate} Hz, ${surfaces})`
    this.room = createRoom(kind, this.half, this.random)
    physics.configure({ tickRate, gravity: [0, -GRAVITY, 0] })
    for (const wall of this.room.walls) this.spawn(wall, wall.position, wall.rotation)
    this.fill(largest)
  }

  /** Runs it, and then removes it from the world. Returns what went wrong first, if anything did. */
  run(): string | undefined {
    const entities = this.subjects.map(({ entity }) => entity)
    const watch = this.act === 'ram' ? undefined : new EnergyWatch(this.physics, entities, this.dt)
    let fault: string | undefined
    for (let tick = 0; tick < TICKS && !fault; tick++) {
      this.physics.tick()
      fault = this.findEscape() ?? watch?.findRise()
      fault &&= `${this.label}, tick ${tick}: ${fault}`
    }
    for (const entity of this.entities) removeEntity(this.physics.world, entity)
    return fault
  }

  /** A body is out once the centre of any of its parts is. */
  private findEscape(): string | undefined {
    const { Transform: at } = this.physics.components
    const turnBack = this.tilt.clone().invert()
    const escaped = this.subjects.find(({ entity, centres }) => {
      position.set(at.positionX[entity], at.positionY[entity], at.positionZ[entity]).sub(this.origin)
      rotation.set(at.rotationX[entity], at.rotationY[entity], at.rotationZ[entity], at.rotationW[entity])
      const isInside = (centre: number[]) =>
        this.room.contains(vector.fromArray(centre).applyQuaternion(rotation).add(position).applyQuaternion(turnBack))
      return !centres.every(isInside)
    })
    return escaped && `${escaped.label} is out`
  }

  /** Each body starts clear of all others, in a cell of its own. A press starts above them, as wide as fits. */
  private fill(largest: number): void {
    const { act, half } = this
    const isPressed = act === 'weight' || act === 'ram'
    const ratio = this.pick([1, 100, MAX_MASS_RATIO])
    const lightest = this.spread(0.001, 1)
    const free = half * (1 - BUMP_SHARE)
    for (let cell = 0; cell < BODIES_PER_TRIAL; cell++) {
      const size = cell === 0 ? largest : this.spread(Math.max(SMALLEST, largest / 100), largest)
      const [kind, make] = this.pick(Object.entries(this.random() < CONCAVE_SHARE ? CONCAVE_THINGS : THINGS))
      const thing = make(size / 2)
      // Two layers of four, or under a press one layer of eight.
      const around = cell < 4 ? cell : cell + 1
      const place = isPressed
        ? new Vector3(((around % 3) - 1) * 0.66, -1, (Math.floor(around / 3) - 1) * 0.66).multiplyScalar(free)
        : new Vector3(cell & 1 ? 1 : -1, cell & 2 ? 1 : -1, cell & 4 ? 1 : -1).multiplyScalar(free / 2)
      if (isPressed) place.y += size / 2
      const mass = lightest * (isPressed ? 1 : this.pick([1, this.spread(1, ratio), ratio]))
      const spin = this.direction().multiplyScalar(isPressed ? 0 : this.spread(0.5, 30))
      const body = { mass, linearVelocity: this.launch().toArray(), angularVelocity: spin.toArray() }
      const entity = this.spawn(thing, place, this.turn(), body)
      const label = `a ${kind} of ${size.toPrecision(2)} m and ${mass.toPrecision(2)} kg`
      this.subjects.push({ entity, centres: thing.centres ?? [[0, 0, 0]], label })
    }
    if (isPressed) this.addPress(free, lightest * Math.max(ratio, 10))
  }

  /** The speed that crosses half of the room in a trial. */
  private get pace(): number {
    return this.half / (TICKS * this.dt)
  }

  /** What is dropped has been falling for long enough to land in time. */
  private launch(): Vector3 {
    if (this.act === 'drop') return new Vector3(0, -this.pace * this.spread(2, 6), 0)
    const speed = this.act === 'throw' ? this.spread(1.5 * this.pace, FASTEST_THROW) : 0
    return this.direction().multiplyScalar(speed)
  }

  /** A ram goes on through the floor. */
  private addPress(free: number, mass: number): void {
    const shape: Shape = { type: 'box', halfExtents: [0.95 * free, 0.3 * free, 0.95 * free] }
    const linearVelocity = new Vector3(0, -this.pace * this.spread(1.5, 6), 0).applyQuaternion(this.tilt).toArray()
    const body = { mass, linearVelocity, motion: this.act === 'ram' ? 'kinematic' : 'dynamic' } as const
    const entity = this.spawn({ shape }, new Vector3(0, 0.1 * free, 0), new Quaternion(), body)
    if (this.act === 'weight') this.subjects.push({ entity, centres: [[0, 0, 0]], label: 'the weight' })
  }

  private spawn({ shape, scale = 1 }: Thing, place: Vector3, turn: Quaternion, body?: RigidbodySettings): number {
    const { world, components } = this.physics
    const entity = addEntity(
      world,
      components.Transform.with({
        position: place.clone().applyQuaternion(this.tilt).add(this.origin).toArray(),
        rotation: this.tilt.clone().multiply(turn).toArray(),
        scale: [scale, scale, scale],
      }),
      components.Collider.with({ shape, ...this.material }),
    )
    if (body) addComponent(world, entity, components.Rigidbody.with(body))
    this.entities.push(entity)
    return entity
  }

  private pick<T>(list: readonly T[]): T {
    return list[Math.floor(this.random() * list.length)]
  }

  /** Evenly spread over the orders of magnitude. */
  private spread(low: number, high: number): number {
    return low * (high / low) ** this.random()
  }

  private direction(): Vector3 {
    return new Vector3(this.random() - 0.5, this.random() - 0.5, this.random() - 0.5).normalize()
  }

  private turn(): Quaternion {
    return new Quaternion().setFromAxisAngle(this.direction(), 2 * Math.PI * this.random())
  }
}
