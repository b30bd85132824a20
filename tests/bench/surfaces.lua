-- Finding a scalp, subdividing a cage and transferring a groom.

local surfaces = require "support.surfaces"
local cache = require "tousle.graph.cache"
local tousle = require "tousle"

local function cage()
  return tousle.mesh(surfaces.refine(surfaces.refine(surfaces.cube(0.11))))
end

local function faces_of(mesh)
  return function()
    return ("%d faces"):format(mesh:stats().faces)
  end
end

return {
  {
    name = "find the mannequin's hairline",
    prepare = function()
      cache.clear()
      local scalp = tousle.mannequin():evaluate():scalp { hairline = "round" }
      return function()
        scalp:evaluate()
      end, function()
        return ("%.0f cm2"):format(1e4 * scalp:stats().area)
      end
    end,
  },
  {
    name = "subdivide a 96-face cage",
    prepare = function()
      cache.clear()
      local smooth = cage():evaluate():subdivide {}
      return function()
        smooth:evaluate()
      end, faces_of(smooth)
    end,
  },
  {
    name = "pose the subdivided mannequin, 24 frames",
    prepare = function()
      cache.clear()
      local smooth = tousle.mannequin():subdivide({}):play("nod"):evaluate()
      return function()
        for frame = 1, 24 do
          smooth:at(frame / 24):evaluate()
        end
      end,
        faces_of(smooth)
    end,
  },
  {
    name = "transfer 100,000 long hairs",
    prepare = function()
      cache.clear()
      local head = tousle.mannequin()
      local hair = tousle.styles.long(head, { count = 100000 }).hair:evaluate()
      local moved = hair:transfer(head:move { rotate = { 0, 15, 0 }, translate = { 1, 0, 0 } })
      return function()
        moved:evaluate()
      end, function()
        return ("%.4f%% inside"):format(100 * tousle.expect(moved, { inside = 0.001 }).inside)
      end
    end,
  },
}
