// Carries the hair on the character that it is a child of. Each of the hair's copies of the
// character's joints goes under the joint itself, and its blend shapes follow those of the same name.
using System.Collections.Generic;
using UnityEngine;

[DefaultExecutionOrder(9999)]
public class HairWear : MonoBehaviour
{
    [Tooltip("The character. If it is empty, the hair's parent is used.")]
    public Transform character;
    [Tooltip("The hair's copies of the character's joints. HairPrefab fills them in.")]
    public Transform[] joints = new Transform[0];
    [Tooltip("The joint that carries hair with no bones.")]
    public string head;

    struct Morph
    {
        public SkinnedMeshRenderer ours, theirs;
        public int index, source;
    }

    readonly List<Morph> morphs = new List<Morph>();

    void Start()
    {
        if (!character) character = transform.parent;
        if (!character) return;
        var theirs = new Dictionary<string, Transform>();
        foreach (Transform node in character.GetComponentsInChildren<Transform>(true))
            if (!node.GetComponentInParent<HairWear>(true) && !theirs.ContainsKey(node.name)) theirs[node.name] = node;

        // The character may be in any pose by now, so its bind poses say where its joints rest.
        var rest = new Dictionary<Transform, Matrix4x4>();
        foreach (SkinnedMeshRenderer skin in character.GetComponentsInChildren<SkinnedMeshRenderer>(true))
        {
            if (skin.GetComponentInParent<HairWear>(true) || !skin.sharedMesh) continue;
            Transform[] bones = skin.bones;
            Matrix4x4[] binds = skin.sharedMesh.bindposes;
            for (int i = 0; i < Mathf.Min(bones.Length, binds.Length); i++)
                if (bones[i]) rest[theirs[bones[i].name] = bones[i]] = binds[i] * skin.transform.worldToLocalMatrix;
            FindMorphs(skin);
        }

        Transform[] carried = joints.Length > 0 ? joints : new[] { transform };
        var places = System.Array.ConvertAll(carried, node => node.localToWorldMatrix);
        for (int i = 0; i < carried.Length; i++)
        {
            Transform joint;
            if (!theirs.TryGetValue(joints.Length > 0 ? carried[i].name : head, out joint)) continue;
            Matrix4x4 place = (rest.ContainsKey(joint) ? rest[joint] : joint.worldToLocalMatrix) * places[i];
            carried[i].SetParent(joint, false);
            carried[i].localPosition = place.GetPosition();
            carried[i].localRotation = place.rotation;
            carried[i].localScale = place.lossyScale;
            if (carried[i] != transform) carried[i].name += " (hair)";
        }
    }

    void FindMorphs(SkinnedMeshRenderer theirs)
    {
        foreach (SkinnedMeshRenderer ours in GetComponentsInChildren<SkinnedMeshRenderer>(true))
            for (int index = 0; index < ours.sharedMesh.blendShapeCount; index++)
            {
                int source = theirs.sharedMesh.GetBlendShapeIndex(ours.sharedMesh.GetBlendShapeName(index));
                if (source >= 0) morphs.Insert(0, new Morph { ours = ours, theirs = theirs, index = index, source = source });
            }
    }

    void LateUpdate()
    {
        foreach (Morph morph in morphs)
            morph.ours.SetBlendShapeWeight(morph.index, morph.theirs.GetBlendShapeWeight(morph.source));
    }

    void OnDestroy()
    {
        foreach (Transform joint in joints)
            if (joint) Destroy(joint.gameObject);
    }
}
