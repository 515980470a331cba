import { getJointState, getRagdollParts, getRagdollState, getStats, getWorldTransform } from '@bitphys/core'
import { Raid } from '@bitphys/sandbox/game/raid'
import { createStage } from '@bitphys/sandbox/stage/stage'
import { removeEntity } from 'bitecs'
import { Euler, Quaternion } from 'three'
import { expect, onTestFinished, test } from 'vitest'
import { backends, onEachBackend } from '../context.js'

/** For each radian that the view turns. */
const PIXELS = 400

/** Plays the game through the keys and the mouse alone. */
async function sitDown(backend) {
  let raid: Raid
  const scene = {
    build(stage) {
      raid = new Raid(stage)
      return raid.hooks
    },
  }
  const stage = await createStage(scene, { backend, maxBodies: 512, maxEntities: 2048 })
  onTestFinished(() => stage.dispose())
  const place = (entity = raid.player.entity) => getWorldTransform(stage.physics, entity).position
  const wait = (seconds: number) => {
    for (let frame = 0; frame < seconds * 60; frame++) stage.frame(1 / 60)
  }
  function until(isDone: () => boolean) {
    for (let frame = 0; frame < 600 && !isDone(); frame++) stage.frame(1 / 60)
    expect(isDone(), `${isDone} at ${place()}`).toBe(true)
  }
  function lookAt(target: number[]) {
    const eyes = getWorldTransform(stage.physics, raid.player.head)
    const [x, y, z] = target.map((value, axis) => value - eyes.position[axis])
    const now = new Euler().setFromQuaternion(new Quaternion(...eyes.rotation), 'YXZ')
    raid.hooks.look((now.y - Math.atan2(-x, -z)) * PIXELS, (now.x - Math.atan2(y, Math.hypot(x, z))) * PIXELS)
  }
  function runTo(x: number, z: number) {
    stage.keys.add('KeyW')
    until(() => {
      lookAt([x, place(raid.player.head)[1], z])
      return Math.hypot(place()[0] - x, place()[2] - z) < 0.15
    })
    stage.keys.delete('KeyW')
  }
  return { stage, raid, place, wait, until, lookAt, runTo, press: (code: string) => raid.hooks.key(code, true) }
}

onEachBackend('the game', (backend) => {
  test.each([false, true])('can be finished (changing backend on the way: %s)', async (swaps) => {
    const { stage, raid, place, wait, until, lookAt, runTo, press } = await sitDown(backend)
    const swap = () =>
      swaps && stage.physics.setBackend(backends.find(({ name }) => name !== getStats(stage.physics).backend))
    wait(0.5)
    lookAt(place(raid.find('Pot')))
    raid.hooks.click()
    wait(0.3)
    expect(raid.shattered).toBe(1)

    runTo(0, -3.6)
    press('Space')
    runTo(0, -8.8)
    press('Space')
    runTo(0, -9.3)
    press('ShiftLeft')
    await swap()
    runTo(0, -19)
    const lift = raid.find('Lift')
    until(() => place(lift)[1] > 0)
    until(() => place(lift)[1] < 0)
    runTo(0, -21.5)
    until(() => place()[1] > 2.99)

    runTo(0, -25.8)
    press('KeyF')
    wait(0.1)
    await swap()
    wait(1)
    expect([getJointState(stage.physics, raid.find('Hinge')).active, raid.guards.limpCount]).toEqual([false, 1])
    // The door has knocked the guard down. He gets up where he can be seen, and takes more than one shot.
    const guard = raid.guards.entities[0]
    until(() => getRagdollState(stage.physics, guard) === 'powered')
    runTo(0, -27.8)
    const shots = [0, 1, 2, 3].filter(() => {
      if (raid.guards.deadCount > 0) return false
      lookAt(place(getRagdollParts(stage.physics, guard)[1].entity))
      raid.hooks.click()
      wait(0.5)
      return true
    })
    expect([raid.guards.deadCount, shots.length > 1]).toEqual([1, true])

    runTo(2.5, -29.8)
    lookAt(place(raid.level.findAll('Crate')[2]))
    press('KeyE')
    expect(raid.hands.isCarrying).toBe(true)
    lookAt([0, 4.6, -37])
    wait(1)
    raid.hooks.click()
    wait(0.6)
    await swap()
    wait(7)
    expect(raid.shattered).toBeGreaterThanOrEqual(2)

    // Through the hole that the crate has made.
    runTo(0, -35.5)
    runTo(0, -38)
    runTo(2, -38)
    lookAt(place(raid.find('Barrel')))
    raid.hooks.click()
    wait(2)
    expect([raid.guards.deadCount, raid.hooks.outcome()]).toEqual([3, undefined])
    runTo(0.5, -51)
    expect([raid.finishedAfter > 0, raid.falls]).toEqual([true, 0])
    expect(raid.hooks.outcome()).toMatch(/^You made it in \d+\.\d s, with 3 of 3 guards down$/)
  })

  test('a crate at the feet is kicked forward, not into the floor', async () => {
    const { stage, raid, place, wait, lookAt, runTo, press } = await sitDown(backend)
    const [crate] = raid.level.findAll('Crate')
    removeEntity(stage.world, raid.level.findAll('Crate')[1])
    runTo(-2.5, 1)
    runTo(-2.5, -1.2)
    lookAt(place(crate))
    press('KeyF')
    wait(0.1)
    // It starts at −2, and flies at the full 17 m/s.
    expect(place(crate)[2]).toBeCloseTo(-3.7, 1)
    expect(place(crate)[1]).toBeGreaterThan(0.4)
  })

  test('the gap is too wide without a dash, and a fall leads back to the start', async () => {
    const { stage, raid, place, wait, until, runTo, press } = await sitDown(backend)
    runTo(0, -3.6)
    press('Space')
    runTo(0, -8.8)
    press('Space')
    stage.keys.add('KeyW')
    until(() => raid.falls === 1)
    stage.keys.clear()
    wait(0.5)
    expect(Math.hypot(...place())).toBeLessThan(0.1)
  })
})
