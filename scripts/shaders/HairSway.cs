// Drives the hair's sway in Unity. Put it on the hair's renderer, and set its fields from your game.
// Speeds are in the character's own space, and turn_speed is in degrees.
using UnityEngine;

public class HairSway : MonoBehaviour
{
    public float {{state}};

    const float Strength = {{strength}}, Damping = {{damping}};
    readonly float[] value = new float[5], rate = new float[5]; // speed, forward, side, rise, turn
    float cycles;

    // The spring is solved exactly, so the frame rate does not change it.
    void LateUpdate()
    {
        float[] targets = {
            {{channel speed}},
            {{channel forward}},
            {{channel side}},
            {{channel rise}},
            {{channel turn}},
        };
        float delta = Time.deltaTime, half = Damping / 2, squared = Strength - half * half;
        float w = Mathf.Max(Mathf.Sqrt(Mathf.Abs(squared)), 1e-5f), fade = Mathf.Exp(-half * delta);
        float even = fade * (squared > 0 ? Mathf.Cos(w * delta) : (float)System.Math.Cosh(w * delta));
        float odd = fade * (squared > 0 ? Mathf.Sin(w * delta) : (float)System.Math.Sinh(w * delta)) / w;
        for (int i = 0; i < 5; i++)
        {
            float x = value[i] - targets[i];
            value[i] = targets[i] + x * even + (rate[i] + half * x) * odd;
            rate[i] = rate[i] * even - (Strength * x + half * rate[i]) * odd;
        }
        var push = new Vector4({{trail}} * value[2] + {{swing}} * rate[2],
                               {{lift}} * value[3] + {{swing}} * rate[3],
                               {{trail}} * value[1] + {{swing}} * rate[1],
                               {{trail}} * value[4] + {{whirl}} * rate[4]);
        float reach = Vector4.Scale(push, new Vector4(1, 1, 1, 0.1f)).magnitude / {{limit}};
        float speed = Mathf.Abs(value[0]);
        cycles = (cycles + {{frequency}} * delta) % 10;
        foreach (Material material in GetComponent<Renderer>().materials)
        {
            material.SetVector("_Push", -push / Mathf.Sqrt(1 + reach * reach));
            material.SetVector("_Wave", new Vector4({{wave}} * speed, cycles, {{bend}}, {{noise}} * (speed + {{idle}})));
        }
    }
}
