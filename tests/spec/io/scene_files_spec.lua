-- What glTF, VRM and FBX files can hold, and what differs between versions of assimp.

local measured = require "support.measured"
local samples = require "support.samples"
local scenes = require "support.scenes"
local support = require "support"
local tousle = require "tousle"

local TRIANGLE = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }

-- A file of one primitive, which `fill` completes.
local function primitive(fill)
  local it, own = scenes.gltf { nodes = { { mesh = 0 } } }, { attributes = {} }
  it.document.meshes = { { primitives = { own } } }
  fill(it, own, it.document)
  own.attributes.POSITION = own.attributes.POSITION or it.add("f32", TRIANGLE)
  return tousle.mesh(it.file())
end

local function top(mesh, seconds)
  return mesh:at(seconds or 0):stats().bounds.max[2]
end

describe("glTF", function()
  it("reads quantised positions, interleaved, under the transform that restores them", function()
    for kind, most in pairs { i8 = 127, u8 = 255, i16 = 32767, u16 = 65535 } do
      for normalised, scale in pairs { [true] = 2, [false] = 2 / most } do
        local mesh = primitive(function(it, own, document)
          local low = kind:find("^i") and -most or 0
          local padded = { { low, 0, 0, 9 }, { most, 0, 0, 9 }, { 0, most, 0, 9 } }
          local view = it.view(samples.pack(kind, padded), most > 255 and 8 or 4)
          own.attributes.POSITION =
            it.add(kind, TRIANGLE, { bufferView = view, normalized = normalised })
          document.nodes[1].scale = { scale, scale, scale }
        end)
        measured.assert_bounds(
          { min = { kind:find("^i") and -2 or 0, 0, 0 }, max = { 2, 2, 0 } },
          mesh
        )
      end
    end
  end)

  it("restores quantised UVs by their texture's transform", function()
    local _, uvs = measured.contents(primitive(function(it, own, document)
      local stored = { { 0, 0 }, { 4095, 0 }, { 0, 4095 } }
      own.attributes.TEXCOORD_0, own.material = it.add("u16", stored, { normalized = true }), 0
      local range = { offset = { 0.25, 0 }, scale = { 65535 / 8190, 65535 / 4095 } }
      local texture = { index = 0, extensions = { KHR_texture_transform = range } }
      document.materials = { { pbrMetallicRoughness = { baseColorTexture = texture } } }
    end))
    support.assert_close({ 0.75, 1, 0 }, { uvs[2][1], uvs[2][2], 0 }, 1e-6)
    support.assert_close({ 0.25, 0, 0 }, { uvs[3][1], uvs[3][2], 0 }, 1e-6)
  end)

  it("applies sparse accessors, and a node's morph weights before its mesh's", function()
    local function sparse(it, index, value)
      local indices = { bufferView = it.view(samples.pack("u8", index)), componentType = 5121 }
      return {
        count = 1,
        indices = indices,
        values = { bufferView = it.view(samples.pack("f32", value)) },
      }
    end
    local function morphed(on_node)
      return primitive(function(it, own, document)
        own.attributes.POSITION = it.add("f32", TRIANGLE, { sparse = sparse(it, 2, { 0, 3, 0 }) })
        local target =
          it.add("f32", TRIANGLE, { bufferView = false, sparse = sparse(it, 2, { 0, 2, 0 }) })
        own.targets = { { POSITION = target } }
        document.meshes[1].weights, document.nodes[1].weights = { 0.25 }, on_node
      end)
    end
    assert.are.same({ 3.5, 5, 3 }, { top(morphed()), top(morphed { 1 }), top(morphed { 0 }) })
  end)

  it("counts eight joints on a vertex, with quantised weights and no bind matrices", function()
    local mesh = primitive(function(it, own, document)
      for set = 0, 1 do
        local joints, weights =
          { 4 * set, 4 * set + 1, 4 * set + 2, 4 * set + 3 }, { 17, 17, 17, 17 + 119 * set }
        own.attributes["JOINTS_" .. set] = it.add("u8", { joints, joints, joints })
        own.attributes["WEIGHTS_" .. set] = it.add(
          "u8",
          { weights, weights, weights },
          { normalized = true }
        )
      end
      document.skins, document.nodes[1].skin = { { joints = {} } }, 0
      for joint = 1, 8 do
        document.nodes[joint + 1], document.skins[1].joints[joint] =
          { translation = { 0, joint, 0 } }, joint
      end
    end)
    assert.is_near(1 + (17 * 28 + 136 * 8) / 255, top(mesh), 1e-6)
  end)

  it("makes strips and fans that face one way, and no faces of lines", function()
    local ladder = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 1, 1, 0 } }
    for mode, indices in pairs { [5] = { 0, 1, 2, 3 }, [6] = { 0, 1, 3, 2 } } do
      local mesh = primitive(function(it, own, document)
        own.attributes.POSITION, own.indices, own.mode =
          it.add("f32", ladder), it.add("u8", indices), mode
        document.meshes[1].primitives[2] = { attributes = own.attributes, mode = 1 }
        document.nodes[1].translation = { 0, 0, 3 }
      end)
      assert.is_near(1, measured.volume(mesh), 1e-9)
    end
  end)

  it("follows cubic keys exactly, for joints and for morph weights", function()
    -- Keys and slopes of t ^ 3 at 0 and 2, which a Hermite spline reproduces. 9 is never used.
    local curve, vectors, both = { 9, 0, 0, 12, 8, 9 }, {}, {}
    for index, value in ipairs(curve) do
      vectors[index], both[2 * index - 1], both[2 * index] = { 0, value, 0 }, 0, value
    end
    local mesh = primitive(function(it, own)
      local up = { POSITION = it.add("f32", { { 0, 1, 0 }, { 0, 1, 0 }, { 0, 1, 0 } }) }
      own.targets = { { POSITION = it.add("f32", TRIANGLE) }, up }
      it.animate("Move", { { 0, "translation", { 0, 2 }, vectors, "CUBICSPLINE" } })
      it.animate("Morph", { { 0, "weights", { 0, 2 }, both, "CUBICSPLINE" } })
      local flat, quarter = { 0, 0, 0, 0 }, { 0, 0, math.sqrt(0.5), math.sqrt(0.5) }
      it.animate("Turn", {
        {
          0,
          "rotation",
          { 0, 2 },
          { flat, { 0, 0, 0, 1 }, flat, flat, quarter, flat },
          "CUBICSPLINE",
        },
      })
    end)
    for _, seconds in ipairs { 0, 0.3, 1, 1.7, 2 } do
      assert.is_near(1 + seconds ^ 3, top(mesh:play("Move"), seconds), 1e-5)
      assert.is_near(1 + seconds ^ 3, top(mesh:play("Morph"), seconds), 1e-5)
    end
    assert.is_near(45, mesh:play("Turn"):joint("nodes[0]").rotate(1)[3], 1e-3)
  end)

  it("turns a mirrored node by quantised keys without losing its mirror", function()
    local mesh = primitive(function(it, _, document)
      document.nodes[1].scale = { 1, -1, 1 }
      local keys = it.add("i16", { { 0, 0, 0, 32767 }, { 0, 0, 32767, 0 } }, { normalized = true })
      it.animate("Turn", { { 0, "rotation", { 0, 1 }, keys } })
    end)
    measured.assert_bounds({ min = { -1, 0, 0 }, max = { 0, 1, 0 } }, mesh:play():at(1))
  end)

  it("names the compression that it cannot read", function()
    for extension, name in pairs {
      KHR_draco_mesh_compression = "Draco",
      EXT_meshopt_compression = "meshopt",
    } do
      support.assert_fails(function()
        primitive(function(_, _, document)
          document.extensionsRequired = { "KHR_mesh_quantization", extension }
        end):stats()
      end, "scene.glb", "compressed with " .. name, "without compression")
    end
  end)

  it(
    "names the accessor that is wrong, and refuses a small file that stands for a huge one",
    function()
      for expected, more in pairs {
        ["accessors[0] does not fit"] = { byteOffset = 4 },
        ["accessors[0] is not of the type VEC3"] = { type = "VEC2" },
        ["refers to bufferViews[7], but has 1"] = { bufferView = 7 },
        ["'count' that is not a number"] = { count = "3" },
        ["numbers for each byte"] = { bufferView = false, count = 2 ^ 30 },
      } do
        support.assert_fails(function()
          primitive(function(it, own)
            own.attributes.POSITION = it.add("f32", TRIANGLE, more)
          end):stats()
        end, "scene.glb", expected)
      end
      support.assert_fails(function()
        tousle.mesh(measured.file("deep.gltf", '{"extras":' .. ("["):rep(200000))):stats()
      end, "deep.gltf", "line 1")
    end
  )

  it("gives the vertices, faces and UVs that version 1.0.0 gave", function()
    for name, hash in pairs {
      ["characters/CesiumMan.glb"] = "9abe1c9c3bf0e8f0044462d196adaae3",
      ["characters/mesh2motion_human.glb"] = "ea74ccf9d0b8344b558332022db60e9d",
      ["people/gdquest_mannequiny.glb"] = "4ebbf25ef7e07fcd74039c71bdf9fc17",
      ["people/kaykit_knight.glb"] = "8a78375f74a3a3a1a77109de15b59d51",
    } do
      assert.are.equal(hash, tousle.mesh(support.data(name)):hash(), name)
    end
  end)
end)

describe("VRM", function()
  local JOINTS = { { "骨盤", false, { 0, 1, 0 } }, { "頭", 1, { 0, 0.5, 0.25 } } }

  local function avatar(extensions, name)
    local it = scenes.skeleton(JOINTS)
    it.document.extensions = extensions
    return tousle.mesh(it.file(name or "avatar.vrm"))
  end

  it("faces +Z in both versions, and names its humanoid joints", function()
    local list =
      { { bone = "hips", node = 0 }, { bone = "head", node = 1 }, { bone = "jaw", node = -1 } }
    local old = { VRM = { humanoid = { humanBones = list } } }
    local new =
      { VRMC_vrm = { humanoid = { humanBones = { hips = { node = 0 }, head = { node = 1 } } } } }
    for extensions, z in pairs { [old] = -0.25, [new] = 0.25 } do
      local mesh = avatar(extensions)
      assert.are.same({ hips = "骨盤", head = "頭" }, mesh:humanoid())
      support.assert_close({ 0, 1.5, z }, mesh:joint("head").pivot, 1e-6)
      assert.is_near(z, mesh:stats().bounds[z < 0 and "min" or "max"][3], 1e-6)
    end
    assert.are.equal(0.25, avatar(old, "avatar.glb"):joint("head").pivot[3])
  end)

  it("takes the first-person bone for a head that the map lacks", function()
    assert.are.equal(
      "頭",
      avatar({ VRM = { firstPerson = { firstPersonBone = 1 } } }):humanoid().head
    )
  end)
end)

describe("FBX", function()
  -- Z up, in tenths of a metre. The mesh's nodes scale it by 24, and a joint 10 up turns it about Z.
  local function nested()
    local it = scenes.fbx { UnitScaleFactor = 10, UpAxis = 2, FrontAxis = 1, FrontAxisSign = -1 }
    local function scaled(name, parent, size, class)
      return it.model(name, parent, { ["Lcl Scaling"] = { size, size, size } }, class)
    end
    local mesh =
      scaled("Skin", scaled("Inner", scaled("Outer", 0, 2, "Null"), 3, "Null"), 4, "Mesh")
    local joint = it.model("Bone", 0, { ["Lcl Translation"] = { 0, 0, 10 } })
    local transform = { 24, 0, 0, 0, 0, 24, 0, 0, 0, 0, 24, 0, 0, 0, -10, 1 }
    local link = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 10, 1 }
    it.skin(mesh, { 0, 0, 0, 1, 0, 0, 0, 0, 2 }, joint, transform, link)
    it.take("Turn", { { joint, "Lcl Rotation", { 0, 0, 0 }, { 0, 0, 90 } } })
    return it.file()
  end

  it("is turned and scaled once, and skinned under nested nodes, by any assimp", function()
    local mesh = tousle.mesh(nested())
    measured.assert_bounds({ min = { 0, 0, 0 }, max = { 2.4, 4.8, 0 } }, mesh)
    measured.assert_bounds({ min = { 0, 0, -2.4 }, max = { 0, 4.8, 0 } }, mesh:play():at(1))
    support.assert_close({ 0, 1, 0 }, mesh:joint("Bone").pivot, 1e-6)
  end)

  it("is refused by an assimp of another version than it was built with", function()
    support.needs_posix("a compiler")
    local path, folder = nested(), support.folder()
    local built = select(2, support.shell("pkg-config --modversion assimp"))
    local major, minor = built:match("^(%d+)%.(%d+)")
    for expected, version in pairs {
      ["needs assimp 5.2 to 6.0, but this system has 9.0"] = { 9, 0 },
      ["build Tousle again"] = { major, minor },
    } do
      local source = "int aiGetVersionMajor(void) { return %s; } int aiGetVersionMinor(void) "
        .. "{ return %s; } int aiGetVersionPatch(void) { return 99; }"
      support.write(folder .. "/other.c", source:format(version[1], version[2]))
      local command = "cd %s && cc -shared -fPIC other.c -o libassimp.so.%s && LD_LIBRARY_PATH=$PWD "
        .. '"$TOUSLE_BUILD/tousle" info %s 2>&1'
      local _, said =
        support.shell(command:format(support.quote(folder), major, support.quote(path)))
      assert.matches(expected, said, 1, true)
    end
  end)
end)
