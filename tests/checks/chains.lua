-- Seeded chains of any operators on awkward hair, with valid and invalid options drawn from their
-- declarations. A spec requires it; `tousle run tests/checks/chains.lua first=1 last=5000` runs more, as
-- under the sanitizers, and prints each chain that goes wrong as a line of Lua.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local support = require "support"
local tousle = require "tousle"
local field = tousle.field

local operators = {}
for _, operator in ipairs(require("tousle.graph.op").all) do
  if operator.inputs[1] == "hair" and operator.output == "hair" then
    operators[#operators + 1] = operator
  end
end

-- What a chain's text may name.
local world = { tousle = tousle, field = field, math = math }
world.mesh = support.sphere(0.1, 12)
world.scalp = world.mesh:scalp { mask = field.plane():above(0.01) }
world.guides =
  world.scalp:guides({ count = 12, points = 8, length = 0.15 }):comb { parting = "left" }
world.hair = world.guides:grow { count = 40, points = 12 }
world.far = world.mesh:move { translate = { 1e4, 0, 1e4 } }
world.turning = world.mesh:move {
  rotate = function(seconds)
    return { 0, 200 * seconds, 0 }
  end,
}

local HAIR = {
  "guides",
  "hair",
  "hair:gather {}",
  "hair:select { mask = 0 }",
  "scalp:guides { count = 1, points = 2 }",
  "hair:length { scale = 0 }",
  "hair:length { scale = field.random(0, 1) }:resample { spacing = 0.02 }",
  "hair:attach(turning)",
  "hair:attach(turning):at(0.3)",
  "guides:attach(turning):simulate {}",
  "guides:attach(turning):hierarchy { levels = 2 }",
  "scalp:tubes { count = 3 }",
  "scalp:guides { count = 9, points = 5, length = 1e-6 }",
  "scalp:guides { count = 9, points = 5, length = 1000 }",
  "far:scalp { mask = 1 }:guides { count = 9, points = 9, length = 0.004 }",
  "tousle.hair { { { 0, 0.1, 0 } }, { { 0.1, 0, 0 } } }",
  "tousle.hair { { { 0, 0.1, 0 } }, { { 0, 0.1, 0 }, { 0, 0.1, 0 }, { 0, 0.2, 0 }, { 0, 0.2, 0 } } }:bind(scalp)",
  "tousle.hair { { { 0, 0, 0 }, { 0, 0.1, 0 }, { 0, 0, 0 } }, { { 0, 0, 0 }, { 0, -0.1, 0 } } }",
}

local NUMBERS = { 0, 0, 1, -1, 1e-30, 1e-9, 0.003, 0.02, 0.02, 0.3, 0.3, 2, 90, 1e4, 1e12, -1e12 }
local WHOLE = { 0, 1, 2, 3, 7, 30 }
local WRONG = { "0 / 0", "math.huge", "1e300", '"two\\nlines"', "{}", "{ 1, 2 }", "true", "mesh" }
local FIELDS = {
  "field.random(%s, %s)",
  "field.along { %s, %s }",
  "field.noise { min = %s, max = %s }",
  "tousle.keys { [0] = %s, [0.2] = %s }",
  "field.random() * tousle.keys { [0] = %s, [0.2] = %s }",
  "%s / (field.random():below(0.5) * %s)",
}
local WORDS = { "clump", "guide", "width", "color", "tie", "region", "scalp", "mark" }
local MESHES = { "mesh", "far", "turning" }
local VALUES = { mesh = MESHES, any = MESHES, scalp = { "scalp" }, hair = HAIR }
local ALWAYS = { count = true } -- whose default would be slow
local NEVER = {} -- which can ask for gigabytes, or for hours
for name in ("per_cm2 spacing step start seconds preroll frames fps"):gmatch("%S+") do
  NEVER[name] = true
end

local state = 1
local function random(count)
  state = state * 16807 % 2147483647
  return math.floor(state / 128) % count + 1
end

local function pick(list)
  return list[random(#list)]
end

local function number(option)
  local value = pick(option.type == "integer" and WHOLE or NUMBERS)
  return ("%.10g"):format(math.max(option.min or value, math.min(value, option.max or value)))
end

local draw

local function draw_all(options, parts)
  for _, option in ipairs(options) do
    if option.required or ALWAYS[option.name] or not NEVER[option.name] and random(3) == 1 then
      parts[#parts + 1] = option.name .. " = " .. draw(option)
    end
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

function draw(option)
  if random(40) == 1 then return pick(WRONG) end
  if option.optional and random(4) == 1 then return "false" end
  if option.item then return ("{ %s, %s }"):format(draw(option.item), draw(option.item)) end
  if option.options then return draw_all(option.options, {}) end
  if option.choices then return ("%q"):format(pick(option.choices)) end
  if option.of then return pick(VALUES[option.of] or WRONG) end
  if option.type == "boolean" then return pick { "true", "false" } end
  if option.type == "string" then return ("%q"):format(pick(WORDS)) end
  if option.type == "vector" then
    return ("{ %s, %s, %s }"):format(number(option), number(option), number(option))
  end
  if option.field and random(3) == 1 then
    return pick(FIELDS):format(number(option), number(option))
  end
  return number(option)
end

-- The text of a chain.
local function write(seed)
  state = seed * 48271 % 2147483647
  local text = pick(HAIR)
  for _ = 1, random(3) do
    local operator, inputs = pick(operators), {}
    for index = 2, #operator.inputs do
      inputs[index - 1] = pick(VALUES[operator.inputs[index]])
    end
    text = ("%s:%s %s"):format(text, operator.name, draw_all(operator.options, inputs))
  end
  return text
end

local function is_finite(value)
  if type(value) ~= "table" then return type(value) ~= "number" or value - value == 0 end
  for _, part in pairs(value) do
    if not is_finite(part) then return false end
  end
  return true
end

-- Returns "hair" or "refused" if the chain behaved, and otherwise what went wrong.
local function try(text)
  local ok, result = pcall(function()
    local hair = assert(load("return (" .. text .. ")", "@chain.lua", "t", world))():at(0.1)
    local read = { hair:stats() }
    for index = 1, math.min(hair:count(), 40) do
      read[index + 1] = hair:strand(index)
    end
    return read
  end)
  if ok then return is_finite(result) and "hair" or "a number is not finite" end
  -- A refusal names the user's line and the call; a slip in the library names its own.
  return result:find("^[%w/]*chains?%.lua:%d+: [%w_. ]+: [^\n]+$") and "refused" or result
end

if ... then return { write = write, try = try } end

require("tousle.errors").on_warning = function() end

local wrong = 0
for seed = tousle.arg("first", 1), tousle.arg("last", 1000) do
  local text, start = write(seed), os.clock()
  if tousle.arg("trace", false) then io.stderr:write(seed, " ", text, "\n") end
  local outcome = try(text)
  if os.clock() - start > 1 then print(seed, text, "--> slow") end
  if outcome ~= "hair" and outcome ~= "refused" then
    print(seed, text, "--> " .. outcome)
    wrong = wrong + 1
  end
end
assert(wrong == 0, wrong .. " chains went wrong")
