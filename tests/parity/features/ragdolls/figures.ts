import { existsSync, readFileSync } from 'node:fs'
import {
  type Backend,
  getRagdollParts,
  getWorldTransform,
  installRagdolls,
  isSleeping,
  type PhysicsOptions,
  type RagdollSettings,
  type TransformSettings,
} from '@bitphys/core'
import { createDummy } from '@bitphys/sandbox/figures/dummy'
import { createDummyClips } from '@bitphys/sandbox/figures/dummy-clips'
import { type BindRagdollOptions, bindRagdoll, createThreeSync, ragdollFromSkeleton } from '@bitphys/three-sync'
import { addComponent } from 'bitecs'
import { type AnimationClip, AnimationMixer, type Object3D, Quaternion, Scene, Texture, Vector3 } from 'three'
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'
import { clone } from 'three/addons/utils/SkeletonUtils.js'
import { createContext } from '../../context.js'

export interface Figure {
  name: string
  /** Never changed: `addFigure` takes a copy. */
  model: Object3D
  clips: AnimationClip[]
}

export const dummy: Figure = { name: 'the dummy', model: createDummy(), clips: createDummyClips() }

const FOLDER = new URL('../../../../../shared/data/characters/', import.meta.url)

async function load(name: string): Promise<Figure[]> {
  const file = new URL(`${name}.glb`, FOLDER)
  if (!existsSync(file)) {
    process.stderr.write(`Skipping the tests of ${name}: it is not in ../shared/data/characters.\n`)
    return []
  }
  // Node cannot decode images.
  const loader = new GLTFLoader().register(() => ({ name: 'blank', loadTexture: async () => new Texture() }))
  const { scene, animations } = await loader.parseAsync(Uint8Array.from(readFileSync(file)).buffer, '')
  return [{ name, model: scene, clips: animations }]
}

/** The generated character, and those by other people that are at hand. */
export async function loadFigures(): Promise<Figure[]> {
  return [dummy, ...(await load('Quaternius_Mannequin')), ...(await load('KayKit_Knight'))]
}

export const degrees = (radians: number) => (radians * 180) / Math.PI

export interface BonePose {
  position: Vector3
  rotation: Quaternion
}

export function poseOf(object: Object3D): BonePose {
  const pose = { position: new Vector3(), rotation: new Quaternion() }
  object.updateWorldMatrix(true, false)
  object.matrixWorld.decompose(pose.position, pose.rotation, new Vector3())
  pose.rotation.normalize()
  return pose
}

/** The most that any bone differs by between two lists, in metres and degrees. */
export function difference(a: BonePose[], b: BonePose[]) {
  return {
    distance: Math.max(...a.map(({ position }, index) => position.distanceTo(b[index].position))),
    angle: Math.max(...a.map(({ rotation }, index) => degrees(rotation.angleTo(b[index].rotation)))),
  }
}

export interface Casting extends TransformSettings {
  parent?: number
  /** Its name or its index. Without one the model is not animated. */
  clip?: string | number
  /** Seconds into the clip. */
  time?: number
  ragdoll?: RagdollSettings
  binding?: BindRagdollOptions
  /** Changes the copy of the model before anything is made from it. */
  prepare?(model: Object3D): void
}

/** A world with ragdolls, a view and a scene. */
export async function createTheatre(backend: Backend, options: Partial<PhysicsOptions> = {}) {
  const context = await createContext(backend, options)
  const { physics, world } = context
  const ragdolls = installRagdolls(physics)
  const view = createThreeSync(physics)
  const scene = new Scene()
  const mixers = new Set<AnimationMixer>()

  function addFigure(figure: Figure, { clip, time = 0, ragdoll, binding, prepare, ...transform }: Casting = {}) {
    const model = clone(figure.model)
    prepare?.(model)
    const definition = ragdoll?.definition ?? ragdollFromSkeleton(model)
    const entity = context.spawn(transform)
    addComponent(world, entity, ragdolls.Ragdoll.with({ ...ragdoll, definition }))
    scene.add(model)
    bindRagdoll(view, entity, model, binding)
    const mixer = new AnimationMixer(model)
    const playing = figure.clips.find(({ name }, index) => name === clip || index === clip)
    if (playing) mixer.clipAction(playing).play().time = time
    mixers.add(mixer)

    const bones = model.getObjectsByProperty('isBone', true)
    const parts = getRagdollParts(physics, entity)
    const find = (name: string) => parts[parts.findIndex((part) => part.name === name)]
    return {
      ...{ entity, model, mixer, definition, parts, bones },
      part: (name: string) => find(name).entity,
      bone: (name: string) => bones[bones.findIndex((bone) => bone.name === find(name).bone)],
      poses: () => bones.map(poseOf),
      isAsleep: () => parts.every((part) => isSleeping(physics, part.entity)),
      /** How far the bones are from their parts. */
      mismatch() {
        const bodies = parts.map((part) => getWorldTransform(physics, part.entity))
        return difference(
          parts.map((part) => poseOf(this.bone(part.name))),
          bodies.map(({ position, rotation }) => ({
            position: new Vector3(...position),
            rotation: new Quaternion(...rotation),
          })),
        )
      },
    }
  }

  function play(frames = 1, seconds = 1 / 60) {
    for (let frame = 0; frame < frames; frame++) {
      for (const mixer of mixers) mixer.update(seconds)
      physics.update(seconds)
      view.update()
    }
  }

  return { ...context, ...ragdolls, view, scene, mixers, addFigure, play }
}

export type Theatre = Awaited<ReturnType<typeof createTheatre>>
export type Actor = ReturnType<Theatre['addFigure']>
