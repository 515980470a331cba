// The rules, which the server and the clients run alike. Nothing in this folder but `view.ts` needs a browser.

import {
  type Component,
  check,
  createSceneCodec,
  defineComponent,
  type FeatureKey,
  type FeatureState,
  getWorldTransform,
  installCharacters,
  installDestructibles,
  installFeature,
  installScenes,
  jump,
  math,
  NotReplicated,
  type Physics,
  setNetworkId,
  type Vec3,
} from '@bitphys/core'
import { addEntity, query } from 'bitecs'

export const TICK_RATE = 60
export const MAX_PLAYERS = 4

/** An input is the sum of the buttons that are held. */
export const BUTTONS = { up: 1, down: 2, left: 4, right: 8, jump: 16, throw: 32 }
export const ALL_BUTTONS = 63

/** Metres from the middle of the arena to its walls. */
export const ARENA = { x: 4, z: 6 }
/** m/s. */
const RUN_SPEED = 4.5
const THROW_SPEED = 16
/** Metres. */
const JUMP_HEIGHT = 1.2
const RELOAD_TICKS = 20
/** Seconds. */
const BALL_LIFETIME = 4

interface PlayerSettings {
  slot?: number
  /** Its last input. A client guesses that another player goes on with it. */
  input?: number
  /** The direction buttons that were last held, which is where it throws. */
  facing?: number
  /** The ticks until it can throw again. */
  reload?: number
}

type PlayerFields = Record<keyof PlayerSettings, Uint8Array>

export interface Game {
  readonly Player: Component<PlayerFields, PlayerSettings>
  /** Gives a player's input for a tick, if that is known. */
  inputOf: (slot: number, tick: number) => number | undefined
}

const PLAYER_DEFAULTS = { slot: 0, input: 0, facing: BUTTONS.up, reload: 0 }
const PLAYER_KEYS = ['slot', 'input', 'facing', 'reload'] as const
const GAME: FeatureKey<Game> = { name: 'arena' }

function directionOf(input: number): Vec3 {
  const along = (more: number, less: number): number => Math.sign(input & more) - Math.sign(input & less)
  const direction = math.vec3(along(BUTTONS.right, BUTTONS.left), 0, along(BUTTONS.down, BUTTONS.up))
  math.normalize(direction)
  return direction
}

/** Its columns are in every snapshot, and its codec puts it into every state. */
function definePlayer(physics: Physics, state: FeatureState): Game['Player'] {
  const column = (): Uint8Array => state.column(Uint8Array)
  const live = { slot: column(), input: column(), facing: column(), reload: column() }
  const buttons = check.wholeNumber(0, ALL_BUTTONS)
  function set(entity: number, settings: PlayerSettings): void {
    for (const key of PLAYER_KEYS) live[key][entity] = settings[key] ?? live[key][entity]
  }
  const Player = defineComponent(physics, {
    name: 'Player',
    live,
    check: check.settings<PlayerSettings>({
      slot: check.wholeNumber(0, MAX_PLAYERS - 1),
      input: buttons,
      facing: buttons,
      reload: check.wholeNumber(0, RELOAD_TICKS),
    }),
    add: (entity) => set(entity, PLAYER_DEFAULTS),
    set,
    get: (entity): PlayerSettings => Object.fromEntries(PLAYER_KEYS.map((key) => [key, live[key][entity]])),
    remove() {},
  })
  const codec = createSceneCodec(physics, { name: 'Player', component: Player, defaults: PLAYER_DEFAULTS })
  installScenes(physics).addCodec(codec)
  return Player
}

/** The floor and the walls never change, so each process builds its own. Their ids let a character stand on them. */
function addArena(physics: Physics): void {
  const { Transform, Collider } = physics.components
  const { x, z } = ARENA
  const blocks = [
    { position: [0, -0.5, 0], halfExtents: [x + 1, 0.5, z + 1] },
    ...[-1, 1].flatMap((side) => [
      { position: [side * (x + 0.5), 10, 0], halfExtents: [0.5, 10, z + 1] },
      { position: [0, 10, side * (z + 0.5)], halfExtents: [x, 10, 0.5] },
    ]),
  ]
  for (const [id, { position, halfExtents }] of blocks.entries()) {
    const collider = Collider.with({ shape: { type: 'box', halfExtents } })
    setNetworkId(physics, addEntity(physics.world, Transform.with({ position }), collider, NotReplicated), id)
  }
}

function throwBall(physics: Physics, thrower: number, direction: Vec3): void {
  const { Transform, Collider, Rigidbody } = physics.components
  const position = math.addScaled(math.vec3(), getWorldTransform(physics, thrower).position, direction, 0.6)
  position[1] += 1.2
  addEntity(
    physics.world,
    Transform.with({ position }),
    Collider.with({ shape: { type: 'sphere', radius: 0.18 }, rollingResistance: 0.1 }),
    Rigidbody.with({ mass: 8, linearVelocity: math.scale(math.vec3(), direction, THROW_SPEED) }),
    installDestructibles(physics).Debris.with({ lifetime: BALL_LIFETIME }),
    installScenes(physics).NodeInfo.with({ name: 'ball' }),
  )
}

function createGame(physics: Physics, state: FeatureState): Game {
  const { Character } = installCharacters(physics)
  const Player = definePlayer(physics, state)
  const game: Game = { Player, inputOf: () => undefined }
  installDestructibles(physics)

  function play(player: number, input: number): void {
    const direction = directionOf(input)
    Character.moveX[player] = direction[0] * RUN_SPEED
    Character.moveZ[player] = direction[2] * RUN_SPEED
    if (math.length(direction) > 0) Player.facing[player] = input & ~(BUTTONS.jump | BUTTONS.throw)
    if (input & ~Player.input[player] & BUTTONS.jump) jump(physics, player, JUMP_HEIGHT)
    if (Player.reload[player] > 0) Player.reload[player]--
    else if (input & BUTTONS.throw) {
      throwBall(physics, player, directionOf(Player.facing[player]))
      Player.reload[player] = RELOAD_TICKS
    }
    Player.input[player] = input
  }

  physics.onTick((_, tick) => {
    for (const player of query(physics.world, [Player])) {
      play(player, game.inputOf(Player.slot[player], tick) ?? Player.input[player])
    }
  })
  return game
}

/** Call it once, before the first tick. */
export function startGame(physics: Physics): Game {
  addArena(physics)
  return installFeature(physics, GAME, (state) => createGame(physics, state))
}
