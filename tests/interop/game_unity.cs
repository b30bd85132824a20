// The declarations that the Unity scripts use, after Unity's scripting reference. Compiling against
// them finds slips in the scripts' own C#. It does not show that Unity agrees.
using System;

namespace UnityEngine
{
    public struct Vector3
    {
        public Vector3(float x, float y, float z) { }
        public static Vector3 down;
        public extern Vector3 normalized { get; }
        public extern float magnitude { get; }
        public extern float sqrMagnitude { get; }
        public static extern float Dot(Vector3 a, Vector3 b);
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
        public static extern Vector3 operator -(Vector3 a, Vector3 b);
        public static extern Vector3 operator *(Vector3 a, float b);
    }
    public struct Vector4
    {
        public Vector4(float x, float y, float z, float w) { }
        public extern float magnitude { get; }
        public static extern Vector4 Scale(Vector4 a, Vector4 b);
        public static extern Vector4 operator -(Vector4 a);
        public static extern Vector4 operator /(Vector4 a, float b);
    }
    public struct Quaternion
    {
        public static extern Quaternion FromToRotation(Vector3 a, Vector3 b);
        public static extern Quaternion operator *(Quaternion a, Quaternion b);
    }
    public struct Matrix4x4
    {
        public Quaternion rotation;
        public Vector3 lossyScale;
        public extern Vector3 GetPosition();
        public static extern Matrix4x4 operator *(Matrix4x4 a, Matrix4x4 b);
    }
    public struct LOD { public LOD(float height, Renderer[] renderers) { } }
    public static class Time { public static float deltaTime; }
    public static class JsonUtility { public static extern T FromJson<T>(string text); }
    public static class Mathf
    {
        public static Func<float, float> Abs, Sqrt, Exp, Sin, Cos, Clamp01;
        public static Func<float, float, float> Min, Max;
    }
    public class Object
    {
        public string name;
        public static extern implicit operator bool(Object it);
        public static Action<Object> Destroy, DestroyImmediate;
        public static extern T Instantiate<T>(T original, Transform parent) where T : Object;
    }
    public class GameObject : Object
    {
        public GameObject(string name) { }
        public Transform transform;
        public extern T AddComponent<T>() where T : Component;
        public extern T[] GetComponentsInChildren<T>();
    }
    public class Component : Object
    {
        public Transform transform;
        public GameObject gameObject;
        public extern T GetComponent<T>();
        public extern T GetComponentInParent<T>(bool inactive);
        public extern T[] GetComponentsInChildren<T>(bool inactive);
    }
    public class MonoBehaviour : Component { }
    public class Transform : Component
    {
        public Transform parent;
        public Vector3 position, localPosition, localScale;
        public Quaternion rotation, localRotation;
        public Matrix4x4 localToWorldMatrix, worldToLocalMatrix;
        public Func<Vector3, Vector3> TransformPoint, InverseTransformPoint;
        public Action<Transform, bool> SetParent;
    }
    public class Renderer : Component { public Material[] materials, sharedMaterials; }
    public class SkinnedMeshRenderer : Renderer
    {
        public Transform[] bones;
        public Transform rootBone;
        public Mesh sharedMesh;
        public bool updateWhenOffscreen;
        public Func<int, float> GetBlendShapeWeight;
        public Action<int, float> SetBlendShapeWeight;
    }
    public class Mesh : Object
    {
        public Matrix4x4[] bindposes;
        public int blendShapeCount;
        public Func<string, int> GetBlendShapeIndex;
        public Func<int, string> GetBlendShapeName;
    }
    public class LODGroup : Component { public float size; public Vector3 localReferencePoint; public Action<LOD[]> SetLODs; }
    public class Shader : Object { public static Func<string, Shader> Find; }
    public class Texture2D : Object { }
    public class Material : Object
    {
        public Material(Shader shader) { }
        public Material(Material source) { }
        public int renderQueue;
        public Action<string, float> SetFloat;
        public Action<string, Vector4> SetVector;
        public Action<string, Texture2D> SetTexture;
    }
    public enum TextureWrapMode { Clamp }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
}

namespace UnityEngine.Rendering
{
    public enum RenderQueue { Transparent }
    public static class GraphicsSettings { public static Object currentRenderPipeline; }
}

namespace UnityEditor
{
    using UnityEngine;

    public class AssetPostprocessor { }
    public class MenuItem : Attribute { public MenuItem(string path) { } }
    public static class Selection { public static Object activeObject; }
    public static class EditorApplication { public static Action delayCall; }
    public static class PrefabUtility { public static Func<GameObject, string, GameObject> SaveAsPrefabAsset; }
    public static class AssetDatabase
    {
        public static Func<string, string[]> FindAssets;
        public static Func<string, string> GUIDToAssetPath;
        public static Func<Object, string> GetAssetPath;
        public static Action<Object, string> CreateAsset;
        public static extern T LoadAssetAtPath<T>(string path) where T : Object;
    }
    public class AssetImporter : Object { public static Func<string, AssetImporter> GetAtPath; public Action SaveAndReimport; }
    public enum ModelImporterNormals { Import, None }
    public enum ModelImporterTangents { Import }
    public class ModelImporter : AssetImporter
    {
        public ModelImporterNormals importNormals, importBlendShapeNormals;
        public ModelImporterTangents importTangents;
        public bool optimizeMeshPolygons, optimizeBones, weldVertices, preserveHierarchy;
    }
    public enum TextureImporterType { Default }
    public enum TextureImporterCompression { CompressedHQ }
    public class TextureImporter : AssetImporter
    {
        public TextureImporterType textureType;
        public TextureImporterCompression textureCompression;
        public TextureWrapMode wrapMode;
        public bool sRGBTexture;
        public int anisoLevel, maxTextureSize;
    }
}
