// Hair cards for Unity's Universal Render Pipeline. One material draws the opaque texels and writes
// depth. A second, with _Fringe set, blends the rest over them.
Shader "Tousle/Hair URP"
{
    Properties
    {
        _MainTex ("Colour", 2D) = "white" {}
        [NoScaleOffset] _NormalTex ("Normal (not sRGB, type Default)", 2D) = "bump" {}
        [NoScaleOffset] _FlowTex ("Flow (not sRGB)", 2D) = "gray" {}
        [NoScaleOffset] _DataTex ("Data (not sRGB)", 2D) = "white" {}
        _Tint ("Tint (linear)", Vector) = ({{tint}}, 1)
        _VertexColors ("Vertex colours", Range(0, 1)) = {{colors}}
        _Pivot ("Middle and radius of the head, as in the file", Vector) = ({{pivot}}, {{radius}})
        [HideInInspector] _Push ("Push", Vector) = (0, 0, 0, 0)
        [HideInInspector] _Wave ("Wave", Vector) = (0, 0, 0, 0)
        [HideInInspector] _Fringe ("Fringe", Float) = 0
        [HideInInspector] _ZWrite ("ZWrite", Float) = 1
    }
    SubShader
    {
        PackageRequirements { "com.unity.render-pipelines.universal" }
        Tags { "RenderPipeline" = "UniversalPipeline" "Queue" = "AlphaTest" "RenderType" = "TransparentCutout" }
        Cull Off

        HLSLINCLUDE
        #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
        #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"
        #include "hair.hlsl"

        TEXTURE2D(_MainTex);
        TEXTURE2D(_NormalTex);
        TEXTURE2D(_FlowTex);
        TEXTURE2D(_DataTex);
        SAMPLER(sampler_MainTex);
        CBUFFER_START(UnityPerMaterial)
        float4 _MainTex_ST, _Tint, _Pivot, _Push, _Wave;
        float _VertexColors, _Fringe, _ZWrite;
        CBUFFER_END

        struct Attributes
        {
            float3 position : POSITION;
            float3 normal : NORMAL;
            float4 tangent : TANGENT;
            float2 uv : TEXCOORD0;
            float2 sway : TEXCOORD1;
            float4 color : COLOR;
        };

        struct Varyings
        {
            float4 position : SV_POSITION;
            float2 uv : TEXCOORD0;
            float3 world : TEXCOORD1;
            float3 normal : TEXCOORD2;
            float3 across : TEXCOORD3;
            float3 color : COLOR;
        };

        Varyings Vertex(Attributes input)
        {
            // Unity's importers mirror X, and count V from the bottom.
            float3 position = tousle_sway(input.position, input.normal, input.tangent.xyz,
                                          float2(input.sway.x, 1 - input.sway.y), _Push, _Wave,
                                          _Pivot.xyz * float3(-1, 1, 1));
            Varyings output;
            output.world = TransformObjectToWorld(position);
            output.position = TransformWorldToHClip(output.world);
            output.uv = input.uv;
            output.normal = TransformObjectToWorldNormal(input.normal);
            output.across = TransformObjectToWorldDir(input.tangent.xyz);
            output.color = _Tint.rgb * lerp(float3(1, 1, 1), input.color.rgb, _VertexColors);
            return output;
        }

        float4 Texel(Varyings input)
        {
            float4 color = SAMPLE_TEXTURE2D(_MainTex, sampler_MainTex, input.uv);
            color.a = tousle_alpha(color.a, normalize(input.normal), GetWorldSpaceNormalizeViewDir(input.world));
            clip(_Fringe > 0 ? min(0.9 - color.a, color.a - 0.004) : color.a - 0.9);
            return float4(color.rgb * input.color, min(color.a / 0.9, 1));
        }
        ENDHLSL

        Pass
        {
            Tags { "LightMode" = "UniversalForwardOnly" }
            Blend SrcAlpha OneMinusSrcAlpha, One OneMinusSrcAlpha
            ZWrite [_ZWrite]

            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment Fragment
            #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE
            #pragma multi_compile _ _ADDITIONAL_LIGHTS
            #pragma multi_compile _ _CLUSTER_LIGHT_LOOP _FORWARD_PLUS
            #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
            #pragma multi_compile_fragment _ _SHADOWS_SOFT
            #pragma multi_compile_fog

            struct Hair { float3 color, outward, normal, flow, toEye; float4 data; float aligned; };

            float3 Lit(Hair hair, Light light)
            {
                float shadow = tousle_shadow(light.shadowAttenuation, hair.outward, light.direction);
                return light.color * light.distanceAttenuation *
                       tousle_shade(hair.color, hair.normal, hair.flow, light.direction, hair.toEye,
                                    hair.data, hair.aligned, shadow);
            }

            float4 Fragment(Varyings input) : SV_Target
            {
                float4 color = Texel(input);
                float3 flow = SAMPLE_TEXTURE2D(_FlowTex, sampler_MainTex, input.uv).rgb;
                float3 bump = SAMPLE_TEXTURE2D(_NormalTex, sampler_MainTex, input.uv).rgb;
                // In a mirrored world, the cross product points down the picture.
                float3 normal = normalize(input.normal), across = normalize(input.across);
                Hair hair;
                hair.color = color.rgb;
                hair.outward = normal;
                hair.normal = tousle_normal(normal, across, float3(bump.x, 1 - bump.y, bump.z));
                hair.flow = tousle_flow(across, cross(across, normal), flow);
                hair.toEye = GetWorldSpaceNormalizeViewDir(input.world);
                hair.data = SAMPLE_TEXTURE2D(_DataTex, sampler_MainTex, input.uv);
                hair.aligned = flow.b;

                float3 sum = SampleSH(hair.normal) * tousle_sky(hair.color, hair.data);
                float3 outside = input.world + tousle_shadow_offset(_Pivot.w) * normal;
                sum += Lit(hair, GetMainLight(TransformWorldToShadowCoord(outside)));
            #if defined(_ADDITIONAL_LIGHTS) || defined(_CLUSTER_LIGHT_LOOP) || defined(_FORWARD_PLUS)
                InputData inputData = (InputData)0; // LIGHT_LOOP_BEGIN reads it by this name
                inputData.positionWS = input.world;
                inputData.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(input.position);
            #if defined(_CLUSTER_LIGHT_LOOP) || defined(_FORWARD_PLUS)
                for (uint sun = 0; sun < min(URP_FP_DIRECTIONAL_LIGHTS_COUNT, MAX_VISIBLE_LIGHTS); sun++)
                    sum += Lit(hair, GetAdditionalLight(sun, input.world, half4(1, 1, 1, 1)));
            #endif
                uint count = GetAdditionalLightsCount();
                LIGHT_LOOP_BEGIN(count)
                    sum += Lit(hair, GetAdditionalLight(lightIndex, input.world, half4(1, 1, 1, 1)));
                LIGHT_LOOP_END
            #endif
                float fog = InitializeInputDataFog(float4(input.world, 1), 0);
                return float4(MixFog(sum, fog), color.a);
            }
            ENDHLSL
        }

        Pass
        {
            Tags { "LightMode" = "ShadowCaster" }
            ColorMask 0

            HLSLPROGRAM
            #pragma vertex ShadowVertex
            #pragma fragment Fragment
            #pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW

            float3 _LightDirection, _LightPosition;

            Varyings ShadowVertex(Attributes input)
            {
                Varyings output = Vertex(input);
            #if defined(_CASTING_PUNCTUAL_LIGHT_SHADOW)
                float3 toLight = normalize(_LightPosition - output.world);
            #else
                float3 toLight = _LightDirection;
            #endif
                output.position = TransformWorldToHClip(ApplyShadowBias(output.world, output.normal, toLight));
                return output;
            }

            float4 Fragment(Varyings input) : SV_Target
            {
                clip(SAMPLE_TEXTURE2D(_MainTex, sampler_MainTex, input.uv).a - 0.5 - _Fringe);
                return 0;
            }
            ENDHLSL
        }

        Pass
        {
            Tags { "LightMode" = "DepthOnly" }
            ColorMask R

            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment Fragment

            float4 Fragment(Varyings input) : SV_Target
            {
                Texel(input);
                return input.position.z;
            }
            ENDHLSL
        }

        Pass
        {
            Tags { "LightMode" = "DepthNormalsOnly" }

            HLSLPROGRAM
            #pragma vertex Vertex
            #pragma fragment Fragment

            float4 Fragment(Varyings input) : SV_Target
            {
                Texel(input);
                return float4(normalize(input.normal), 0);
            }
            ENDHLSL
        }
    }
}
