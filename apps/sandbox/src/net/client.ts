import {
  applyState,
  decodeState,
  easeCorrection,
  type NetworkState,
  type Physics,
  renderTransformSystem,
  restoreSnapshot,
  type Snapshot,
  takeSnapshot,
} from '@bitphys/core'
import { type Game, startGame, TICK_RATE } from './game.js'
import { type InputMessage, MAX_INPUTS, readStateMessage } from './messages.js'
import { KEPT_STATES } from './server.js'

/** The most ticks that a client runs ahead of the newest state. It waits there. */
const MAX_PREDICTION = 64
/** The ticks by which inputs should reach the server early. */
const MARGIN = 3
/** For each tick that it is off, the clock runs faster or slower by this share. */
const CLOCK_GAIN = 0.02
/** A clock that is more ticks behind than this jumps. */
const MAX_CLOCK_ERROR = 12
const EASING = { seconds: 0.15, maxDistance: 3 }

/** Runs ahead of the server, so that its player's input counts at once, and goes back when a state says otherwise. */
export class Client {
  readonly game: Game
  /** The buttons that are held now. */
  input = 0
  slot = -1
  /** The newest state that has been applied. */
  confirmed: NetworkState | undefined
  readonly counts = { states: 0, corrections: 0, bytes: 0 }

  private newest: NetworkState | undefined
  /** By serial. */
  private readonly states = new Map<number, NetworkState>()
  /** By tick, modulo their length: its own input, and the world before that tick. */
  private readonly inputs = new Uint8Array(2 * MAX_PREDICTION)
  private readonly snapshots: (Snapshot | undefined)[] = Array.from({ length: MAX_PREDICTION + 1 })
  private roundTrip = 0
  /** Seconds. The server sets the tick rate. */
  private tickTime = 1 / TICK_RATE
  private speed = 1
  /** The ticks that time has made due, and that have not run. */
  private backlog = 0

  constructor(
    readonly physics: Physics,
    private readonly send: (text: string) => void,
  ) {
    physics.onTick((dt) => {
      this.tickTime = dt
    })
    this.game = startGame(physics)
    this.game.inputOf = (slot, tick) => (slot === this.slot ? this.inputs[tick % this.inputs.length] : undefined)
  }

  /** Messages may come in any order. It throws for one that is not a state, and then nothing has changed. */
  receive(bytes: Uint8Array): void {
    const { states } = this
    const message = readStateMessage(bytes)
    const state = decodeState(this.physics, message.state, (serial) => states.get(serial))
    this.counts.bytes += bytes.length
    if (state.serial <= (this.newest?.serial ?? 0)) return
    this.newest = state
    this.slot = message.slot
    this.roundTrip = message.roundTrip
    states.set(state.serial, state)
    // Twice as many as the server keeps, since a message may be overtaken.
    for (const serial of states.keys()) if (serial <= state.serial - 2 * KEPT_STATES) states.delete(serial)
  }

  /** One frame. */
  update(seconds: number): void {
    const { physics, newest, inputs } = this
    if (!newest) return
    if (newest !== this.confirmed) {
      easeCorrection(physics, EASING, () => this.correct(newest))
      this.adjustClock(newest)
    }
    const before = physics.ticks
    for (this.backlog += (seconds * this.speed) / this.tickTime; this.backlog >= 1; this.backlog--) {
      if (physics.ticks - newest.tick >= MAX_PREDICTION) continue
      inputs[physics.ticks % inputs.length] = this.input
      this.saveTick()
      physics.tick()
    }
    renderTransformSystem(physics, this.backlog)
    if (physics.ticks === before) return
    const tick = Math.max(physics.ticks - MAX_INPUTS, 0)
    const latest = Array.from({ length: physics.ticks - tick }, (_, index) => inputs[(tick + index) % inputs.length])
    const message: InputMessage = { serial: newest.serial, tick, inputs: latest }
    this.send(JSON.stringify(message))
  }

  /** When a state comes, the client should be a round trip ahead of it: its next input then reaches the server in time. */
  private adjustClock(state: NetworkState): void {
    const error = state.tick + this.roundTrip + MARGIN - this.physics.ticks
    if (error > MAX_CLOCK_ERROR) this.backlog += error
    else this.speed = 1 + CLOCK_GAIN * Math.max(error, -2 * MAX_CLOCK_ERROR)
  }

  private saveTick(): Snapshot {
    const at = this.physics.ticks % this.snapshots.length
    const snapshot = takeSnapshot(this.physics, this.snapshots[at])
    this.snapshots[at] = snapshot
    return snapshot
  }

  private correct(state: NetworkState): void {
    const { physics } = this
    const present = this.saveTick()
    const past = this.snapshots[state.tick % this.snapshots.length]
    // A client that has just joined, or has fallen behind, has not run that tick.
    const isPredicted = past?.tick === state.tick && state.tick <= present.tick
    if (isPredicted) restoreSnapshot(physics, past)
    const wasWrong = applyState(physics, state, { setTick: true })
    this.confirmed = state
    this.counts.states++
    if (isPredicted && !wasWrong) {
      restoreSnapshot(physics, present)
      return
    }
    this.counts.corrections++
    while (physics.ticks < present.tick) {
      this.saveTick()
      physics.tick()
    }
  }
}
