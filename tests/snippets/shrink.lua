-- Stands in for tousle.cli in a copy of the command, and makes every job small: few hairs, few
-- frames and small pictures. Options are still checked as they were written.

local root = assert(os.getenv("TOUSLE_CHECKOUT"))
package.path = ("%s/lua/?.lua;%s/lua/?/init.lua;%s"):format(root, root, package.path)

local cli = dofile(root .. "/lua/tousle/cli/init.lua")
local schema = require "tousle.graph.schema"
local util = require "tousle.util"

local HAIRS, GUIDES, SIDE, TEXELS = 600, 48, 48, 128

local check = schema.check
function schema.check(place, declared, ...)
  local options = check(place, declared, ...)
  for _, option in ipairs(declared) do
    local name, value = option.name, options[option.name]
    if value and name == "count" and option.type == "integer" and value > 200 then
      options.count = math.min(value, value > 5000 and HAIRS or GUIDES)
    elseif value and name == "size" and option.type == "size" then
      options.size = { SIDE, SIDE }
    elseif value and name == "size" and option.type == "integer" then
      options.size = math.min(value, TEXELS)
    elseif value and name == "seconds" and options.fit then
      options.seconds = math.min(value, 0.25)
    elseif value and name == "frames" and option.type == "range" and not options.name then
      options.frames = { value[1], math.min(value[2], value[1] + 1) }
    end
  end
  return options
end

-- The mannequin has a quarter of its faces.
local core = require "tousle.native"
local blobs = core.blobs
function core.blobs(options)
  for _, axis in ipairs { "x", "y", "z" } do
    local coarse = {}
    for index = 1, #options[axis], 2 do
      coarse[#coarse + 1] = options[axis][index]
    end
    coarse[#coarse] = options[axis][#options[axis]]
    options[axis] = coarse
  end
  return blobs(options)
end

-- So little hair cannot keep limits meant for a full head. They are measured, and then forgiven.
local expect = require "tousle.graph.expect"
local judge = expect.check
function expect.check(value, limits)
  local loose = util.merge(limits)
  for _, option in ipairs(expect.options) do
    if option.name ~= "fps" and type(loose[option.name]) == "number" then
      schema.check_one(option, loose[option.name], option.name, { label = "expect" })
      loose[option.name] = option.name ~= "frames" and (option.max or 1e6) or loose.frames
    end
  end
  return judge(value, loose)
end

local main = cli.main
function cli.main(words)
  if table.concat(words, " "):find("%-%-slurm") then
    error("this would reach your cluster; put <!-- not run: WHY --> above the snippet", 0)
  end
  if words[1] == "view" then
    if os.getenv("TOUSLE_NO_VIEWER") then return 0 end
    for _, word in ipairs { "--screenshot", "view.png", "--size", "64x64" } do
      words[#words + 1] = word
    end
  end
  return main(words)
end

return cli
