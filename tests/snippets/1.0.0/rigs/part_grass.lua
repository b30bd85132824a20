-- A runner crosses a lawn. Nothing is simulated, so any frame can be asked for at once.

local tousle = require "tousle"

local ground = tousle.mesh {
  points = { { -0.5, 0, 0.35 }, { 0.5, 0, 0.35 }, { 0.5, 0, -0.35 }, { -0.5, 0, -0.35 } },
  faces = { { 1, 2, 3, 4 } },
}
local grass = tousle.styles.grass(ground, { count = tousle.arg("count", 25000) }).hair

local path = tousle.keys { [0] = { -0.7, 0, 0.15 }, [1] = { 0, 0, 0.05 }, [2] = { 0.7, 0, -0.2 } }
local runner = tousle
  .mesh({
    points = {
      { 0.09, 0.04, 0 },
      { -0.06, 0.02, 0.04 },
      { -0.06, 0.02, -0.04 },
      { -0.04, 0.09, 0 },
    },
    faces = { { 1, 2, 3 }, { 1, 4, 2 }, { 1, 3, 4 }, { 2, 4, 3 } },
  })
  :move { translate = path }

local parted = tousle.rigs.part_grass(grass, { center = path, radius = 0.28 })

return { ground = ground, runner = runner, grass = tousle.arg("before", false) and grass or parted }
