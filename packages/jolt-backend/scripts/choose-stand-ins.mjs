// Decides which stand-ins fit the installed Jolt.

import { hashFunctions } from './wasm-format.mjs'

function findProblems({ functions, needs }, hashes, kept) {
  const problems = []
  for (const [build, wanted] of Object.entries(functions)) {
    const missing = wanted.filter(({ hash }) => !hashes[build].some((found) => found.startsWith(hash)))
    for (const { name, hash } of missing) problems.push(`${name} (${hash}) is not in the ${build} build`)
  }
  if (needs && !kept.some(({ name }) => name === needs)) problems.push(`it needs the ${needs}`)
  return problems
}

/**
 * Returns the stand-ins whose functions are all in `wasms`, which has Jolt's wasm for each build, and warns of the others.
 * One that misses a function in one build is dropped from both, so that both still give the same results.
 */
export function chooseStandIns(standIns, wasms, warn) {
  const hashes = Object.fromEntries(Object.entries(wasms).map(([build, wasm]) => [build, hashFunctions(wasm)]))
  const kept = []
  for (const standIn of standIns) {
    const problems = findProblems(standIn, hashes, kept)
    if (problems.length === 0) kept.push(standIn)
    else warn(`Dropped the stand-in "${standIn.name}", so Jolt's slower code runs: ${problems.join(', and ')}`)
  }
  return kept
}
