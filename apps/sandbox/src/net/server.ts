import {
  captureState,
  encodeState,
  installCharacters,
  installScenes,
  type NetworkState,
  type Physics,
} from '@bitphys/core'
import { addEntity, removeEntity } from 'bitecs'
import { type Game, MAX_PLAYERS, startGame, TICK_RATE } from './game.js'
import { readInputMessage, writeStateMessage } from './messages.js'
import { addProps } from './props.js'

const TICKS_PER_STATE = 3
/** How many states are kept as baselines. A client that has none of them gets the whole world. */
export const KEPT_STATES = 40
/** An input that is more ticks ahead than this is dropped. */
const MAX_LEAD = 2 * TICK_RATE

/** The server's end of the line to one client. */
export interface Connection {
  receive(text: string): void
  close(): void
}

interface Seat {
  send(bytes: Uint8Array<ArrayBuffer>): void
  /** By tick. */
  inputs: Map<number, number>
  roundTrip: number
  /** That of the newest state that the client has. */
  serial: number
}

/** Has the last word on the world. Whoever runs it advances its `physics`. */
export class Server {
  readonly game: Game
  /** By slot. */
  private readonly seats: (Seat | undefined)[] = Array.from({ length: MAX_PLAYERS })
  /** By serial. */
  private readonly states = new Map<number, NetworkState>()

  constructor(readonly physics: Physics) {
    this.game = startGame(physics)
    this.game.inputOf = (slot, tick) => this.seats[slot]?.inputs.get(tick)
    addProps(physics)
    physics.afterTick((_, tick) => {
      for (const seat of this.seats) seat?.inputs.delete(tick)
      if (physics.ticks % TICKS_PER_STATE === 0) this.broadcast()
    })
  }

  /** Lets a client in, at any time, unless the game is full. */
  connect(send: Seat['send']): Connection | undefined {
    const { physics, seats } = this
    const slot = seats.indexOf(undefined)
    if (slot < 0) return undefined
    const seat: Seat = { send, inputs: new Map(), roundTrip: 0, serial: 0 }
    seats[slot] = seat
    const player = addEntity(
      physics.world,
      physics.components.Transform.with({ position: [slot % 2 ? 1 : -1, 0, 4 + Math.floor(slot / 2)] }),
      installCharacters(physics).Character.with({ gravityScale: 2 }),
      this.game.Player.with({ slot }),
      installScenes(physics).NodeInfo.with({ name: `player ${slot + 1}` }),
    )
    return {
      receive: (text) => this.receive(seat, text),
      close() {
        if (seats[slot] !== seat) return
        seats[slot] = undefined
        removeEntity(physics.world, player)
      },
    }
  }

  private receive(seat: Seat, text: string): void {
    const message = readInputMessage(text)
    if (!message) return
    const { serial, tick, inputs } = message
    const now = this.physics.ticks
    const answered = this.states.get(serial)
    if (answered && serial > seat.serial) Object.assign(seat, { serial, roundTrip: now - answered.tick })
    for (const [index, input] of inputs.entries()) {
      if (tick + index >= now && tick + index < now + MAX_LEAD) seat.inputs.set(tick + index, input)
    }
  }

  private broadcast(): void {
    const { states } = this
    const state = captureState(this.physics)
    for (const [slot, seat] of this.seats.entries()) {
      seat?.send(
        writeStateMessage({ slot, roundTrip: seat.roundTrip, state: encodeState(state, states.get(seat.serial)) }),
      )
    }
    states.set(state.serial, state)
    states.delete(state.serial - KEPT_STATES)
  }
}
