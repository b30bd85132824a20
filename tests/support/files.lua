-- Fixtures and checks for the specs of hair files.

local support = require "support"
local tousle = require "tousle"

local files = {}

-- Little-endian numbers, written out here so that they owe nothing to the code under test.
function files.u32(number)
  local bytes = {}
  for k = 1, 4 do
    bytes[k], number = number % 256, math.floor(number / 256)
  end
  return string.char(bytes[1], bytes[2], bytes[3], bytes[4])
end

function files.f32(...)
  local parts = {}
  for index, number in ipairs { ... } do
    local size, exponent = math.abs(number), 0
    while size >= 2 do
      size, exponent = size / 2, exponent + 1
    end
    while size > 0 and size < 1 do
      size, exponent = size * 2, exponent - 1
    end
    local bits = size == 0 and 0
      or (exponent + 127) * 2 ^ 23 + math.floor((size - 1) * 2 ^ 23 + 0.5)
    parts[index] = files.u32(math.floor(bits + (number < 0 and 2 ^ 31 or 0)))
  end
  return table.concat(parts)
end

files.NAN = "\0\0\192\127"

function files.u32_at(bytes, offset)
  local a, b, c, d = bytes:byte(offset + 1, offset + 4)
  return a + 256 * (b + 256 * (c + 256 * d))
end

function files.f32_at(bytes, offset)
  local bits = files.u32_at(bytes, offset)
  local exponent = math.floor(bits / 2 ^ 23) % 256
  local size = exponent == 0 and 0 or (1 + bits % 2 ^ 23 / 2 ^ 23) * 2 ^ (exponent - 127)
  return bits >= 2 ^ 31 and -size or size
end

function files.patched(bytes, offset, patch)
  return bytes:sub(1, offset) .. patch .. bytes:sub(offset + #patch + 1)
end

function files.base64(bytes)
  local digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
  return (
    bytes:gsub("..?.?", function(three)
      local a, b, c = (three .. "\0\0"):byte(1, 3)
      local number, text = a * 65536 + b * 256 + c, ""
      for place = 3, 3 - #three, -1 do
        local digit = math.floor(number / 64 ^ place) % 64 + 1
        text = text .. digits:sub(digit, digit)
      end
      return text .. ("="):rep(3 - #three)
    end)
  )
end

function files.size(path)
  return #support.read(path)
end

function files.list(folder)
  return table.concat(support.names(folder), " ")
end

-- Seeded numbers in 0..1, the same in every Lua.
function files.random(seed)
  return function()
    seed = seed * 48271 % 2147483647
    return seed / 2147483647
  end
end

-- Lists of points that wander upwards, of `points` each or of mixed lengths.
function files.wandering(seed, count, points)
  local random, strands = files.random(seed), {}
  for index = 1, count do
    local at, step = { random() * 0.2 - 0.1, 0, random() * 0.2 - 0.1 }, { 0, 0.01, 0 }
    strands[index] = {}
    for k = 1, points or 2 + math.floor(random() * 20) do
      strands[index][k] = at
      step = { step[1] + 0.002 * (random() - 0.5), step[2], step[3] + 0.002 * (random() - 0.5) }
      at = { at[1] + step[1], at[2] + step[2], at[3] + step[3] }
    end
  end
  return strands
end

function files.tapered(hair)
  local width = tousle.field.along { 8e-5, 2e-5 }
  return hair:paint { attribute = "width", value = width, meaning = "length" }
end

-- The greatest distance between matching points, over every `stride`-th strand.
function files.gap(a, b, stride)
  assert(a:count() == b:count(), ("%d strands against %d"):format(a:count(), b:count()))
  local worst = 0
  for index = 1, a:count(), stride or 1 do
    local ours, theirs = a:strand(index).points, b:strand(index).points
    assert(#ours == #theirs, ("%d points against %d"):format(#ours, #theirs))
    for k, point in ipairs(ours) do
      worst = math.max(worst, support.distance(point, theirs[k]))
    end
  end
  return worst
end

-- A square that slides along X at 2 m/s.
function files.slider()
  return support.plane(0.2):move {
    translate = function(seconds)
      return { 2 * seconds, 0, 0 }
    end,
  }
end

return files
