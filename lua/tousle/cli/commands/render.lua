local cli = require "tousle.cli"
local conventions = require "tousle.cli.conventions"
local formats = require "tousle.io.formats"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local render = require "tousle.render"
local runner = require "tousle.script.runner"

---One or two numbers with a separator between.
---@param text? string
---@param separator string a pattern
---@param usage string
---@return number[]?
local function pair(text, separator, usage)
  if not text then return nil end
  local first, second = text:match("^(%-?[%d.]+)" .. separator .. "(%-?[%d.]+)$")
  local numbers = { tonumber(first or text), tonumber(second or text) }
  if not (numbers[1] and numbers[2]) then cli.wrong_usage("%s, not '%s'", usage, text) end
  return numbers
end

---@param text? string
---@return table?
local function camera_of(text)
  if not text then return nil end
  local numbers = {}
  for word in (text .. ","):gmatch("([^,]*),") do
    numbers[#numbers + 1] = tonumber(word) or word
  end
  if #numbers ~= 6 and #numbers ~= 7 then
    cli.wrong_usage("--camera takes a position and a target, like 0,0.2,1,0,0.2,0, not '%s'", text)
  end
  return {
    position = { numbers[1], numbers[2], numbers[3] },
    target = { numbers[4], numbers[5], numbers[6] },
    fov = numbers[7],
  }
end

---@type tousle.Command
return {
  summary = "Draw a script's scene, or a hair or mesh file, as a PNG.",
  takes_script = true,
  declare = function(parser)
    parser:argument("source", "A Lua script, or a file.")
    parser:argument("out", "The PNG to write; with --frames, #### stands for the frame number.")
    parser:option("--frames", "The frame to draw, or a range like 1-48.")
    parser:option("--fps", "Frames per second; 24 if absent.")
    parser:option(
      "--view",
      "Where to look from: front, quarter, left, side, back, right, top, or degrees "
        .. "like 30,10."
    )
    parser
      :option(
        "--camera",
        "A position and a target in metres, and perhaps degrees from top to bottom."
      )
      :argname("X,Y,Z,X,Y,Z,FOV")
    parser:option("--size", "The picture's size in pixels, like 1280x720.")
    parser:option("--zoom", "Magnifies the view.")
    parser:flag("--all", "Frame the whole scene, and not just its hair.")
    parser:flag("--draft", "Draw faster, with fewer strands and coarser shadows.")
    conventions.declare(parser, "", "A file's")
  end,
  run = function(args)
    local angles = args.view and args.view:find(",", 1, true)
    local options = {
      frames = pair(args.frames, "%-", "--frames takes a range like 1-48"),
      fps = args.fps and pair(args.fps, "$^", "--fps takes a number")[1],
      view = angles and pair(args.view, ",", "--view takes degrees like 30,10") or tonumber(
        args.view or ""
      ) or args.view,
      camera = camera_of(args.camera),
      size = pair(args.size, "[xX]", "--size takes pixels like 1280x720"),
      zoom = args.zoom and pair(args.zoom, "$^", "--zoom takes a number")[1],
      framing = args.all and "all" or nil,
      quality = args.draft and "draft" or nil,
    }
    local valid, complaint = pcall(op.check, { label = "render" }, render.options, options)
    if not valid then cli.wrong_usage("%s", complaint) end
    local is_script = paths.extension(args.source) == "lua"
    local convention = conventions.read(args, "")
    if is_script and next(convention) then
      cli.wrong_usage("a unit or axis is for a file; a script gives its own")
    end
    local scene = is_script and runner.run(args.source, args.settings)
      or not is_script and formats.load(args.source, convention)
    for _, path in ipairs(render.write(scene or {}, args.out, options)) do
      print(path)
    end
  end,
}
