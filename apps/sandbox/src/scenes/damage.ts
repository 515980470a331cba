import { addImpulse, installImpactDamage } from '@bitphys/core'
import { addComponents, removeEntity } from 'bitecs'
import type { Group } from 'three'
import { createBar, createNumber } from '../stage/gauges.js'
import { COLORS, rainbow } from '../stage/paint.js'
import { addGround, addProp } from '../stage/props.js'
import { defineScene } from '../stage/scene.js'
import { box, turn } from '../stage/shapes.js'

const MAX_HEALTH = 100
/** With this many, one of them is tossed up in place of a new one. */
const MAX_CRATES = 24
/** N·s. */
const TOSS = [0, 200, 0]
/** How long a number floats up, and its m/s. */
const NUMBER = { seconds: 1.2, speed: 1.2 }

export default defineScene({
  title: 'Impact damage',
  description: `Crates of 20 kg are hurt by what hits them, and vanish at no health. Lying under others does no harm. While there are ${MAX_CRATES}, they are tossed up in turn and no new one falls.`,
  camera: { position: [3, 6, 13], target: [0, 1.5, 0] },
  settings: { minImpulse: 30, damagePerImpulse: 0.7 },
  controls: {
    minImpulse: { label: 'minImpulse (N·s)', min: 0, max: 200, step: 5 },
    damagePerImpulse: { label: 'damagePerImpulse', min: 0, max: 2, step: 0.1 },
  },

  build(stage, settings) {
    const { physics, world, scene } = stage
    const { RenderTransform } = physics.components
    const { Health, ImpactDamage, onDamage, onDeath } = installImpactDamage(physics)
    addGround(stage)
    addProp(stage, { shape: box(2, 0.15, 2), position: [-3, 1.5, 0], rotation: turn(0, 0, -0.5), color: COLORS.stone })

    const crates = new Map<number, ReturnType<typeof createBar>>()
    const numbers = new Set<{ digits: Group; since: number; y: number }>()
    let dropped = 0
    let destroyed = 0
    let tossed = 0

    stage.every(0.5, () => {
      if (crates.size === MAX_CRATES) {
        addImpulse(physics, [...crates.keys()][tossed++ % MAX_CRATES], TOSS)
        return
      }
      const position = [stage.random(-4, 4), stage.random(4, 8), stage.random(-1.5, 1.5)]
      const rotation = turn(0, stage.random(0, 2), dropped % 2 === 0 ? 0 : stage.random())
      const crate = addProp(stage, {
        shape: box(0.5),
        position,
        rotation,
        color: rainbow(dropped++),
        body: { mass: 20 },
      })
      addComponents(world, crate, Health.with({ max: MAX_HEALTH }), ImpactDamage.with(settings))
      const gauge = createBar()
      scene.add(gauge.bar)
      crates.set(crate, gauge)
    })

    onDamage(({ amount, point }) => {
      const digits = createNumber(Math.ceil(amount))
      digits.position.fromArray(point)
      scene.add(digits)
      numbers.add({ digits, since: stage.time, y: point[1] + 1.5 })
    })
    onDeath(({ entity }) => {
      destroyed++
      crates.get(entity)?.bar.removeFromParent()
      crates.delete(entity)
      removeEntity(world, entity)
    })

    return {
      configure() {
        for (const crate of crates.keys()) addComponents(world, crate, ImpactDamage.with(settings))
      },
      draw() {
        const { positionX, positionY, positionZ } = RenderTransform
        for (const [crate, { bar, fill }] of crates) {
          bar.position.set(positionX[crate], positionY[crate] + 0.9, positionZ[crate])
          fill(Health.current[crate] / MAX_HEALTH)
        }
        for (const number of numbers) {
          const age = stage.time - number.since
          number.digits.position.y = number.y + age * NUMBER.speed
          if (age < NUMBER.seconds) continue
          number.digits.removeFromParent()
          numbers.delete(number)
        }
      },
      readouts: { dropped: () => dropped, crates: () => `${crates.size} of ${MAX_CRATES}`, destroyed: () => destroyed },
    }
  },
})
