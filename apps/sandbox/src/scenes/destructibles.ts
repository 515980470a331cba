import { explode, installDestructibles, installImpactDamage, installProjectiles, raycast } from '@bitphys/core'
import { destructibleFromObject } from '@bitphys/three-sync'
import { cutMesh, destructibleFromMesh } from '@bitphys/three-sync/cut'
import { addComponent, query } from 'bitecs'
import { BoxGeometry, type BufferGeometry, Group, LatheGeometry, Mesh, Ray, Vector2, Vector3 } from 'three'
import { COLORS, paint } from '../stage/paint.js'
import { addGround, addProp, createInstances } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, sphere, turn } from '../stage/shapes.js'
import type { Stage } from '../stage/stage.js'

const BALL = sphere(0.3)
/** The radius at each height of a pot, in metres. */
const POT_PROFILE = [
  [0, 0],
  [0.2, 0],
  [0.38, 0.3],
  [0.36, 0.55],
  [0.18, 0.85],
  [0, 0.85],
]
/** Seconds that a swing lasts, and the m/s of its blade. */
const SWING = { seconds: 0.25, speed: 12 }
/** Where the tower's first leg stands, in metres, and its height in blocks. */
const TOWER = { x: 5.5, z: -2.5, levels: 10, legLevels: 6 }

function addMesh(stage: Stage, geometry: BufferGeometry, color: number, position: number[]): Mesh {
  const mesh = new Mesh(geometry, paint(color, 'faceted'))
  mesh.position.fromArray(position)
  mesh.castShadow = true
  mesh.receiveShadow = true
  stage.scene.add(mesh)
  return mesh
}

/** Cut once, and cloned for each pot. The last is a sensor, which anything breaks by entering it. */
function addPots(stage: Stage): void {
  const geometry = new LatheGeometry(
    POT_PROFILE.map(([radius, y]) => new Vector2(radius, y)),
    9,
  )
  const wholes = [0, 1, 2, 3].map((x) =>
    addMesh(stage, geometry, x < 3 ? COLORS.orange : COLORS.teal, [x * 1.2 - 6, 0, 2]),
  )
  const shards = cutMesh(wholes[0], { count: 12 })
  for (const [index, whole] of wholes.entries()) {
    const group = shards.clone()
    group.position.copy(whole.position)
    for (const shard of group.children) if (shard instanceof Mesh) shard.material = whole.material
    stage.scene.add(group)
    const kind = index < 3 ? { body: { mass: 5 } } : { collider: { sensor: true, density: 20 } }
    destructibleFromObject(stage.view, group, { whole, destructible: { minImpulse: 12, debrisLifetime: 15 }, ...kind })
  }
}

/** Six boards, each of which splinters in its turn. */
function addCrate(stage: Stage): void {
  const sides = [
    [1.2, 0.1, 1.2, 1],
    [0.1, 1, 1.2, 0],
    [1, 1, 0.1, 2],
  ]
  const boards = sides.flatMap(([x, y, z, axis]) =>
    [-0.55, 0.55].map((offset) => {
      const position = [4.5, 0.6, 2].map((value, index) => (index === axis ? value + offset : value))
      return addMesh(stage, new BoxGeometry(x, y, z), COLORS.yellow, position)
    }),
  )
  const group = new Group().add(...boards)
  stage.scene.add(group)
  const { pieces } = destructibleFromObject(stage.view, group, { body: { mass: 24 }, destructible: { minImpulse: 25 } })
  for (const [index, entity] of pieces.entries()) {
    destructibleFromMesh(stage.view, boards[index], {
      entity,
      count: 5,
      seed: index + 1,
      destructible: { minImpulse: 25 },
    })
  }
}

/** Four thin legs under a tank of blocks. It comes down when the last leg is cut. */
function addTower(stage: Stage): void {
  const block = new BoxGeometry(0.5, 0.5, 0.5)
  const group = new Group()
  for (let cell = 0; cell < 4 * 4 * TOWER.levels; cell++) {
    const [x, z, level] = [cell % 4, Math.floor(cell / 4) % 4, Math.floor(cell / 16)]
    const isLeg = level < TOWER.legLevels
    const edges = Number(x % 3 === 0) + Number(z % 3 === 0)
    if (edges < (isLeg ? 2 : 1)) continue
    const position = [TOWER.x + x / 2, 0.25 + level / 2, TOWER.z + z / 2]
    group.add(addMesh(stage, block, isLeg ? COLORS.stone : (x + z + level) % 2 ? COLORS.teal : COLORS.white, position))
  }
  stage.scene.add(group)
  destructibleFromObject(stage.view, group, {
    collider: { density: 40 },
    destructible: { radius: 0.4, minImpulse: 50 },
  })
}

export default defineScene({
  title: 'Destructibles',
  description:
    'The wall breaks where it is hit, and the tower falls when its four legs are shot out. The crate’s boards break again. The teal pot is a sensor: any touch breaks it.',
  hint: 'Click to use the weapon. Drag to orbit, or to carry a body.',
  camera: { position: [2, 4, 12], target: [1, 1.5, 0] },
  settings: { weapon: 'ball', budget: 200 },
  controls: {
    weapon: { label: 'weapon', choices: ['ball', 'bullet', 'swing', 'bomb'] },
    budget: { label: 'debris budget', min: 0, max: 300, step: 10 },
  },

  build(stage, settings) {
    const { physics, world, view } = stage
    const { Transform, Collider, Rigidbody } = physics.components
    const { Debris, setDebrisBudget } = installDestructibles(physics)
    const { Hitbox } = installImpactDamage(physics)
    const { Projectile } = installProjectiles(physics)
    addGround(stage)
    addPots(stage)
    addCrate(stage)
    addTower(stage)
    const wall = addMesh(stage, new BoxGeometry(8, 3.2, 0.25), COLORS.red, [-1, 1.6, -1])
    const looks = { count: 120, seed: 5, innerMaterial: paint(COLORS.white, 'faceted') }
    destructibleFromMesh(view, wall, {
      ...looks,
      collider: { density: 60 },
      destructible: { radius: 0.5, minImpulse: 50 },
    })

    const showBall = createInstances(stage, BALL, 20)
    const weapons: Record<string, (ray: Ray, target: Vector3) => void> = {
      ball({ origin, direction }) {
        const body = Rigidbody.with({ mass: 100, linearVelocity: direction.clone().multiplyScalar(30).toArray() })
        showBall(
          stage.spawn(Transform.with({ position: origin.toArray() }), Collider.with({ shape: BALL }), body),
          COLORS.white,
        )
      },
      bullet({ origin, direction }) {
        const velocity = direction.clone().multiplyScalar(400).toArray()
        stage.spawn(Transform.with({ position: origin.toArray() }), Projectile.with({ velocity, mass: 0.2 }))
      },
      swing(_, { x, y, z }) {
        const blade = addProp(stage, {
          shape: box(0.02, 0.08, 0.8),
          color: COLORS.white,
          position: [x - (SWING.speed * SWING.seconds) / 2, y, z],
          rotation: turn(0, 0, Math.PI / 2),
          collider: { sensor: true },
          body: { motion: 'kinematic', linearVelocity: [SWING.speed, 0, 0] },
        })
        addComponent(world, blade, Hitbox.with({ impulse: 60 }))
        addComponent(world, blade, Debris.with({ lifetime: SWING.seconds }))
      },
      bomb: (_, target) =>
        explode(physics, { center: target.toArray(), radius: 3, impulse: 600, maxSpeed: 10, blockedByWalls: true }),
    }
    weapons.ball(new Ray(new Vector3(0, 1.8, 9), new Vector3(0, 0.1, -1).normalize()), new Vector3())

    return {
      configure: () => setDebrisBudget(settings.budget),
      click(ray) {
        const hit = raycast(physics, {
          origin: ray.origin.toArray(),
          direction: ray.direction.toArray(),
          sensors: true,
        })
        weapons[settings.weapon](ray, ray.at(hit ? hit.distance - 0.05 : 15, new Vector3()))
      },
      readouts: { debris: () => query(world, [Debris]).length },
    }
  },
})
