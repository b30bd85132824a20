-- Prints a digest of each sample map, since a download has its own builds of their readers.

local core = require "tousle.native"
local tousle = require "tousle"

local names = core.list("tests/support/maps")
table.sort(names)
assert(#names > 10)
for _, name in ipairs(names) do
  print(name, tousle.image("tests/support/maps/" .. name):hash())
end
