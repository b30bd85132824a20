local measured = require "support.measured"
local samples = require "support.samples"
local scenes = require "support.scenes"
local support = require "support"
local tousle = require "tousle"

local HALF = math.sqrt(0.5)

local function assert_view(camera, seconds, position, forward, up, fov)
  local target = samples.shifted({ position }, forward[1], forward[2], forward[3])[1]
  support.assert_close(position, camera.position(seconds), 1e-5)
  support.assert_close(target, camera.target(seconds), 1e-5)
  support.assert_close(up, camera.up(seconds), 1e-5)
  assert.is_near(fov, camera.fov(seconds), 1e-3)
end

local function angle(slope)
  return 2 * math.deg(math.atan(slope))
end

describe("tousle.camera", function()
  -- A crane carries it 2 m along X while it rolls a quarter turn and zooms out.
  local function crane()
    local it = scenes.gltf {
      nodes = {
        { name = "Crane", children = { 1 }, scale = { 2, 2, 2 } },
        { name = "Shot", camera = 0, translation = { 0, 0, 1 } },
        { name = "Plan", camera = 1 },
      },
      cameras = { { perspective = { yfov = 0.5 } }, { orthographic = { xmag = 1, ymag = 1 } } },
    }
    local lens =
      { extensions = { KHR_animation_pointer = { pointer = "/cameras/0/perspective/yfov" } } }
    it.animate("Other", { { 2, "translation", { 0, 1 }, { { 0, 0, 0 }, { 1, 1, 1 } } } })
    it.animate("Move", {
      { 0, "translation", { 0, 1 }, { { 0, 0, 0 }, { 2, 0, 0 } } },
      { 1, "rotation", { 0, 1 }, { { 0, 0, 0, 1 }, { 0, 0, HALF, HALF } } },
      { lens, "pointer", { 0, 1 }, { 0.5, 1 } },
    })
    return it.file()
  end

  it("follows a glTF camera and its lens, in the clip that moves it", function()
    local camera = tousle.camera(crane(), { name = "shot" })
    assert_view(camera, 0.5, { 1, 0, 2 }, { 0, 0, -1 }, { -HALF, HALF, 0 }, math.deg(0.75))
    local late = tousle.camera(crane(), { name = "Shot", offset = 1, unit = "cm" })
    assert_view(late, 0, { 0.02, 0, 0.02 }, { 0, 0, -1 }, { -1, 0, 0 }, math.deg(1))
  end)

  it("reads FBX lenses in each aperture mode, and cameras that look at a target", function()
    local it = scenes.fbx { UnitScaleFactor = 1 }
    local film = { FilmWidth = 1.5, FilmHeight = 1, AspectWidth = 200, AspectHeight = 100 }
    local function add(name, lens)
      local place = { ["Lcl Translation"] = { 0, 100, 300 }, PostRotation = { 0, -90, 0 } }
      return it.camera(name, place, require("tousle.util").merge(film, lens))
    end
    local moving = add("Lens", { ApertureMode = 3, FocalLength = 50.8 })
    add("Fitted", { ApertureMode = 3, FocalLength = 50.8, GateFit = 3 })
    add("Across", { ApertureMode = 1, FieldOfView = 90 })
    local aimed = add("Aimed", { FieldOfView = 30 })
    it.link(
      it.model("Aim", 0, { ["Lcl Translation"] = { 300, 100, 0 } }, "Null"),
      aimed,
      "LookAtProperty"
    )
    it.take("Dolly", { { moving, "Lcl Translation", { 0, 100, 300 }, { 0, 100, 100 } } })
    local path, ahead, up = it.file(), { 0, 0, -1 }, { 0, 1, 0 }
    local function named(name)
      return tousle.camera(path, { name = name })
    end
    assert_view(named("Lens"), 0.5, { 0, 1, 2 }, ahead, up, angle(0.25))
    assert_view(named("Fitted"), 0, { 0, 1, 3 }, ahead, up, angle(0.375 / 2))
    assert_view(named("Across"), 0, { 0, 1, 3 }, ahead, up, angle(1 / 1.5))
    assert_view(named("Aimed"), 0, { 0, 1, 3 }, { HALF, 0, -HALF }, up, 30)
  end)

  it("follows an Alembic camera, and fits a wider picture inside its film", function()
    local function lens(millimetres)
      return { millimetres, 3.6, 0, 2.4, 0, 0, 0, 0, 0, 1, 5.6, 5, 0, 0.02, 0.1, 1e5 }
    end
    local core = { ".core", "f64", 16, lens(24), lens(72), scalar = true }
    local pan = samples.xform({ 0x10, 0x50 }, { 0, 100, 0, 0 }, { 0, 100, 200, 90 })
    local path = measured.file(
      "shot.abc",
      samples.abc { { "cam", "Xform_v3", pan, { "camShape", "Camera_v1", { core } } } }
    )
    local camera = tousle.camera(path, { name = "cam", unit = "cm" })
    assert_view(camera, 0.5, { 0, 1, 1 }, { -HALF, 0, -HALF }, { 0, 1, 0 }, angle(12 / 48))
    assert.is_near(angle(9 / 24), tousle.camera(path, { aspect = 2 }).fov(0), 1e-6)
  end)

  it("is a camera for render, which rolls with it", function()
    local bar = tousle.mesh {
      points = { { -9, 0.2, 0 }, { 9, 0.2, 0 }, { 9, 9, 0 }, { -9, 9, 0 } },
      faces = { { 1, 2, 3, 4 } },
    }
    local options = { size = { 16, 16 }, background = false, frames = { 0, 1 }, fps = 1 }
    options.camera = tousle.camera(crane(), { name = "Shot" })
    local paths = tousle.render(bar, support.folder() .. "/roll.#.png", options)
    local function covered(frame, x, y)
      return tousle.image(paths[frame]):pixel(x, y)[4] > 0.5
    end
    assert.are.same({ true, false }, { covered(1, 8, 1), covered(1, 16, 8) })
    assert.are.same({ false, true }, { covered(2, 8, 1), covered(2, 16, 8) })
  end)

  it("says which cameras there are, and which it cannot use", function()
    for expected, given in pairs {
      ["has the cameras 'Shot', 'Plan'"] = { crane() },
      ["did you mean 'Shot'"] = { crane(), { name = "Shto" } },
      ["orthographic"] = { crane(), { name = "Plan" } },
      ["has no camera"] = { measured.file("square.glb", samples.glb()) },
      ["use .abc, .fbx"] = { "head.obj" },
      ["lost.abc"] = { "lost.abc" },
    } do
      support.assert_fails(function()
        tousle.camera(given[1], given[2])
      end, expected)
    end
  end)
end)
