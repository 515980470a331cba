import { ammoBackend } from '@bitphys/ammo-backend'
import { joltBackend } from '@bitphys/jolt-backend'
import { Physics } from '@bitphys/react'
import { Canvas } from '@react-three/fiber'
import { Component, Profiler, Suspense } from 'react'
import { listed, probe } from './probe.js'
import { Scene } from './scene.jsx'

class Boundary extends Component {
  state = {}
  static getDerivedStateFromError = (error) => ({ error })
  render() {
    return this.state.error ? <p role="alert">{this.state.error.code}</p> : this.props.children
  }
}

const BACKENDS = {
  jolt: () => joltBackend(),
  ammo: () => ammoBackend(),
  missing: () => ammoBackend({ wasmUrl: '/missing.wasm' }),
}

/** No Suspense lies between the canvas and the physics, so the canvas itself suspends. */
function Game({ backend, level }) {
  return (
    <Canvas
      frameloop="demand"
      camera={{ position: [0, 0.5, 6] }}
      gl={{ preserveDrawingBuffer: true, antialias: false }}
      flat
    >
      <Profiler id="physics" onRender={() => probe.renders++}>
        <Physics key={level} backend={listed(BACKENDS[backend]())} gravity={[0, -20, 0]}>
          <Scene />
        </Physics>
      </Profiler>
    </Canvas>
  )
}

export function App({ backend = 'jolt', level = 0, isShown = true }) {
  return (
    <Boundary>
      <Suspense fallback="Loading">{isShown && <Game backend={backend} level={level} />}</Suspense>
    </Boundary>
  )
}
