import { MANIFOLD_COUNT, MANIFOLD_POINTS, POINT_ARM, POINT_FRICTION, POINT_IMPULSE, POINT_WORDS } from '../src/records'
import { addVector, field, get, getInt, set } from './heap'

export function passImpulses(from: usize, to: usize): void {
  const end = field(to, MANIFOLD_POINTS + getInt(to, MANIFOLD_COUNT) * POINT_WORDS)
  for (let old = 0; old < getInt(from, MANIFOLD_COUNT); old++) {
    const source = field(from, MANIFOLD_POINTS + old * POINT_WORDS)
    if (get(source, POINT_IMPULSE) === 0) continue
    let nearest = field(to, MANIFOLD_POINTS)
    let least = f64.MAX_VALUE
    for (let point = nearest; point < end; point = field(point, POINT_WORDS)) {
      const x = get(point, POINT_ARM) - get(source, POINT_ARM)
      const y = get(point, POINT_ARM + 1) - get(source, POINT_ARM + 1)
      const z = get(point, POINT_ARM + 2) - get(source, POINT_ARM + 2)
      const squared = x * x + y * y + z * z
      if (squared >= least) continue
      least = squared
      nearest = point
    }
    set(nearest, POINT_IMPULSE, get(nearest, POINT_IMPULSE) + get(source, POINT_IMPULSE))
    const friction = field(source, POINT_FRICTION)
    addVector(nearest, POINT_FRICTION, get(friction, 0), get(friction, 1), get(friction, 2))
  }
}
