import { Raid } from '../game/raid.js'
import { defineScene } from '../stage/scene.js'

export default defineScene({
  title: 'Raid',
  description:
    'Reach the green exit. Jump and dash over the gap, ride the lift, kick the door in, throw a crate through the ' +
    'brick wall and shoot the red barrel. Change the backend whenever you like.',
  hint: 'Click to look with the mouse. W A S D: run. Space: jump. Shift: dash. F: kick. E: pick up. Click: shoot or throw.',
  camera: { position: [0, 1.65, 0], target: [0, 1.2, -10] },
  build: (stage) => new Raid(stage).hooks,
})
