-- The --frames, --fps and --shutter options of the commands that write motion.

local cli = require "tousle.cli"
local util = require "tousle.util"

local timing = {}

---@param parser any
function timing.declare(parser)
  parser:option("--frames", "Write the motion over these frames, like 1-48."):argname("FIRST-LAST")
  parser:option("--fps", "Frames per second, like 24 or 24000/1001."):argname("RATE")
  parser
    :option("--shutter", "Sample times for motion blur, in frames, like --shutter=-0.25,0,0.25.")
    :argname("LIST")
end

---The options as `save` takes them.
---@param args table
---@return { frames?: number[], fps?: number, shutter?: number[] }
function timing.read(args)
  local options = {}
  if args.frames then
    local first, last = args.frames:match("^(%-?%d+)[-:](%-?%d+)$")
    first = tonumber(first or args.frames:match("^%-?%d+$") or "")
    options.frames = { first, tonumber(last or "") or first }
    if not first or options.frames[2] < first then
      cli.wrong_usage("--frames takes a range like 1-48, not '%s'", args.frames)
    end
  end
  if args.fps then
    local over, under = args.fps:match("^(%d+)/(%d+)$")
    options.fps = over and tonumber(over) / tonumber(under) or tonumber(args.fps)
    if not util.is_finite(options.fps) or options.fps <= 0 then
      cli.wrong_usage("--fps takes a rate like 24 or 24000/1001, not '%s'", args.fps)
    end
  end
  for word in (args.shutter and args.shutter .. "," or ""):gmatch("([^,]*),") do
    if not tonumber(word) then
      cli.wrong_usage("--shutter takes offsets like -0.25,0,0.25, not '%s'", args.shutter)
    end
    options.shutter = options.shutter or {}
    table.insert(options.shutter, tonumber(word))
  end
  return options
end

return timing
