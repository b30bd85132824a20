// Hair cards for Unity's built-in pipeline. In URP or HDRP, call the functions of hair.hlsl from
// Custom Function nodes.
Shader "Tousle/Hair"
{
    Properties
    {
        _MainTex ("Colour", 2D) = "white" {}
        [NoScaleOffset] _NormalTex ("Normal (not sRGB, type Default)", 2D) = "bump" {}
        [NoScaleOffset] _FlowTex ("Flow (not sRGB)", 2D) = "gray" {}
        [NoScaleOffset] _DataTex ("Data (not sRGB)", 2D) = "white" {}
        _Tint ("Tint (linear)", Vector) = ({{tint}}, 1)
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

        struct Input { float2 uv_MainTex; float3 across; float3 rootward; float4 color : COLOR; };
        struct HairOutput { fixed3 Albedo, Normal, Emission; fixed Alpha; float3 Flow; float4 Data; };

        void vert(inout appdata_full v, out Input o)
        {
            UNITY_INITIALIZE_OUTPUT(Input, o);
            // glTF importers mirror X, and turn V over.
            v.vertex.xyz = tousle_sway(v.vertex.xyz, v.normal, v.tangent.xyz,
                                       float2(v.texcoord1.x, 1 - v.texcoord1.y), _Push, _Wave,
                                       _Pivot.xyz * float3(-1, 1, 1));
            o.across = UnityObjectToWorldDir(v.tangent.xyz);
            o.rootward = UnityObjectToWorldDir(cross(v.normal, v.tangent.xyz) * v.tangent.w);
        }

        void surf(Input IN, inout HairOutput o)
        {
            float4 color = tex2D(_MainTex, IN.uv_MainTex);
            clip(color.a - 0.5);
            o.Albedo = _Tint.rgb * color.rgb * IN.color.rgb;
            o.Alpha = 1;
            o.Normal = tousle_normal(float3(0, 0, 1), float3(1, 0, 0), tex2D(_NormalTex, IN.uv_MainTex).rgb);
            o.Flow = tousle_flow(IN.across, IN.rootward, tex2D(_FlowTex, IN.uv_MainTex).rgb);
            o.Data = tex2D(_DataTex, IN.uv_MainTex);
        }

        half4 LightingHair(HairOutput s, half3 lightDir, half3 viewDir, half atten)
        {
            float2 response = tousle_light(s.Normal, s.Flow, lightDir, viewDir, s.Data.b, s.Data.a);
            return half4((s.Albedo * response.x + response.y) * _LightColor0.rgb * atten, 1);
        }
        ENDCG
    }
}
