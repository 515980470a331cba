// What the page has in place of the modules of Vitest and Node that the scenes' context imports.

const cleanUps: (() => void)[] = []

export const onTestFinished = (cleanUp: () => void) => cleanUps.push(cleanUp)

export function finishTest() {
  for (const cleanUp of cleanUps.splice(0)) cleanUp()
}

function unavailable(): never {
  throw new Error('A golden scene must run in a page too')
}

export { unavailable as describe, unavailable as expect, unavailable as resolve }
