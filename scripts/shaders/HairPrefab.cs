// Builds a prefab from a folder of Tousle's hair, whenever its hair.json is imported and it has none.
// To build it again, choose the hair.json and then Assets > Build Tousle Hair.
#if UNITY_EDITOR
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;

public class HairPrefab : AssetPostprocessor
{
    // What it reads of hair.json.
    [Serializable] public class Maps { public string color, normal, flow, data; }
    [Serializable] public class Level { public string fbx; public float distance; }
    [Serializable] public class Surface { public string mesh; public float[] tint; public bool colors; }
    [Serializable] public class Joint { public string name; public float stiffness, drag, gravity, radius; }
    [Serializable] public class Chain { public Joint[] joints; }
    [Serializable] public class Shape { public string joint; public float[] from, to; public float radius; }

    [Serializable]
    public class About
    {
        public string generator, name, joint, center;
        public bool skinned, springs;
        public float[] pivot;
        public float radius;
        public Maps maps;
        public Level[] levels, props;
        public Surface[] materials;
        public Joint[] joints;
        public Chain[] chains;
        public Shape[] colliders;
    }

    // The first copy of a folder brings this script too, so its files are imported before it is compiled.
    static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] from, bool didDomainReload)
    {
        var paths = didDomainReload ? AssetDatabase.FindAssets("hair t:TextAsset").Select(guid => AssetDatabase.GUIDToAssetPath(guid)) : imported;
        foreach (string path in paths.Where(name => Path.GetFileName(name) == "hair.json"))
            EditorApplication.delayCall += () => Build(path, false);
    }

    [MenuItem("Assets/Build Tousle Hair")]
    static void BuildChosen() { Build(AssetDatabase.GetAssetPath(Selection.activeObject), true); }

    // Unity's importers mirror X.
    static Vector3 Mirrored(float[] point) { return new Vector3(-point[0], point[1], point[2]); }

    static string Beside(string path, string file)
    {
        string folder = Path.GetDirectoryName(path);
        if (file.StartsWith("../")) return Beside(folder, file.Substring(3));
        return folder.Replace('\\', '/') + "/" + file;
    }

    public static void Build(string path, bool replace)
    {
        About about = path.EndsWith(".json") ? JsonUtility.FromJson<About>(File.ReadAllText(path)) : null;
        if (about == null || about.generator != "Tousle") return;
        string prefab = Beside(path, about.name + ".prefab");
        if (!replace && File.Exists(prefab)) return;

        var root = new GameObject(about.name);
        try
        {
            Level[] files = about.levels.Concat(about.props).ToArray();
            GameObject[] models = files.Select(level => Model(Beside(path, level.fbx), root)).ToArray();
            var nodes = new Dictionary<string, Transform>();
            foreach (Transform node in models[0].GetComponentsInChildren<Transform>()) nodes[node.name] = node;
            var materials = about.materials.ToDictionary(surface => surface.mesh, surface => Materials(path, about, surface));
            var levels = new LOD[about.levels.Length];
            for (int i = 0; i < models.Length; i++)
            {
                Renderer[] renderers = models[i].GetComponentsInChildren<Renderer>();
                foreach (SkinnedMeshRenderer skin in renderers.OfType<SkinnedMeshRenderer>())
                {
                    skin.bones = skin.bones.Select(bone => nodes[bone.name]).ToArray();
                    skin.rootBone = root.transform; // the space that the shader sways in
                    skin.updateWhenOffscreen = true;
                }
                if (i >= levels.Length) continue;
                foreach (Renderer renderer in renderers)
                {
                    renderer.sharedMaterials = materials.ContainsKey(renderer.name) ? materials[renderer.name] : materials.Values.First();
                    if (!about.springs) renderer.gameObject.AddComponent<HairSway>();
                }
                // The share of a 60 degree view that the hair fills where the next level takes over.
                levels[i] = new LOD(i + 1 < levels.Length ? 4 * about.radius / (1.155f * about.levels[i + 1].distance) : 0, renderers);
            }
            LODGroup group = root.AddComponent<LODGroup>();
            group.SetLODs(levels);
            group.localReferencePoint = Mirrored(about.pivot);
            group.size = 4 * about.radius;

            HairWear wear = root.AddComponent<HairWear>();
            wear.head = about.joint;
            if (about.skinned) wear.joints = about.joints.Where(joint => nodes.ContainsKey(joint.name)).Select(joint => nodes[joint.name]).ToArray();
            if (about.springs) AddSprings(root.AddComponent<HairSprings>(), about, nodes);
            PrefabUtility.SaveAsPrefabAsset(root, prefab);
        }
        finally
        {
            UnityEngine.Object.DestroyImmediate(root);
        }
    }

    // The cards are stored in the order in which to blend them, and have their own normals.
    static GameObject Model(string path, GameObject parent)
    {
        var importer = (ModelImporter)AssetImporter.GetAtPath(path);
        importer.importNormals = ModelImporterNormals.Import;
        importer.importTangents = ModelImporterTangents.Import;
        importer.importBlendShapeNormals = ModelImporterNormals.None;
        importer.optimizeMeshPolygons = importer.optimizeBones = importer.weldVertices = false;
        importer.preserveHierarchy = true;
        importer.SaveAndReimport();
        return UnityEngine.Object.Instantiate(AssetDatabase.LoadAssetAtPath<GameObject>(path), parent.transform);
    }

    static Texture2D Map(string path, bool isColor)
    {
        var importer = (TextureImporter)AssetImporter.GetAtPath(path);
        importer.textureType = TextureImporterType.Default;
        importer.sRGBTexture = isColor;
        importer.wrapMode = TextureWrapMode.Clamp;
        importer.anisoLevel = 8;
        importer.maxTextureSize = 4096;
        importer.textureCompression = TextureImporterCompression.CompressedHQ;
        importer.SaveAndReimport();
        return AssetDatabase.LoadAssetAtPath<Texture2D>(path);
    }

    // With more materials than submeshes, Unity draws the mesh again for each.
    static Material[] Materials(string path, About about, Surface surface)
    {
        bool universal = GraphicsSettings.currentRenderPipeline != null;
        var core = new Material(Shader.Find(universal ? "Tousle/Hair URP" : "Tousle/Hair"));
        core.SetTexture("_MainTex", Map(Beside(path, about.maps.color), true));
        core.SetTexture("_NormalTex", Map(Beside(path, about.maps.normal), false));
        core.SetTexture("_FlowTex", Map(Beside(path, about.maps.flow), false));
        core.SetTexture("_DataTex", Map(Beside(path, about.maps.data), false));
        core.SetVector("_Tint", new Vector4(surface.tint[0], surface.tint[1], surface.tint[2], 1));
        core.SetVector("_Pivot", new Vector4(about.pivot[0], about.pivot[1], about.pivot[2], about.radius));
        core.SetFloat("_VertexColors", surface.colors ? 1 : 0);
        AssetDatabase.CreateAsset(core, Beside(path, surface.mesh + ".mat"));
        if (!universal) return new[] { core };
        var fringe = new Material(core) { renderQueue = (int)RenderQueue.Transparent };
        fringe.SetFloat("_Fringe", 1);
        fringe.SetFloat("_ZWrite", 0);
        AssetDatabase.CreateAsset(fringe, Beside(path, surface.mesh + "_fringe.mat"));
        return new[] { core, fringe };
    }

    static void AddSprings(HairSprings springs, About about, Dictionary<string, Transform> nodes)
    {
        springs.center = nodes.ContainsKey(about.center) ? nodes[about.center] : null;
        springs.bones = about.chains.SelectMany(chain => chain.joints.Zip(chain.joints.Skip(1), (joint, next) => new HairSprings.Bone
        {
            node = nodes[joint.name],
            child = nodes[next.name],
            length = (nodes[next.name].position - nodes[joint.name].position).magnitude,
            stiffness = joint.stiffness,
            drag = joint.drag,
            gravity = joint.gravity,
            radius = joint.radius,
        })).ToArray();
        springs.capsules = about.colliders.Select(shape => new HairSprings.Capsule
        {
            node = nodes[shape.joint],
            from = nodes[shape.joint].InverseTransformPoint(Mirrored(shape.from)),
            to = nodes[shape.joint].InverseTransformPoint(Mirrored(shape.to)),
            radius = shape.radius,
        }).ToArray();
    }
}
#endif
