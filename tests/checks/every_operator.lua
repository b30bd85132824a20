-- Calls every declared operator on a small groom. Run by the command, as under the sanitizers, it
-- evaluates them all; required by a spec, it returns the calls.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local support = require "support"
local tousle = require "tousle"

local function fixtures(count)
  local made = { mesh = support.sphere(0.1, 16) }
  made.scalp = made.mesh:scalp { mask = tousle.field.plane():above(0.01) }
  made.guides = made.scalp
    :guides({ count = 24, points = 10, length = 0.15 })
    :comb({ parting = "left" })
    :drape {}
  -- Mixed point counts, a twist, and an attribute that no operator knows.
  made.hair = made.guides
    :grow({ count = count, points = 20 })
    :length({ scale = tousle.field.random(0.6, 1) })
    :clump({ size = 0.05 })
    :resample({ spacing = 0.007 })
    :paint { attribute = "mark", value = tousle.field.random(0, 1) }
  made.moving = made.guides:attach(made.mesh:move {
    rotate = function(seconds)
      return { 0, 200 * seconds, 0 }
    end,
  })
  local tiles = {}
  for _, name in ipairs(require("tousle.game.tiles").NAMES) do
    tiles[name] = made.guides:width { root = 0.02 }
  end
  made.atlas = tousle.atlas { size = 128, tiles = tiles }
  made.cards = made.guides:cards { triangles = 300, atlas = made.atlas }
  return made
end

-- Calls that defaults cannot make, for operators that declare no example.
local EXAMPLES = {
  at = function(f)
    return { f.moving, seconds = 0.1 }
  end,
  paint = function(f)
    return { f.hair, attribute = "other", value = tousle.field.along() }
  end,
  resample = function(f)
    return { f.hair, points = 7 }
  end,
  grow = function(f)
    return { f.guides, count = 700, points = 8 }
  end,
  follow = function(f)
    return { f.hair, f.moving }
  end,
  simulate = function(f)
    return { f.moving }
  end,
  cache = function(f)
    return { f.hair, folder = support.folder() }
  end,
  part = function()
    local path = support.folder() .. "/named.obj"
    return {
      tousle.mesh(support.write(path, "v 0 0 0\nv 1 0 0\nv 0 1 0\ng top\nf 1 2 3\n")),
      names = "top",
    }
  end,
  play = function()
    return { tousle.mannequin(), clip = "nod" }
  end,
  state = function(f)
    return { f.moving:simulate {} }
  end,
}

-- Each is `{ name, operator, make }`, and `make` returns the result and the first input. `count` is the number of hairs to work on.
local function calls(count)
  local made, list = fixtures(count), {}
  for _, operator in ipairs(require("tousle.graph.op").all) do
    local example = operator.example or EXAMPLES[operator.name]
    local function arguments()
      local given = example and example(made) or {}
      for index, kind in ipairs(example and {} or operator.inputs) do
        given[index] = made[kind == "any" and "hair" or kind]
      end
      return given
    end
    -- Those that read files have specs of their own.
    if (operator.options[1] or {}).name ~= "path" then
      list[#list + 1] = {
        name = (operator.inputs[1] or "tousle") .. ":" .. operator.name,
        operator = operator,
        make = function()
          local given = arguments()
          return operator.call(given), given[1]
        end,
      }
    end
  end
  return list
end

if ... then return calls end

for _, call in ipairs(calls(300)) do
  local value = call.make()
  value:evaluate():at(0.1):evaluate()
end
local scene = fixtures(300)
tousle.render(
  { scene.mesh, scene.hair },
  support.folder() .. "/hair.png",
  { size = 64, quality = "draft" }
)
print(("evaluated %d operators"):format(#calls(0)))
