import { isRecord, refuse } from '../base/checks.js'

/** One end of a channel: a `Worker`, a worker's `self` or `parentPort`, or a `MessagePort`, in a browser or in Node. */
export interface Port {
  postMessage(message: unknown): void
}

type Listener = (event: never) => void

/** Node's `Worker` is an `EventEmitter`, and all the others are an `EventTarget`. */
interface AnyPort {
  postMessage(message: unknown, transfer: readonly object[]): void
  addEventListener?(type: string, listener: Listener): void
  removeEventListener?(type: string, listener: Listener): void
  on?(type: string, listener: Listener): void
  off?(type: string, listener: Listener): void
  start?(): void
  terminate?(): void
  close?(): void
}

function isPort(value: unknown): value is AnyPort {
  return isRecord(value) && typeof value.postMessage === 'function' && ('addEventListener' in value || 'on' in value)
}

/** An `ErrorEvent` or a `PromiseRejectionEvent`. A script that fails to load gives a plain event. */
interface FailureEvent {
  error?: unknown
  reason?: unknown
  message?: string
  preventDefault(): void
}

/** A port that sends `Out` and receives `In`. It passes over the game's own messages. */
export class Channel<In, Out> {
  private readonly port: AnyPort
  private readonly listeners: [string, Listener][] = []

  constructor(port: Port, field: string) {
    this.port = isPort(port) ? port : refuse(field, "a Worker, a worker's self or parentPort, or a MessagePort", port)
  }

  post(message: Out, transfer: readonly object[] = []): void {
    this.port.postMessage(message, transfer)
  }

  onMessage(receive: (message: In) => void): void {
    const filter = (message: In): void => {
      if (isRecord(message) && 'bitphys' in message) receive(message)
    }
    this.listen('message', this.port.addEventListener ? (event: { data: In }) => filter(event.data) : filter)
    this.port.start?.()
  }

  /** Hears what the worker has left uncaught, on its `self` or else on its `Worker`. */
  onUncaught(receive: (thrown: unknown) => void): void {
    const take = (event: FailureEvent): void => {
      event.preventDefault()
      receive(event.error ?? event.reason ?? event.message ?? 'its script was not loaded')
    }
    this.listen('error', this.port.addEventListener ? take : receive)
    this.listen('unhandledrejection', take)
  }

  /** Hears that the other end has gone. Browsers do not tell that of a worker. */
  onClose(receive: () => void): void {
    this.listen('exit', receive)
    this.listen('close', receive)
  }

  stopListening(): void {
    for (const [type, listener] of this.listeners.splice(0)) {
      if (this.port.removeEventListener) this.port.removeEventListener(type, listener)
      else this.port.off?.(type, listener)
    }
  }

  /** Ends the worker, or closes the port. */
  close(): void {
    this.stopListening()
    if (this.port.terminate) this.port.terminate()
    else this.port.close?.()
  }

  private listen(type: string, listener: Listener): void {
    this.listeners.push([type, listener])
    if (this.port.addEventListener) this.port.addEventListener(type, listener)
    else this.port.on?.(type, listener)
  }
}
