-- Prints a digest of every operator's and every style's result. Two builds must print the same.

package.path = "tests/?.lua;tests/?/init.lua;" .. package.path

local calls = require "checks.every_operator"
local core = require "tousle.native"
local library = require "tousle.script.library"
local support = require "support"
local tousle = require "tousle"
local util = require "tousle.util"

require("tousle.errors").on_warning = function() end

local folder = support.folder()

local function as_file(extension)
  return function(value)
    value:save(folder .. "/value." .. extension)
    return core.digest(support.read(folder .. "/value." .. extension))
  end
end

local DIGESTS = {
  cards = as_file("obj"),
  state = as_file("state"),
  scalp = function(scalp)
    return scalp:guides({ count = 50 }):hash()
  end,
  atlas = function(atlas)
    return atlas:map("color"):hash() .. atlas:map("normal"):hash()
  end,
}

local function show(name, value)
  value = value._node.animated and value:at(0.1) or value
  print(name, (DIGESTS[value._node.type] or value.hash)(value))
end

for _, call in ipairs(calls(300)) do
  show(call.name, (call.make()))
end

local head = tousle.mannequin()
for _, name in ipairs(util.sorted_keys(library.files("styles"))) do
  show(name, tousle.styles[name](head, { count = 500 }).hair)
end

local guides = head:scalp({ hairline = "round" }):guides({ count = 40 }):comb({}):drape {}
for _, name in ipairs(util.sorted_keys(library.files("presets"))) do
  show(name, guides:attach(head:play "walk"):simulate({ preset = name }):at(0.5))
end

tousle.op.define {
  name = "sag",
  doc = "Lower the tips.",
  input = "hair",
  each_strand = function(points)
    for _, p in ipairs(points) do
      p.y = p.y - 0.01 * p.along ^ 2 * math.sin(points.id)
    end
  end,
}
local ripple = tousle.field.fn(function(p)
  return p.id % 3 + p.u * p.along * math.sin(40 * p.x)
end, { per = "point" })
show("lua", guides:sag({}):paint { attribute = "ripple", value = ripple })

tousle.render({ head, guides }, folder .. "/picture.png", { size = 96 })
print("render", core.digest(support.read(folder .. "/picture.png")))
