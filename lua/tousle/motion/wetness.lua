-- What water does to the guides.

local terms = require "tousle.field.terms"

local wetness = {}

-- By the core's name for each field: the factor by which soaking multiplies it, and what it adds.
local SOAKED = {
  density = { times = 1.3 },
  young = { times = 0.5 },
  shear = { times = 0.25 },
  damping = { plus = 1.5 },
  drag = { times = 0.5 }, -- a rope meets less air than its hairs would apart
  goal = { times = 0.4 },
  slump = { plus = 0.85 },
  cling = { plus = 1.5 },
  friction = { plus = 0.2 },
  thickness = { times = 0.4 },
  contact_radius = { times = 0.4 },
  cohesion = { plus = 2 },
  slack = { times = 0.3 },
}

---Changes the fields of dry hair into those of hair that is this wet.
---@param fields table<string, any>
---@param amount any a number, a field, keys or a function of seconds
function wetness.soak(fields, amount)
  if amount == 0 then return end
  amount = terms.from(amount):clamp(0, 1)
  for name, change in pairs(SOAKED) do
    fields[name] = change.times and fields[name] * (1 + (change.times - 1) * amount)
      or fields[name] + change.plus * amount
  end
end

return wetness
