import { addImpulse, getMassProperties, getWorldTransform, isSleeping } from '@bitphys/core'
import { Collider, Rigidbody, usePhysics, useSetup } from '@bitphys/react'
import { useFrame } from '@react-three/fiber'
import { getAllEntities } from 'bitecs'
import { useRef } from 'react'
import { probe } from './probe.js'

export function Scene() {
  const physics = usePhysics()
  const crate = useRef(null)
  useFrame(() => probe.frames++)
  useSetup(() => {
    probe.setups.push('first')
    probe.worlds.push(new WeakRef(physics))
    probe.read = () => ({
      entities: getAllEntities(physics.world).length,
      position: getWorldTransform(physics, crate.current).position,
      mass: Math.round(getMassProperties(physics, crate.current).mass),
      isSleeping: isSleeping(physics, crate.current),
    })
    return () => delete probe.read
  }, [physics])
  return (
    <>
      <Rigidbody
        ref={crate}
        position={[0, 2, 0]}
        mass={10}
        onClick={() => addImpulse(physics, crate.current, [0, 50, 0])}
        onContactAdded={() => probe.landings++}
      >
        <mesh>
          <boxGeometry />
          <meshBasicMaterial color="red" />
        </mesh>
      </Rigidbody>
      <Collider position={[0, -0.5, 0]} shape={{ type: 'box', halfExtents: [5, 0.5, 5] }} />
    </>
  )
}
