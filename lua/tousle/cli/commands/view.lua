local camera = require "tousle.render.camera"
local cli = require "tousle.cli"
local core = require "tousle.native"
local errors = require "tousle.errors"
local paths = require "tousle.paths"
local project = require "tousle.cli.project"
local timing = require "tousle.cli.timing"
local util = require "tousle.util"
local viewing = require "tousle.cli.viewing"

---@param args table
---@return viewer.Options
local function window_options(args)
  local options = { bare = args.bare, hidden = args.screenshot ~= nil }
  if args.size then
    local width, height = args.size:match("^(%d+)[xX](%d+)$")
    options.size = { tonumber(width or 0), tonumber(height or 0) }
    if
      math.min(options.size[1], options.size[2]) < 16
      or math.max(options.size[1], options.size[2]) > 8192
    then
      cli.wrong_usage("--size takes 16 to 8192 each way, like 1280x720, not '%s'", args.size)
    end
  end
  options.scale = args.scale and (tonumber(args.scale) or 0)
  if options.scale and not (options.scale >= 0.5 and options.scale <= 4) then
    cli.wrong_usage("--scale takes a number from 0.5 to 4, not '%s'", args.scale)
  end
  if args.view then
    local around, above = args.view:match("^(%-?[%d.]+),?(%-?[%d.]*)$")
    local view = tonumber(around or "") and { tonumber(around), tonumber(above) or 6 } or args.view
    options.view =
      require("tousle.graph.op").check({ label = "view" }, camera.options, { view = view }).view
  end
  if args.screenshot and paths.extension(args.screenshot) ~= "png" then
    cli.wrong_usage("--screenshot takes a .png, not '%s'", args.screenshot)
  end
  return options
end

---@type tousle.Command
return {
  summary = "Open a window in which to groom, from a character, a project or a script.",
  takes_script = true,
  declare = function(parser)
    parser
      :argument("source", "A project's folder, a Lua script, a character or another file.")
      :args("?")
    parser
      :option("--screenshot", "Draw once into this file and exit; needs no display.")
      :argname("PNG")
    parser
      :option("--frames", "The timeline's range, like 1-48. It opens at the first.")
      :argname("FIRST-LAST")
    parser:option("--fps", "Frames per second; 24 if absent."):argname("RATE")
    parser:option(
      "--view",
      "Where to look from: front, quarter, left, side, back, right, top, or degrees "
        .. "like 30,10."
    )
    parser:option("--size", "The window's size in points, like 1280x800.")
    parser:option("--scale", "Pixels per point; the monitor's own scale if absent.")
    parser:option("--node", "Open at this node of the graph."):argname("ADDRESS")
    parser
      :option("--drawover", "A PNG to show over the view; #### stands for the frame.")
      :argname("PNG")
    parser:flag("--bare", "Hide the panels.")
  end,
  run = function(args)
    local options, timeline = window_options(args), timing.read(args)
    local name, text = (args.source or ""):match("^([%a_][%w_]*)=(.*)$")
    if name and not core.stat(args.source) then
      args.settings[name], args.source = text, nil
    end
    local source = (args.source or core.stat(project.SCRIPT)) and project.find(args.source or ".")
    if args.drawover and not args.drawover:find("#") and core.stat(args.drawover) ~= "file" then
      errors.raise({ label = args.drawover }, "there is no such file; check the path")
    end
    local session = viewing("session")(source, util.merge(timeline, { arguments = args.settings }))
    local app = viewing("app")(session, options)
    app.selected, session.viewed, app.drawover = args.node, args.node, args.drawover
    local ok, message = pcall(function()
      if not args.screenshot then return app:run() end
      session:settle()
      if session.failure then error(session.failure, 0) end
      if args.node and not session.viewed then
        local addresses = util.sorted_keys(session.replay.by_address)
        errors.raise(
          { label = source or "view" },
          "has no node '%s'; %s",
          args.node,
          errors.suggest(args.node, addresses)
        )
      end
      app.plugins:refresh()
      app:screenshot(args.screenshot)
      print(args.screenshot)
    end)
    app:close()
    if not ok then error(message, 0) end
  end,
}
