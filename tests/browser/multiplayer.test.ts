import { once } from 'node:events'
import type { AddressInfo } from 'node:net'
import { type Backend, findByNetworkId, getNetworkId, getStats, installDestructibles } from '@bitphys/core'
import { Client } from '@bitphys/sandbox/net/client'
import { BUTTONS } from '@bitphys/sandbox/net/game'
import { Line } from '@bitphys/sandbox/net/line'
import { Server } from '@bitphys/sandbox/net/server'
import { getComponent, query } from 'bitecs'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { WebSocket, WebSocketServer } from 'ws'
import { backends, type Context, createContext, expectNear, seededRandom } from '../parity/context.js'

/** The sandbox's server behind a real socket. Time passes only in `play`, so a slow machine changes nothing. */
async function host(backend: Backend) {
  const context = await createContext(backend)
  const server = new Server(context.physics)
  const sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 })
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate()
    sockets.close()
  })
  sockets.on('connection', (socket) => {
    const connection = server.connect((bytes) => socket.send(bytes))
    if (!connection) return socket.close()
    socket.on('message', (data) => connection.receive(String(data)))
    socket.on('close', connection.close)
  })
  await once(sockets, 'listening')
  const url = `ws://127.0.0.1:${(sockets.address() as AddressInfo).port}`
  const random = seededRandom(3)
  const guests: Awaited<ReturnType<typeof join>>[] = []

  /** The lines add their delay and loss to what the socket carries. */
  async function join(clientBackend: Backend, quality: { delay: number; loss: number }) {
    const own = await createContext(clientBackend)
    const socket = new WebSocket(url)
    await once(socket, 'open')
    const outward = new Line<string>(quality, random, (text) => socket.send(text))
    const client = new Client(own.physics, outward.send)
    const inward = new Line<Uint8Array>(quality, random, (bytes) => client.receive(bytes))
    socket.on('message', inward.send)
    const guest = { ...own, client, socket, lines: [inward, outward] }
    guests.push(guest)
    return guest
  }

  async function play(frames: number) {
    for (let frame = 0; frame < frames; frame++) {
      context.run(1)
      for (const { client, socket, lines } of guests) {
        if (socket.readyState !== WebSocket.OPEN) continue
        // A pong comes after all that either side has sent before.
        socket.ping()
        await once(socket, 'pong')
        for (const line of lines) line.advance(1 / 60)
        client.update(1 / 60)
      }
    }
  }

  return { ...context, server, join, play }
}

function expectInStep(server: Context, client: Context) {
  const entities = query(server.world, [server.Collider])
  expect(query(client.world, [client.Collider]).length).toBe(entities.length)
  for (const entity of entities) {
    const twin = findByNetworkId(client.physics, getNetworkId(server.physics, entity) ?? -1) ?? 0
    expectNear(client.position(twin), server.position(entity), 1e-3)
    expect(client.Collider.enabled[twin]).toBe(server.Collider.enabled[entity])
  }
}

function countBroken({ world, physics }: Context) {
  const { Destructible } = installDestructibles(physics)
  return [...query(world, [Destructible])].filter((panel) => getComponent(world, panel, Destructible).broken).length
}

describe("the sandbox's server over a WebSocket", () => {
  const [backend, otherBackend] = backends

  it('keeps a predicting client in step, and a late one on the other engine', async () => {
    const game = await host(backend)
    const first = await game.join(backend, { delay: 80, loss: 10 })
    await game.play(90)
    const [hero] = query(game.world, [game.server.game.Player])
    const twin = () => query(first.world, [first.client.game.Player])[0]

    // Its own player answers at once, and the server then goes the same way.
    const start = game.position(hero)
    const predicted = new Map<number, number[]>()
    first.client.input = BUTTONS.up + BUTTONS.jump
    await game.play(3)
    expect(first.position(twin())[2]).toBeLessThan(start[2] - 0.1)
    expect(game.position(hero)).toEqual(start)
    for (let frame = 0; frame < 30; frame++) {
      predicted.set(first.physics.ticks, first.position(twin()))
      await game.play(1)
      const guess = predicted.get(game.physics.ticks)
      if (guess) expectNear(guess, game.position(hero), 1e-4)
    }
    expect(game.position(hero)[2]).toBeLessThan(start[2] - 1)

    first.client.input = BUTTONS.throw
    await game.play(50)
    first.client.input = 0
    expect(countBroken(game)).toBeGreaterThan(0)
    const second = await game.join(otherBackend, { delay: 150, loss: 25 })
    for (const text of [
      '',
      '{',
      'null',
      '{"serial":1,"tick":1e99,"inputs":[1]}',
      '{"serial":0,"tick":0,"inputs":[99]}',
    ]) {
      second.socket.send(text)
    }
    await game.play(40)
    expect(countBroken(second)).toBe(countBroken(game))
    const crates = () => [...query(game.world, [game.Rigidbody])].slice(0, 6).map(game.position)
    const before = crates()
    for (const [input, frames] of [
      [BUTTONS.right, 18],
      [BUTTONS.up, 60],
      [0, 400],
    ]) {
      second.client.input = input
      await game.play(frames)
    }
    expect(crates()).not.toEqual(before)

    // The wall has been built anew, and all has come to rest: nothing is sent, and nobody rewinds.
    const guests = [first, second]
    for (const { client } of guests) Object.assign(client.counts, { states: 0, corrections: 0, bytes: 0 })
    await game.play(60)
    for (const guest of guests) {
      expectInStep(game, guest)
      const { states, corrections, bytes } = guest.client.counts
      expect([countBroken(guest), corrections, getStats(guest.physics).awakeBodies]).toEqual([0, 0, 0])
      expect(states).toBeGreaterThan(8)
      expect(bytes / states).toBeLessThan(16)
    }

    second.socket.close()
    await vi.waitFor(() => expect(query(game.world, [game.server.game.Player]).length).toBe(1), { timeout: 20_000 })
    await game.play(30)
    expectInStep(game, first)
  }, 120_000)
})
