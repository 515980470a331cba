// An entry point of its own, so that only games that cut meshes need `@dgreenheck/three-pinata`.

export { type CutOptions, cutMesh, destructibleFromMesh } from './destructibles/cut-mesh.js'
