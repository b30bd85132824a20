{{hlsl}}
