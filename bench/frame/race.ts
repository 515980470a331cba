import { CONTESTANTS, isName, type Name } from './engines/index.js'
import type { Outcome } from './player.js'
import { SCENES } from './scenes/index.js'

/** A player in a process or a page of its own, so that it meets no other's compiled code or garbage. */
export interface RemotePlayer {
  takeTurn(frames: number): Promise<unknown>
  /** Also ends the process or page. */
  finish(): Promise<Outcome>
}

export type StartPlayer = (scene: string, name: Name) => Promise<RemotePlayer>

/** One scene, played once by each contestant. */
export type Run = Map<Name, Outcome>

/** They take short turns, so that whatever else the machine does slows them alike. */
async function race(sceneName: string, names: readonly Name[], start: StartPlayer): Promise<Run> {
  const { frames, bodies } = SCENES[sceneName]()
  // A sensor tells nothing to an engine without a listener.
  const able = names.filter((name) => !(name.startsWith('bare') && bodies.some((body) => body.sensor)))
  const players = await Promise.all(able.map((name) => start(sceneName, name)))
  const turn = Math.max(5, Math.round(frames / 30))
  for (let done = 0; done < frames; done += turn) for (const player of players) await player.takeTurn(turn)
  const outcomes = await Promise.all(players.map((player) => player.finish()))
  return new Map(able.map((name, index) => [name, outcomes[index]]))
}

/** Races the scenes and contestants that the patterns `SCENE` and `ONLY` pick, `RUNS` times each. */
export async function* raceScenes(start: StartPlayer, only: string): AsyncGenerator<[scene: string, runs: Run[]]> {
  const { SCENE = '.', ONLY = only, RUNS = '3' } = process.env
  const names = Object.keys(CONTESTANTS).filter(isName)
  const picked = names.filter((name) => new RegExp(ONLY).test(name))
  for (const scene of Object.keys(SCENES).filter((name) => new RegExp(SCENE).test(name))) {
    const runs: Run[] = []
    while (runs.length < Number(RUNS)) runs.push(await race(scene, picked, start))
    yield [scene, runs]
  }
}
