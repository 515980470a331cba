import { Callbacks } from '../../base/callbacks.js'
import * as check from '../../base/checks.js'
import { PhysicsError } from '../../base/errors.js'
import type { Faults } from '../../base/faults.js'
import { cannotSend, createFaults } from '../errors.js'
import { CODECS } from '../inspection.js'
import { CONTACT_EVENTS, type Frame, type GameTypes, type Ready, type ToPage, type ToWorker } from '../messages.js'
import type { Channel } from '../port.js'
import { FramePlayer } from './frame-player.js'
import { PlaybackClock } from './playback-clock.js'
import type { RemotePhysics } from './remote-physics.js'

const ENTITY_EVENTS = ['added', 'changed', 'removed'] as const
/** The most of the worker's errors that wait for one `update`. A hidden page calls none. */
const MAX_WAITING_ERRORS = 1000

/** A plain object must hold these callbacks alone, which catches a misspelt one. An instance of a class may hold anything. */
function checkListener(listener: unknown, events: readonly string[]): void {
  const isInstance = check.isRecord(listener) && Object.getPrototypeOf(listener) !== Object.prototype
  const callbacks = isInstance ? Object.fromEntries(events.map((event) => [event, listener[event]])) : listener
  check.settings(Object.fromEntries(events.map((event) => [event, check.orNull(check.callback)])))(
    callbacks,
    'listener',
  )
}

function removeAll(stops: readonly (() => void)[]): () => void {
  return () => {
    for (const stop of stops) stop()
  }
}

/** What stands behind a `RemotePhysics`. */
export class Connection<Game extends GameTypes> {
  readonly remote: RemotePhysics<Game>
  /** The worker sends nothing more. What it has sent is still played. */
  hasEnded = false
  private readonly clock = new PlaybackClock()
  private readonly faults: Faults
  private readonly player: FramePlayer<Game>
  private readonly onDispose: Callbacks<void>
  private requested = 0
  private waitingErrors = 0
  private isUpdating = false
  private isDisposed = false

  constructor(
    private readonly channel: Channel<ToPage<Game>, ToWorker<Game>>,
    private readonly options: Ready,
    private readonly onError: ((error: PhysicsError) => void) | undefined,
  ) {
    this.faults = createFaults(onError)
    this.player = new FramePlayer(options, this.faults)
    this.onDispose = new Callbacks('onDispose', this.faults)
    this.remote = this.present()
  }

  receive(frame: Frame<Game>): void {
    if (this.isDisposed) return
    this.player.queue.push(frame)
    this.clock.received = frame.end
  }

  report(error: PhysicsError): void {
    if (this.onError) this.onError(error)
    else if (this.waitingErrors++ < MAX_WAITING_ERRORS) this.faults.add(error)
  }

  private live(): FramePlayer<Game> {
    if (this.isDisposed) throw new PhysicsError('disposed', 'This remote physics has been disposed')
    return this.player
  }

  private update(seconds: number): void {
    const player = this.live()
    const { clock } = this
    if (this.isUpdating) throw new PhysicsError('invalid-state', 'update was called inside one of its own callbacks')
    const frameTime = Math.min(check.nonNegative(seconds, 'seconds'), this.options.maxFrameTime)
    clock.advance(frameTime, this.remote.paused)
    // Asking comes first, so that the worker ticks while the page draws.
    if (!this.hasEnded) this.request()
    player.lists.advance(frameTime)
    this.isUpdating = true
    player.play(clock.drawn)
    this.isUpdating = false
    this.waitingErrors = 0
    if (this.hasEnded && player.queue.length === 0) this.dispose()
    this.faults.deliver()
  }

  private request(): void {
    const { player } = this
    const { target, received } = this.clock
    const poll = this.remote.paused && !player.isPolling
    if (!poll && target <= Math.max(received, this.requested)) return
    const buffers = player.spentBuffers.splice(0)
    player.isPolling ||= poll
    this.requested = target
    this.channel.post({ bitphys: 'advance', time: target, poll, buffers, lists: player.lists.wanted }, buffers)
  }

  private send(input: Game['input'], transfer: readonly object[] = []): void {
    this.live()
    try {
      this.channel.post({ bitphys: 'input', input }, transfer)
    } catch (cause) {
      throw cannotSend('send: input', input, cause)
    }
  }

  private dispose(): void {
    if (this.isDisposed) return
    this.isDisposed = true
    this.player.clear()
    if (!this.hasEnded) this.channel.post({ bitphys: 'dispose' })
    this.onDispose.run()
    this.onDispose.clear()
    if (!this.isUpdating) this.faults.deliver()
  }

  private present(): RemotePhysics<Game> {
    const { player, faults } = this
    const { maxEntities, slotMask } = this.options
    return {
      isRemote: true,
      components: { RenderTransform: player.poses.store },
      maxEntities,
      slotOf: (entity) => entity & slotMask,
      get ticks() {
        return player.frame?.ticks ?? 0
      },
      get alpha() {
        return player.poses.alpha
      },
      get isReplaying() {
        return player.isReplaying
      },
      paused: false,
      update: (seconds) => this.update(seconds),
      send: (input, transfer) => this.send(input, transfer),
      onEvent: (callback) => this.live().hooks.event.add(callback),
      addEntityListener: (listener) => {
        const { hooks, appearances } = this.live()
        checkListener(listener, ENTITY_EVENTS)
        for (const [entity, appearance] of appearances) {
          try {
            listener.added?.(entity, appearance)
          } catch (thrown) {
            faults.addAbout('A callback of addEntityListener', thrown, entity)
          }
        }
        return removeAll(ENTITY_EVENTS.map((name) => hooks[name].add((entity, data) => listener[name]?.(entity, data))))
      },
      addContactListener: (listener) => {
        const { contactHooks } = this.live()
        checkListener(listener, CONTACT_EVENTS)
        return removeAll(CONTACT_EVENTS.map((name, i) => contactHooks[i].add((contact) => listener[name]?.(contact))))
      },
      onOriginShift: (callback) => this.live().hooks.shift.add(callback),
      getAppearance: (entity) => player.appearances.get(entity),
      onRenderTransforms: (callback) => this.live().hooks.drawn.add(callback),
      inspect: (list, visit) => {
        check.oneOf(Object.keys(CODECS))(list, 'inspect: list')
        this.live().lists.forEach(list, player.poses.alpha, visit)
      },
      onDispose: (callback) => {
        this.live()
        return this.onDispose.add(callback)
      },
      dispose: () => this.dispose(),
    }
  }
}
