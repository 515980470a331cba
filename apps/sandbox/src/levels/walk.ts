import { overlapShape, type Physics, raycast, teleport, type Vec3 } from '@bitphys/core'
import { removeEntity } from 'bitecs'
import { type Box3, Ray, Vector3 } from 'three'
import { PLAYER_PAD, Player } from '../stage/player.js'
import type { Pad, SceneHooks } from '../stage/scene.js'
import { capsule } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

const WALK_KEY = 'KeyF'
const WATCHING: Pad[] = [{ hint: 'Walk from where you last touched the level.', buttons: { [WALK_KEY]: 'walk' } }]
const WALKING: Pad[] = [{ ...PLAYER_PAD, buttons: { ...PLAYER_PAD.buttons, [WALK_KEY]: 'leave' } }]
/** The least Y of the normal of ground that can be stood on. */
const LEVEL_ENOUGH = 0.75
/** The room that a player needs, and the metres from the ground to its centre, which leave space for a slope. */
const HEADROOM = capsule(0.3, 0.6)
const HEADROOM_CENTRE = 1.05
/** Places that are tried, on a spiral from the middle of the level to its corners. */
const TRIES = 500
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5))
/** Metres below the level at which a player who has fallen off starts again. */
const LOST_DEPTH = 30

function standingPlace(physics: Physics, { origin, direction }: Ray): Vec3 | undefined {
  const hit = raycast(physics, { origin: origin.toArray(), direction: direction.toArray() })
  if (!hit || hit.normal[1] < LEVEL_ENOUGH) return undefined
  const [x, y, z] = hit.point
  const isFree = overlapShape(physics, { shape: HEADROOM, position: [x, y + HEADROOM_CENTRE, z] }).length === 0
  return isFree ? [x, y + 0.1, z] : undefined
}

function placeNearMiddle(physics: Physics, bounds: Box3): Vec3 {
  const middle = bounds.getCenter(new Vector3()).setY(bounds.max.y + 1)
  const size = bounds.getSize(new Vector3())
  const down = new Ray(new Vector3(), new Vector3(0, -1, 0))
  for (let i = 0; i < TRIES; i++) {
    const [reach, angle] = [Math.sqrt(i / TRIES / 2), i * GOLDEN_ANGLE]
    down.origin
      .set(reach * Math.cos(angle), 0, reach * Math.sin(angle))
      .multiply(size)
      .add(middle)
    const place = standingPlace(physics, down)
    if (place) return place
  }
  return middle.toArray()
}

/** Lets one key put a player into a level with these bounds, where the pointer is if there is room, and take it out. */
export function allowWalking(stage: Stage, bounds: Box3, hooks: SceneHooks): SceneHooks {
  const { physics } = stage
  let pointer: Ray | undefined
  let player: Player | undefined
  let start: Vec3 = [0, 0, 0]

  function toggle(): void {
    if (player) {
      removeEntity(stage.world, player.entity)
      player = undefined
    } else if (!bounds.isEmpty()) {
      start = (pointer && standingPlace(physics, pointer)) ?? placeNearMiddle(physics, bounds)
      player = new Player(stage, start)
    }
    all.pads = player ? WALKING : WATCHING
    all.look = player?.hooks.look
    all.camera = player?.hooks.camera
  }

  const all: SceneHooks = {
    ...hooks,
    pads: WATCHING,
    point(ray) {
      pointer = ray.clone()
    },
    key(code, isDown) {
      if (isDown && code === WALK_KEY) toggle()
      else player?.hooks.key(code, isDown)
    },
    frame(seconds) {
      if (!player) return
      player.hooks.frame(seconds)
      const isLost = physics.components.Transform.positionY[player.entity] < bounds.min.y - LOST_DEPTH
      if (isLost) teleport(physics, player.entity, { position: start })
    },
  }
  return all
}
