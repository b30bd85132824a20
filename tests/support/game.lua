-- Fixtures and measures that the specs of game hair share.

local json = require "dkjson"
local support = require "support"
local tousle = require "tousle"

local game = {}

game.atlas = tousle.atlas { size = 256 }
game.head = support.sphere(0.1, 32)

-- Shoulder-length hair on the top and back of a ball.
game.guides = game.head
  :scalp({ mask = tousle.field.plane({ normal = { 0, 1, -0.6 } }):ramp { { 0, 0 }, { 0.004, 1 } } })
  :guides({ count = 300, points = 16, length = 0.24 })
  :comb({ direction = { 0, -0.3, -1 } })
  :drape {}
game.hair = game.guides:grow({ count = 5000, points = 16 }):width { root = 8e-4 }

function game.cards(options, hair)
  options.atlas = options.atlas or game.atlas
  return (hair or game.hair):cards(options)
end

function game.subtract(a, b)
  return { a[1] - b[1], a[2] - b[2], a[3] - b[3] }
end

function game.unit(a)
  local length = math.sqrt(support.dot(a, a))
  return { a[1] / length, a[2] / length, a[3] / length }
end

function game.cross(a, b)
  return { a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1] }
end

function game.rotate(q, a)
  local twice = game.cross({ 2 * q[1], 2 * q[2], 2 * q[3] }, a)
  local more = game.cross(q, twice)
  return {
    a[1] + q[4] * twice[1] + more[1],
    a[2] + q[4] * twice[2] + more[2],
    a[3] + q[4] * twice[3] + more[3],
  }
end

-- From the left edge of a row to its right.
function game.span(row)
  return game.subtract(row[#row].position, row[1].position)
end

function game.middle(row)
  local a, b = row[1].position, row[#row].position
  return { (a[1] + b[1]) / 2, (a[2] + b[2]) / 2, (a[3] + b[3]) / 2 }
end

-- Degrees by which a card rolls about the segment between two rows.
function game.roll(before, after)
  local way = game.unit(game.subtract(game.middle(after), game.middle(before)))
  local a, b =
    game.unit(game.cross(way, game.span(before))), game.unit(game.cross(way, game.span(after)))
  return math.deg(math.acos(math.min(support.dot(a, b), 1)))
end

-- Every vertex, in the order of a file.
function game.vertices(cards)
  local all = {}
  for index = 1, cards:count() do
    for _, row in ipairs(cards:card(index).rows) do
      for _, vertex in ipairs(row) do
        all[#all + 1] = vertex
      end
    end
  end
  return all
end

local function whole(bytes, at, size)
  local value = 0
  for k = size, 1, -1 do
    value = value * 256 + bytes:byte(at + k)
  end
  return value
end

local function float(bytes, at)
  local bits = whole(bytes, at, 4)
  local exponent, sign = math.floor(bits / 2 ^ 23) % 256, bits >= 2 ^ 31 and -1 or 1
  return exponent == 0 and 0 or sign * (1 + bits % 2 ^ 23 / 2 ^ 23) * 2 ^ (exponent - 127)
end

-- The JSON of a GLB, and a function that gives an accessor's elements as lists of numbers.
function game.read_glb(path)
  local bytes = support.read(path)
  local length = whole(bytes, 12, 4)
  local root = json.decode(bytes:sub(21, 20 + length))
  return root,
    function(index)
      local accessor, elements = root.accessors[index + 1], {}
      local at = 28 + length + root.bufferViews[accessor.bufferView + 1].byteOffset
      local size = accessor.componentType == 5123 and 2 or 4
      for element = 1, accessor.count do
        elements[element] = {}
        for part = 1, accessor.type == "MAT4" and 16 or tonumber(accessor.type:match("%d") or 1) do
          elements[element][part] = accessor.componentType == 5126 and float(bytes, at)
            or whole(bytes, at, size)
          at = at + size
        end
      end
      return elements
    end
end

return game
