local cli = require "tousle.cli"
local conventions = require "tousle.cli.conventions"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local save = require "tousle.io.save"
local timing = require "tousle.cli.timing"
local util = require "tousle.util"

---The frames, rate and shutter that give a recording's samples again, or come near to them.
---@param recording tousle.Recording
---@param fps? number
---@return { frames: integer[], fps: number, shutter?: number[] }
local function timing_of(recording, fps)
  local times = recording.times
  local even = (#times - 1) / (times[#times] - times[1])
  for _, rate in ipairs { recording.fps or 24, 25, 30, 24000 / 1001, 30000 / 1001 } do
    local each = even / rate
    if not fps and math.abs(each - 1) < 1e-4 then fps = rate end
  end
  fps = fps or recording.fps or (math.abs(even % 1 - 0.5) > 0.499 and math.floor(even + 0.5)) or 24
  local first, last = math.floor(times[1] * fps + 0.5), math.floor(times[#times] * fps + 0.5)
  local per_frame, shutter = #times / (last - first + 1), {}
  for index, seconds in ipairs(times) do
    local offset = seconds * fps - first - math.floor((index - 1) / per_frame)
    local slot = per_frame % 1 == 0 and math.floor((index - 1) % per_frame) + 1
    if not slot or math.abs(offset - (shutter[slot] or offset)) > 1e-4 then
      return { frames = { first, last }, fps = fps }
    end
    shutter[slot] = shutter[slot] or math.floor(offset * 1e6 + 0.5) / 1e6
  end
  return { frames = { first, last }, fps = fps, shutter = #shutter > 1 and shutter or nil }
end

---@type tousle.Command
return {
  summary = "Convert a hair or mesh file to another format, with its motion.",
  declare = function(parser)
    parser:argument("input", "The file to read.")
    parser:argument("output", "The file to write; #### in its name numbers the frames.")
    conventions.declare(parser, "", "The input's")
    conventions.declare(parser, "to-", "The output's")
    parser
      :option("--tolerance", "How far compression may move a point in a .tousle file, in metres.")
      :argname("M")
    timing.declare(parser)
  end,
  run = function(args)
    local options = util.merge(conventions.read(args, "to-"), timing.read(args))
    options.tolerance = args.tolerance
      and (
        tonumber(args.tolerance)
        or cli.wrong_usage("--tolerance takes metres, like 1e-5, not '%s'", args.tolerance)
      )
    local value = formats.load(args.input, conventions.read(args, ""))
    local node, file = value._node, { path = args.output, label = args.output }
    local _, format = formats.handler(file, "write", node.type)
    if node.animated then
      local series, own = save.numbered(args.output, 0), timing_of(node.recording, options.fps)
      if series then own.shutter = nil end
      if series or format.stream or options.frames then
        options = util.merge(own, options)
      else
        errors.warn(file, "holds only the first frame; put #### in its name for them all")
      end
    end
    local written, stats = save.write(value, args.output, options), value:stats()
    print(
      ("wrote %s%s: %s%s"):format(
        written[1],
        #written > 1 and " to " .. written[#written] or "",
        stats.strands and util.thousands(stats.strands) .. " strands"
          or stats.faces and util.thousands(stats.faces) .. " faces"
          or ("%d x %d pixels"):format(stats.width, stats.height),
        options.frames and (", frames %d to %d"):format(util.unpack(options.frames)) or ""
      )
    )
  end,
}
