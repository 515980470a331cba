import {
  addBoundary,
  explode,
  getWorldTransform,
  installDestructibles,
  installImpactDamage,
  type LoadedScene,
  loadScene,
  teleport,
} from '@bitphys/core'
import { bindScene, ragdollFromSkeleton } from '@bitphys/three-sync'
import { removeEntity } from 'bitecs'
import { Mesh, MeshBasicMaterial, RingGeometry } from 'three'
import { Crowd } from '../figures/crowd.js'
import { createDummy } from '../figures/dummy.js'
import { createDummyClips } from '../figures/dummy-clips.js'
import { COLORS } from '../stage/paint.js'
import { PLAYER_PAD, Player } from '../stage/player.js'
import { CLICK, type SceneHooks } from '../stage/scene.js'
import type { Stage } from '../stage/stage.js'
import { Hands } from './hands.js'
import file from './raid.scene.json' with { type: 'json' }

/** Metres. */
const LIFT_BOTTOM = -0.1
const LIFT_RISE = 3
const BOTTOM_OF_THE_WORLD = -15
/** Seconds, so that it is leaving as the game begins. */
const LIFT_HEAD_START = 0.8
const BLAST = { radius: 5, impulse: 500, damage: 400, maxSpeed: 12, blockedByWalls: true }
/** Three shots kill a guard. A flying door or crate knocks him down, but he lives to get up. */
const GUARD_DAMAGE = {
  minImpulse: 10,
  minSpeed: 3,
  damagePerImpulse: 0.1,
  layers: { projectile: { damagePerImpulse: 1.5 } },
  knockDownImpulse: 60,
}

/** The game: a level from a scene file, and its rules. */
export class Raid {
  readonly level: LoadedScene
  readonly player: Player
  readonly hands: Hands
  readonly guards: Crowd
  readonly hooks: SceneHooks
  shattered = 0
  falls = 0
  /** The seconds that it took to reach the exit. */
  finishedAfter: number | undefined

  constructor(private readonly stage: Stage) {
    const { physics } = stage
    this.level = loadScene(physics, file)
    stage.scene.add(bindScene(stage.view, this.level).object)
    this.player = new Player(stage, this.placeOf('Start'))
    this.player.isFirstPerson = true
    this.player.eyes.add(createCrosshair())
    this.hands = new Hands(stage, this.player)
    this.guards = this.addGuards()
    this.addRules()
    this.hooks = {
      ...this.player.hooks,
      frame: (seconds) => {
        this.moveLift()
        this.guards.animate(seconds)
        this.player.hooks.frame(seconds)
      },
      click: () => this.hands.use(),
      key: (code, isDown) => {
        if (isDown && code === 'KeyF') this.hands.kick()
        if (isDown && code === 'KeyE') this.hands.take()
        this.player.hooks.key(code, isDown)
      },
      pads: [{ ...PLAYER_PAD, buttons: { [CLICK]: 'shoot', ...PLAYER_PAD.buttons, KeyF: 'kick', KeyE: 'pick up' } }],
      outcome: () => this.describeWin(),
      readouts: {
        'guards down': () => this.guards.deadCount,
        shattered: () => this.shattered,
        time: () => (this.finishedAfter ? `done in ${this.finishedAfter.toFixed(1)} s` : stage.time.toFixed(1)),
      },
    }
  }

  find(name: string): number {
    const entity = this.level.find(name)
    if (entity === undefined) throw new Error(`The level has no ${name}`)
    return entity
  }

  private describeWin(): string | undefined {
    if (this.finishedAfter === undefined) return undefined
    return `You made it in ${this.finishedAfter.toFixed(1)} s, with ${this.guards.deadCount} of ${this.guards.entities.length} guards down`
  }

  private placeOf(name: string): number[] {
    return getWorldTransform(this.stage.physics, this.find(name)).position
  }

  private addGuards(): Crowd {
    const guards = new Crowd(this.stage, GUARD_DAMAGE)
    guards.revives = false
    const definition = ragdollFromSkeleton(createDummy())
    const [, , cheer] = createDummyClips()
    for (const post of this.level.findAll('Guard')) {
      const { position } = getWorldTransform(this.stage.physics, post)
      guards.add({ model: createDummy(COLORS.violet), definition, clip: cheer, position, heading: 0 })
    }
    return guards
  }

  private addRules(): void {
    const { physics, world } = this.stage
    const player = this.player.entity
    const barrels = new Set(this.level.findAll('Barrel'))
    installImpactDamage(physics).onDeath(({ entity }) => {
      if (!barrels.delete(entity)) return
      const center = getWorldTransform(physics, entity).position
      removeEntity(world, entity)
      explode(physics, { center, ...BLAST })
    })
    installDestructibles(physics).onBreak(() => this.shattered++)

    const start = this.placeOf('Start')
    addBoundary(physics, {
      min: [-1000, BOTTOM_OF_THE_WORLD, -1000],
      onExit: (entity) => {
        if (entity !== player) return removeEntity(world, entity)
        this.falls++
        teleport(physics, player, { position: start })
      },
    })

    const finish = ({ other }: { other: number }): void => {
      if (other === player) this.finishedAfter ??= this.stage.time
    }
    physics.addContactListener({ added: finish }, { entity: this.find('Exit') })
  }

  /** It waits for a while at each end. */
  private moveLift(): void {
    const share = Math.min(Math.max(0.5 - 0.75 * Math.cos(this.stage.time + LIFT_HEAD_START), 0), 1)
    this.stage.physics.components.Transform.positionY[this.find('Lift')] = LIFT_BOTTOM + LIFT_RISE * share
  }
}

function createCrosshair(): Mesh {
  const crosshair = new Mesh(new RingGeometry(0.004, 0.007, 16), new MeshBasicMaterial({ depthTest: false }))
  crosshair.position.z = -0.6
  crosshair.renderOrder = 1
  return crosshair
}
