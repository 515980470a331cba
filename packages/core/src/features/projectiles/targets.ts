import { check, type FeatureState, type Value } from '../../api/index.js'

type SensorTest = (sensor: number) => boolean

/** Says which sensors projectiles hit as if they were solid, such as hitboxes. */
export class SensorTargets {
  /** A copy of the state shares this list, so each change replaces it. */
  private readonly tests: Value<readonly { readonly isTarget: SensorTest }[]>

  constructor(state: FeatureState) {
    this.tests = state.value([])
  }

  /** Returns the function that removes it. */
  readonly add = (isTarget: SensorTest): (() => void) => {
    const { tests } = this
    const test = { isTarget: check.callback<SensorTest>(isTarget, 'addProjectileTargets') }
    tests.value = [...tests.value, test]
    return () => {
      tests.value = tests.value.filter((other) => other !== test)
    }
  }

  readonly has = (sensor: number): boolean => {
    const tests = this.tests.value
    for (let i = 0; i < tests.length; i++) if (tests[i].isTarget(sensor)) return true
    return false
  }
}
