// Spring bones for Unity, as the VRMC_springBone specification has them. HairPrefab fills it in.
// It takes 60 steps a second, the rate at which its settings were fitted. Lengths are in metres at the
// size that the hair was made, and grow with the bones.
using System;
using UnityEngine;

[DefaultExecutionOrder(10000)] // after any IK
public class HairSprings : MonoBehaviour
{
    [Serializable]
    public class Bone
    {
        public Transform node, child;
        public float length, stiffness, drag, gravity, radius;
        [NonSerialized] public Quaternion rest;
        [NonSerialized] public Vector3 tail, before; // in the space of the center
    }

    [Serializable]
    public class Capsule
    {
        public Transform node;
        public Vector3 from, to; // in the node's space
        public float radius;
    }

    [Tooltip("A joint whose own motion does not swing the hair.")]
    public Transform center;
    public Bone[] bones = new Bone[0];
    public Capsule[] capsules = new Capsule[0];

    const float Rate = 60, MostSteps = 6;
    float waited;
    bool settled;

    void Awake()
    {
        foreach (Bone bone in bones) bone.rest = bone.node.localRotation;
    }

    void OnEnable() { Settle(); }

    // Puts the bones at rest. Call it after moving the character a long way at once.
    public void Settle() { settled = false; }

    Vector3 Kept(Vector3 point) { return center ? center.InverseTransformPoint(point) : point; }

    Vector3 InWorld(Vector3 point) { return center ? center.TransformPoint(point) : point; }

    void LateUpdate()
    {
        if (!settled)
            foreach (Bone bone in bones)
            {
                bone.node.localRotation = bone.rest;
                bone.tail = bone.before = Kept(bone.child.position);
            }
        settled = true;
        for (waited = Mathf.Min(waited + Time.deltaTime * Rate, MostSteps); waited > 0.5f; waited--)
            foreach (Bone bone in bones) Step(bone);
    }

    void Step(Bone bone)
    {
        bone.node.localRotation = bone.rest;
        Vector3 head = bone.node.position, axis = bone.child.position - head, tail = InWorld(bone.tail);
        float length = axis.magnitude, size = length / bone.length;
        tail += (tail - InWorld(bone.before)) * (1 - bone.drag);
        tail += (axis.normalized * bone.stiffness + Vector3.down * bone.gravity) * (size / Rate);
        tail = head + (tail - head).normalized * length;
        foreach (Capsule capsule in capsules)
        {
            Vector3 from = capsule.node.TransformPoint(capsule.from);
            Vector3 along = capsule.node.TransformPoint(capsule.to) - from;
            float share = Vector3.Dot(tail - from, along) / Mathf.Max(along.sqrMagnitude, 1e-12f);
            Vector3 nearest = from + along * Mathf.Clamp01(share);
            float clearance = (capsule.radius + bone.radius) * size;
            if ((tail - nearest).magnitude >= clearance) continue;
            tail = head + (nearest + (tail - nearest).normalized * clearance - head).normalized * length;
        }
        bone.before = bone.tail;
        bone.tail = Kept(tail);
        bone.node.rotation = Quaternion.FromToRotation(axis, tail - head) * bone.node.rotation;
    }
}
