import { Quaternion, Vector3 } from 'three'
import { type Engine, type Heard, type Hit, type Host, jointFrames } from './engine.js'
import { CONTESTANTS, type Name } from './engines/index.js'
import type { Input, Scene } from './scene.js'
import { SCENES } from './scenes/index.js'

/** What one contestant made of one scene. */
export interface Outcome extends Partial<Heard> {
  /** Milliseconds for each timed frame; for its rays alone, if it has any. */
  times: number[]
  /** Metres, of the dynamic bodies at the end, and the same as the instance matrices have it. */
  meanHeight: number
  drawnHeight?: number
  hits: number
  hitDistance: number
  /** The widest gap of any joint after each turn, in millimetres. */
  gaps: number[]
}

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length

/** Plays a scene on an engine: the same frame loop and the same measurements for all. */
export class Player {
  private readonly hit: Hit = { index: 0, distance: 0.5, normalY: 0.5 }
  private readonly times: number[] = []
  private readonly gaps: number[] = []
  private frames = 0
  private hits = 0
  private distances = 0

  /** Builds the scene and warms up. */
  static async start(sceneName: string, name: Name, readWasm: Host['readWasm']): Promise<Player> {
    const scene = SCENES[sceneName]()
    const heard = { begun: 0, ended: 0 }
    const create = await CONTESTANTS[name]()
    return new Player(scene, await create(scene, { heard, readWasm }), heard)
  }

  private constructor(
    private readonly scene: Scene,
    private readonly engine: Engine,
    private readonly heard: Heard,
  ) {
    scene.bodies.forEach(engine.add)
    scene.joints?.forEach(engine.join)
    engine.prepare?.()
    for (let frame = 0; frame < scene.warmUp; frame++) this.frame(this.nextInput())
  }

  takeTurn(frames: number): void {
    for (const input of Array.from({ length: frames }, () => this.nextInput())) this.times.push(this.frame(input))
    if (this.scene.joints) this.gaps.push(this.widestGap())
  }

  finish(): Outcome {
    const { engine, times, gaps, hits } = this
    const { matrices } = engine
    const dynamic = this.scene.bodies.flatMap((body, index) => (body.motion ? [] : [index]))
    const meanHeight = mean(dynamic.map((index) => engine.pose(index).position[1]))
    const reports = matrices && { ...this.heard, drawnHeight: mean(dynamic.map((index) => matrices[16 * index + 13])) }
    return { times, gaps, meanHeight, hits, hitDistance: this.distances / Math.max(hits, 1), ...reports }
  }

  private nextInput(): Input {
    return this.scene.input?.(this.frames++) ?? {}
  }

  private frame({ replace = [], targets = [], rays }: Input): number {
    const { engine, hit } = this
    let start = performance.now()
    for (const { index } of replace) engine.remove(index)
    for (const { index, body } of replace) engine.add(body, index)
    for (const target of targets) engine.move(target)
    engine.step()
    if (rays) {
      start = performance.now()
      for (const ray of rays) {
        if (!engine.cast(ray, hit)) continue
        this.hits++
        this.distances += hit.distance
      }
    }
    return performance.now() - start
  }

  private widestGap(): number {
    const gaps = (this.scene.joints ?? []).map((joint) => {
      const [a, b] = jointFrames(joint, this.scene).map((frame, end) => {
        const { position, rotation } = this.engine.pose(end === 0 ? joint.parent : joint.child)
        return frame.position.applyQuaternion(new Quaternion(...rotation)).add(new Vector3(...position))
      })
      return a.distanceTo(b)
    })
    return 1000 * Math.max(...gaps)
  }
}
