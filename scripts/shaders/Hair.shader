// Hair cards for Unity's built-in pipeline. Its alpha is dithered, so it needs temporal
// anti-aliasing. In HDRP, call the functions of hair.hlsl from Custom Function nodes.
Shader "Tousle/Hair"
{
    Properties
    {
        _MainTex ("Colour", 2D) = "white" {}
        [NoScaleOffset] _NormalTex ("Normal (not sRGB, type Default)", 2D) = "bump" {}
        [NoScaleOffset] _FlowTex ("Flow (not sRGB)", 2D) = "gray" {}
        [NoScaleOffset] _DataTex ("Data (not sRGB)", 2D) = "white" {}
        _Tint ("Tint (linear)", Vector) = ({{tint}}, 1)
        _VertexColors ("Vertex colours", Range(0, 1)) = {{colors}}
        _Pivot ("Middle of the head, as in the file", Vector) = ({{pivot}}, 0)
    }
    SubShader
    {
        Tags { "Queue" = "AlphaTest" "RenderType" = "TransparentCutout" }
        Cull Off

        CGPROGRAM
        #pragma surface surf Hair vertex:vert addshadow
        #pragma target 3.0
        #include "hair.hlsl"

        sampler2D _MainTex, _NormalTex, _FlowTex, _DataTex;
        float4 _Tint, _Pivot, _Push, _Wave;
        float _VertexColors;

        struct Input { float2 uv_MainTex; float3 across; float3 rootward; float3 viewDir; float4 screenPos; float4 color : COLOR; };
        struct HairOutput { fixed3 Albedo, Normal, Emission; fixed Alpha; float4 Flow, Data; };

        void vert(inout appdata_full v, out Input o)
        {
            UNITY_INITIALIZE_OUTPUT(Input, o);
            // Unity's importers mirror X, and count V from the bottom.
            v.vertex.xyz = tousle_sway(v.vertex.xyz, v.normal, v.tangent.xyz,
                                       float2(v.texcoord1.x, 1 - v.texcoord1.y), _Push, _Wave,
                                       _Pivot.xyz * float3(-1, 1, 1));
            o.across = UnityObjectToWorldDir(v.tangent.xyz);
            o.rootward = UnityObjectToWorldDir(cross(v.tangent.xyz, v.normal));
        }

        void surf(Input IN, inout HairOutput o)
        {
            float4 color = tex2D(_MainTex, IN.uv_MainTex);
            color.a = tousle_alpha(color.a, float3(0, 0, 1), normalize(IN.viewDir)); // in tangent space
            float2 place = floor(IN.screenPos.xy / max(IN.screenPos.w, 1e-6) * _ScreenParams.xy) + 91.7 * IN.uv_MainTex;
            clip(color.a / 0.9 - 0.004 - frac(sin(dot(place, float2(12.9898, 78.233))) * 43758.5453));
            o.Albedo = _Tint.rgb * color.rgb * lerp(float3(1, 1, 1), IN.color.rgb, _VertexColors);
            o.Alpha = 1;
            o.Normal = tousle_normal(float3(0, 0, 1), float3(1, 0, 0), tex2D(_NormalTex, IN.uv_MainTex).rgb);
            float3 flow = tex2D(_FlowTex, IN.uv_MainTex).rgb;
            o.Flow = float4(tousle_flow(IN.across, IN.rootward, flow), flow.b);
            o.Data = tex2D(_DataTex, IN.uv_MainTex);
        }

        half4 LightingHair(HairOutput s, half3 lightDir, half3 viewDir, half atten)
        {
            float3 lit = tousle_shade(s.Albedo, s.Normal, s.Flow.xyz, lightDir, viewDir, s.Data, s.Flow.w,
                                      tousle_shadow(1, s.Normal, lightDir));
            return half4(lit * _LightColor0.rgb * atten, 1);
        }
        ENDCG
    }
}
