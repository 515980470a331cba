// A binary file describes each of its classes by a tree of fields, so no version's layout needs to be known here.

import { checkLimit } from '../../limits.js'
import { Cursor } from './cursor.js'

export interface TypeNode {
  type: string
  name: string
  version: number
  /** Its children are the length and the entry. */
  isArray: boolean
  /** What follows it starts at a multiple of four bytes. */
  isAligned: boolean
  children: TypeNode[]
}

const IS_ARRAY = 1
const IS_ALIGNED = 0x4000
/** Marks the offset of a name as one into `COMMON_NAMES`. */
const IS_COMMON = 0x80000000
/** The first formats with a flat list of nodes, and with a hash in each. */
const FLAT_FORMAT = 12
const HASHED_FORMAT = 19

/** Names that are built into Unity. A file gives their offsets in this text. */
const COMMON_NAMES =
  'AABB,AnimationClip,AnimationCurve,AnimationState,Array,Base,BitField,bitset,bool,char,ColorRGBA,Component,data,' +
  'deque,double,dynamic_array,FastPropertyName,first,float,Font,GameObject,Generic Mono,GradientNEW,GUID,GUIStyle,int,' +
  'list,long long,map,Matrix4x4f,MdFour,MonoBehaviour,MonoScript,m_ByteSize,m_Curve,m_EditorClassIdentifier,' +
  'm_EditorHideFlags,m_Enabled,m_ExtensionPtr,m_GameObject,m_Index,m_IsArray,m_IsStatic,m_MetaFlag,m_Name,' +
  'm_ObjectHideFlags,m_PrefabInternal,m_PrefabParentObject,m_Script,m_StaticEditorFlags,m_Type,m_Version,Object,pair,' +
  'PPtr<Component>,PPtr<GameObject>,PPtr<Material>,PPtr<MonoBehaviour>,PPtr<MonoScript>,PPtr<Object>,PPtr<Prefab>,' +
  'PPtr<Sprite>,PPtr<TextAsset>,PPtr<Texture>,PPtr<Texture2D>,PPtr<Transform>,Prefab,Quaternionf,Rectf,RectInt,' +
  'RectOffset,second,set,short,size,SInt16,SInt32,SInt64,SInt8,staticvector,string,TextAsset,TextMesh,Texture,' +
  'Texture2D,Transform,TypelessData,UInt16,UInt32,UInt64,UInt8,unsigned int,unsigned long long,unsigned short,vector,' +
  'Vector2f,Vector3f,Vector4f,m_ScriptingClassIdentifier,Gradient,Type*,int2_storage,int3_storage,BoundsInt,' +
  'm_CorrespondingSourceObject,m_PrefabInstance,m_PrefabAsset,FileSize,Hash128,RenderingLayerMask,'

function readNestedTree(cursor: Cursor, depth: number): TypeNode {
  checkLimit('valueDepth', depth, cursor.path)
  const [type, name] = [cursor.name(), cursor.name()]
  cursor.take(8) // Its size and its index.
  const isArray = (cursor.int32() & IS_ARRAY) !== 0
  const version = cursor.int32()
  const isAligned = (cursor.int32() & IS_ALIGNED) !== 0
  const children: TypeNode[] = []
  for (let left = cursor.count(); left > 0; left--) children.push(readNestedTree(cursor, depth + 1))
  return { type, name, version, isArray, isAligned, children }
}

function readFlatTree(cursor: Cursor, format: number): TypeNode {
  const [count, nameBytes] = [cursor.count(), cursor.count()]
  const hashBytes = format >= HASHED_FORMAT ? 8 : 0
  const names = cursor.offset + count * (24 + hashBytes)
  const nameAt = (offset: number): string =>
    offset < IS_COMMON
      ? new Cursor(cursor.bytes, cursor.path, names + offset, names + nameBytes).name()
      : COMMON_NAMES.slice(offset - IS_COMMON, COMMON_NAMES.indexOf(',', offset - IS_COMMON))
  // The latest node at each depth.
  const open: TypeNode[] = []
  for (let index = 0; index < count; index++) {
    const [version, depth, flags] = [cursor.uint16(), cursor.uint8(), cursor.uint8()]
    const [type, name] = [nameAt(cursor.uint32()), nameAt(cursor.uint32())]
    cursor.take(8) // Its size and its index.
    const isAligned = (cursor.int32() & IS_ALIGNED) !== 0
    cursor.take(hashBytes)
    if (depth > open.length || (depth === 0) !== (index === 0)) cursor.refuse('a field belongs to no class')
    open.length = depth
    open.push({ type, name, version, isArray: (flags & IS_ARRAY) !== 0, isAligned, children: [] })
    open[depth - 1]?.children.push(open[depth])
  }
  cursor.take(nameBytes)
  return open[0] ?? cursor.refuse('a class has no description')
}

export function readTypeTree(cursor: Cursor, format: number): TypeNode {
  return format >= FLAT_FORMAT ? readFlatTree(cursor, format) : readNestedTree(cursor, 0)
}
