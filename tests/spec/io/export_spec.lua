local files = require "support.files"
local support = require "support"
local tousle = require "tousle"

local AS_STORED = { unit = 1, up = "y" }

-- Where the tips of strands of 10, 20 and 30 cm along X, Y and Z belong in each program's file.
local TIPS = {
  blender = { { 0.1, 0, 0 }, { 0, 0, 0.2 }, { 0, -0.3, 0 } },
  houdini = { { 0.1, 0, 0 }, { 0, 0.2, 0 }, { 0, 0, 0.3 } },
  tressfx = { { 0.1, 0, 0 }, { 0, 0.2, 0 }, { 0, 0, 0.3 } },
  unity = { { 0.1, 0, 0 }, { 0, 0.2, 0 }, { 0, 0, 0.3 } },
  unreal = { { 10, 0, 0 }, { 0, 0, 20 }, { 0, 30, 0 }, unit = 0.01 },
}

describe("export", function()
  local folder
  before_each(function()
    folder = support.folder()
  end)

  local origin = { 0, 0, 0 }
  local axes = files.tapered(tousle.hair {
    { origin, { 0.1, 0, 0 } },
    { origin, { 0, 0.2, 0 } },
    { origin, { 0, 0, 0.3 } },
  })

  for recipe, tips in pairs(TIPS) do
    it("arrives in " .. recipe .. " neither mirrored nor tiny, with its diameters", function()
      local written = tousle.export(axes, { recipe = recipe, out = folder })
      local hair, unit = tousle.hair(written[1].path, AS_STORED), tips.unit or 1
      for index, tip in ipairs(tips) do
        local strand = hair:strand(index)
        support.assert_close(tip, strand.points[#strand.points], 1e-5 / unit)
        assert.near(8e-5, strand.widths[1] * unit, 8e-7)
        if recipe ~= "tressfx" then assert.near(2e-5, strand.widths[2] * unit, 2e-7) end
      end
    end)

    it("writes nothing for " .. recipe .. " if any hair is empty", function()
      support.assert_fails(function()
        tousle.export({ a = axes, b = tousle.hair {} }, { recipe = recipe, out = folder })
      end, "'b' has no strands")
      assert.equal("", files.list(folder))
    end)
  end

  it("resamples long curves for Unreal, keeps the tip, and prints the true error", function()
    local script = support.write(
      folder .. "/ring.lua",
      [[
      local points = {}
      for k = 0, 479 do
        points[k + 1] = { 0.01 * math.cos(k / 479 * 20 * math.pi), k / 4790, 0.01 * math.sin(k / 479 * 20 * math.pi) }
      end
      return require("tousle").hair { points }
    ]]
    )
    local status, output = support.tousle("export", script, "--recipe", "unreal", "--out", folder)
    assert.equal(0, status)
    local points = tousle.hair(folder .. "/hair.abc"):strand(1).points
    assert.equal(255, #points)
    support.assert_close({ 1, 0, 10 }, points[255], 1e-3)
    local sagitta = 10 * (1 - math.cos(10 * math.pi / 254)) -- in mm, of a chord of the helix
    assert.near(sagitta, tonumber(output:match("worst error ([%d.]+) mm")), 0.3 * sagitta)
  end)

  it("puts a style's guides into its Unreal groom, flagged and at rest", function()
    local hair = tousle.hair(files.wandering(1, 20))
    local guides = hair:guides({ count = 3 }):attach(files.slider():at(1))
    tousle.export({ guides = guides, hair = hair }, { recipe = "unreal", out = folder })
    assert.equal("hair.abc", files.list(folder))
    local groom, flags = tousle.hair(folder .. "/hair.abc"), 0
    for index = 1, groom:count() do
      flags = flags + groom:strand(index).attributes.guide
    end
    assert.same({ 23, 3 }, { groom:count(), flags })
    assert.is_true(groom:stats().bounds.max[1] < 100)
  end)

  it("streams motion with shutter samples, and the body beside it", function()
    local body = files.slider()
    local options =
      { recipe = "houdini", out = folder, frames = { 1, 4 }, shutter = { -0.25, 0.25 } }
    tousle.export({ hair = axes:attach(body), body = body }, options)
    assert.equal("body.abc hair.abc", files.list(folder))
    assert.near(
      2 * 4.25 / 24,
      tousle.hair(folder .. "/hair.abc"):at(1):strand(1).points[1][1],
      1e-6
    )
    options.recipe = "tressfx"
    support.assert_fails(function()
      tousle.export(axes, options)
    end, "takes no motion")
  end)

  it("takes a user's recipe, holds to its limits, and keeps files inside the folder", function()
    local recipe = { still = { format = "obj", unit = "mm" }, most_strands = 3 }
    tousle.export({ ["../a/b"] = axes }, { recipe = recipe, out = folder })
    assert.near(600, tousle.hair(folder .. "/_._a_b.obj"):stats().length.total, 1e-3)
    recipe.most_strands = 2
    support.assert_fails(function()
      tousle.export(axes, { recipe = recipe, out = folder })
    end, "has 3 strands, and the recipe allows 2")
    support.assert_fails(function()
      tousle.export(axes, { recipe = "unrael", out = folder })
    end, "did you mean 'unreal'")
  end)
end)
