import { hostPhysics } from '@bitphys/core/worker'
import { joltBackend } from '@bitphys/jolt-backend'
import { addComponent } from 'bitecs'
import { addBody, createStage } from '../frame/engines/bitphys.js'
import { type Game, SCENES } from './scenes.js'

hostPhysics<Game>(self, {
  create: (name) => createStage(SCENES[name](), joltBackend()),
  setup({ physics, Appearance, sendContacts }, name) {
    sendContacts()
    for (const [index, body] of SCENES[name]().bodies.entries()) {
      const entity = addBody(physics, body, false, false)
      if (body.motion !== 'static') addComponent(physics.world, entity, Appearance.with({ index }))
    }
  },
})
