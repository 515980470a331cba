import { createInterface, type Jolt, MOVING, STATIC } from '../frame/engines/jolt.js'
import {
  DT,
  GRAVITY,
  HEIGHT,
  HEIGHTS,
  MAX_SLOPE,
  moveX,
  moveZ,
  RADIUS,
  SAMPLES,
  SNAP_DISTANCE,
  STARTS,
  STEP_HEIGHT,
  survey,
  type Walk,
} from './walk.js'

function createTerrain(jolt: Jolt) {
  const settings = new jolt.HeightFieldShapeSettings()
  settings.mOffset.Set(-(SAMPLES - 1) / 2, 0, -(SAMPLES - 1) / 2)
  settings.mSampleCount = SAMPLES
  for (const height of HEIGHTS) settings.mHeightSamples.push_back(height)
  const [origin, upright] = [new jolt.RVec3(0, 0, 0), new jolt.Quat(0, 0, 0, 1)]
  return new jolt.BodyCreationSettings(settings.Create().Get(), origin, upright, jolt.EMotionType_Static, STATIC)
}

/** `ExtendedUpdate` alone, with stairs and snapping as in Jolt's example: no step, and no body that others could hit. */
export function createJoltWalk(jolt: Jolt, build: string): Walk {
  const world = createInterface(jolt)
  const system = world.GetPhysicsSystem()
  system.GetBodyInterface().CreateAndAddBody(createTerrain(jolt), jolt.EActivation_DontActivate)
  system.OptimizeBroadPhase()

  const settings = new jolt.CharacterVirtualSettings()
  settings.mShape = new jolt.CapsuleShape(HEIGHT / 2 - RADIUS, RADIUS)
  settings.mShapeOffset.Set(0, HEIGHT / 2, 0)
  settings.mMaxSlopeAngle = MAX_SLOPE
  settings.mSupportingVolume = new jolt.Plane(new jolt.Vec3(0, 1, 0), -RADIUS)
  const characters = STARTS.map(
    (start) => new jolt.CharacterVirtual(settings, new jolt.RVec3(...start), new jolt.Quat(0, 0, 0, 1), system),
  )

  const update = new jolt.ExtendedUpdateSettings()
  update.mStickToFloorStepDown.Set(0, -SNAP_DISTANCE, 0)
  update.mWalkStairsStepUp.Set(0, STEP_HEIGHT, 0)
  const trees = new jolt.DefaultBroadPhaseLayerFilter(world.GetObjectVsBroadPhaseLayerFilter(), MOVING)
  const layers = new jolt.DefaultObjectLayerFilter(world.GetObjectLayerPairFilter(), MOVING)
  const [bodies, shapes, allocator] = [new jolt.BodyFilter(), new jolt.ShapeFilter(), world.GetTempAllocator()]
  const [gravity, velocity] = [new jolt.Vec3(0, -GRAVITY, 0), new jolt.Vec3()]
  const falls = new Float64Array(characters.length)
  const isGrounded = (walker: number) => characters[walker].GetGroundState() === jolt.EGroundState_OnGround
  let tick = 0
  return {
    name: `Jolt's CharacterVirtual, ${build} build`,
    tick() {
      for (let walker = 0; walker < characters.length; walker++) {
        falls[walker] = (isGrounded(walker) ? 0 : falls[walker]) - GRAVITY * DT
        velocity.Set(moveX(walker, tick), falls[walker], moveZ(walker, tick))
        characters[walker].SetLinearVelocity(velocity)
        characters[walker].ExtendedUpdate(DT, gravity, update, trees, layers, bodies, shapes, allocator)
      }
      tick++
    },
    survey: () =>
      survey((walker) => {
        const position = characters[walker].GetPosition()
        return [position.GetX(), position.GetZ(), isGrounded(walker)]
      }),
    dispose() {
      for (const character of characters) jolt.destroy(character)
      jolt.destroy(world)
    },
  }
}
