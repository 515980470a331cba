import type { ImportResult } from '../result.js'

function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`
}

/** One line, such as `12 nodes, 3 bodies (20 kg), 5 colliders, 1 trigger, 2 joints, 0 warnings`. */
export function summarize({ scene, warnings }: ImportResult): string {
  const all = (name: string) => scene.nodes.flatMap(({ components }) => (components?.[name] ? [components] : []))
  const bodies = all('Rigidbody').filter(({ Rigidbody }) => Rigidbody?.motion !== 'static')
  const masses = bodies.flatMap(({ Rigidbody }) => Rigidbody?.mass ?? [])
  const kilograms = masses.reduce((sum, mass) => sum + mass, 0).toLocaleString('en-US')
  const unweighed = masses.length < bodies.length ? `, and ${bodies.length - masses.length} with no mass given` : ''
  const colliders = all('Collider')
  const triggerCount = colliders.filter(({ Collider }) => Collider?.sensor).length
  const rarities = {
    character: all('Character').length,
    destructible: all('Destructible').length,
    'ragdoll definition': scene.ragdolls?.length ?? 0,
  }
  return [
    counted(scene.nodes.length, 'node'),
    counted(bodies.length, 'body', 'bodies') + (masses.length > 0 ? ` (${kilograms} kg${unweighed})` : ''),
    counted(colliders.length - triggerCount, 'collider'),
    counted(triggerCount, 'trigger'),
    counted(all('Joint').length, 'joint'),
    ...Object.entries(rarities).flatMap(([name, count]) => (count > 0 ? [counted(count, name)] : [])),
    counted(warnings.length, 'warning'),
  ].join(', ')
}
