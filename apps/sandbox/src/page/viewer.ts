import {
  BatchedMesh,
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  InstancedMesh,
  Line,
  Mesh,
  NeutralToneMapping,
  PerspectiveCamera,
  type Ray,
  Raycaster,
  type Scene,
  Vector2,
  WebGLRenderer,
} from 'three'
import { OrbitControls } from 'three/addons/controls/OrbitControls.js'
import type { Overview } from '../stage/scene.js'
import type { Stage } from '../stage/stage.js'

const SKY = 0x273147
/** Degrees from the bottom of a wide picture to its top. */
const FIELD_OF_VIEW = 48
/** A picture narrower than this, as half of the split view is, is zoomed out to keep its sides. */
const MIN_ASPECT = 1.1
/** Metres from the middle of a scene within which there are shadows, by default. */
const SHADOW_REACH = 22
/** Metres to which the camera can back away, unless it starts farther. */
const ORBIT_REACH = 100
const MAX_PIXEL_RATIO = 2

/** Draws stages through one camera: side by side, or one below the other if the canvas is upright. */
export class Viewer {
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.1, 400)
  readonly orbit: OrbitControls
  private readonly renderer: WebGLRenderer
  private readonly raycaster = new Raycaster()
  private readonly size = new Vector2()
  private columns = 1
  private rows = 1

  constructor(readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true })
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, MAX_PIXEL_RATIO))
    this.renderer.shadowMap.enabled = true
    this.renderer.toneMapping = NeutralToneMapping
    this.renderer.setScissorTest(true)
    this.orbit = new OrbitControls(this.camera, canvas)
    this.orbit.maxPolarAngle = Math.PI / 2
  }

  aim({ position, target, reach = 0 }: Overview): void {
    this.camera.position.fromArray(position)
    this.orbit.target.fromArray(target)
    this.orbit.maxDistance = Math.max(ORBIT_REACH, reach, 2 * this.camera.position.distanceTo(this.orbit.target))
    this.camera.far = 4 * this.orbit.maxDistance
    this.orbit.update()
    this.orbit.saveState()
    this.camera.updateMatrixWorld()
  }

  /** Gives a scene its sky and lights. */
  light(scene: Scene, shadowReach = SHADOW_REACH): void {
    const sun = new DirectionalLight(0xfff1de, 2.6)
    sun.position.set(-14, 30, 18)
    sun.castShadow = true
    // Shadows finer than the picture would cost time and show nothing.
    sun.shadow.mapSize.setScalar(this.canvas.clientHeight * devicePixelRatio > 500 ? 2048 : 512)
    sun.shadow.normalBias = (0.04 * shadowReach) / SHADOW_REACH
    sun.shadow.radius = 2
    const reach = { left: -shadowReach, right: shadowReach, top: shadowReach, bottom: -shadowReach, far: 80 }
    Object.assign(sun.shadow.camera, reach)
    scene.add(sun, new HemisphereLight(0xd4e2ff, 0x77706c, 1.8))
    scene.background = new Color(SKY)
    scene.fog = new Fog(SKY, 25, 110)
  }

  /** Frees what a scene holds on the graphics card, except its materials, which scenes share. */
  free(scene: Scene): void {
    scene.traverse((node) => {
      if (node instanceof Mesh || node instanceof Line) node.geometry.dispose()
      if (node instanceof InstancedMesh || node instanceof BatchedMesh || node instanceof DirectionalLight)
        node.dispose()
    })
  }

  render(stages: readonly Stage[]): void {
    const { renderer, camera } = this
    const { clientWidth, clientHeight } = this.canvas
    const { width, height } = renderer.getSize(this.size)
    if (width !== clientWidth || height !== clientHeight) renderer.setSize(clientWidth, clientHeight, false)

    this.setOrbiting(!stages.some((stage) => stage.hooks.camera))
    const count = Math.max(1, stages.length)
    this.rows = clientHeight >= clientWidth ? count : 1
    this.columns = count / this.rows
    const [paneWidth, paneHeight] = [clientWidth / this.columns, clientHeight / this.rows]
    camera.aspect = paneWidth / paneHeight
    camera.zoom = Math.min(1, camera.aspect / MIN_ASPECT)
    camera.updateProjectionMatrix()
    if (stages.length === 0) {
      renderer.setScissor(0, 0, clientWidth, clientHeight)
      renderer.clear()
    }
    stages.forEach((stage, pane) => {
      stage.hooks.camera?.(camera)
      const [left, bottom] = [(pane % this.columns) * paneWidth, (this.rows - 1 - (pane % this.rows)) * paneHeight]
      renderer.setViewport(left, bottom, paneWidth, paneHeight)
      renderer.setScissor(left, bottom, paneWidth, paneHeight)
      renderer.render(stage.scene, camera)
    })
  }

  /** A scene's own camera leaves the orbit as it was. */
  private setOrbiting(orbits: boolean): void {
    if (orbits === this.orbit.enabled) return
    if (orbits) this.orbit.reset()
    else this.orbit.saveState()
    this.orbit.enabled = orbits
  }

  /** The ray under the pointer, in the pane in which `start` happened. The result is reused. */
  rayAt({ clientX, clientY }: MouseEvent, start: MouseEvent): Ray {
    const { left, top, width, height } = this.canvas.getBoundingClientRect()
    const [paneWidth, paneHeight] = [width / this.columns, height / this.rows]
    const x = (clientX - left) / paneWidth - Math.floor((start.clientX - left) / paneWidth)
    const y = (clientY - top) / paneHeight - Math.floor((start.clientY - top) / paneHeight)
    this.raycaster.setFromCamera(new Vector2(2 * x - 1, 1 - 2 * y), this.camera)
    return this.raycaster.ray
  }

  /** The ray through the middle of a pane. The result is reused. */
  rayAhead(): Ray {
    this.raycaster.setFromCamera(new Vector2(), this.camera)
    return this.raycaster.ray
  }
}
