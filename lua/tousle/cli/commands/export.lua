local cli = require "tousle.cli"
local export = require "tousle.io.export"
local formats = require "tousle.io.formats"
local library = require "tousle.script.library"
local paths = require "tousle.paths"
local runner = require "tousle.script.runner"
local timing = require "tousle.cli.timing"
local util = require "tousle.util"

---@param delivery tousle.Delivery
---@return string
local function describe(delivery)
  local size = delivery.faces and util.thousands(delivery.faces) .. " faces"
    or ("%s strands, %s points"):format(
      util.thousands(delivery.strands),
      util.thousands(delivery.points)
    )
  local parts = { ("%s, %s bytes"):format(size, util.thousands(delivery.bytes)) }
  for _, note in ipairs(delivery.notes) do
    parts[#parts + 1] = note
  end
  parts[#parts + 1] = delivery.error and ("read back within %.4f mm"):format(delivery.error * 1000)
  return ("wrote %s: %s"):format(delivery.path, table.concat(parts, "; "))
end

---@param flag string
---@param word string
---@return number
local function number_of(flag, word)
  return tonumber(word) or cli.wrong_usage("%s takes numbers, not '%s'", flag, word)
end

---@type tousle.Command
return {
  summary = "Export a script's scene, or a hair file, for another program.",
  takes_script = true,
  declare = function(parser)
    parser:argument("script", "A Lua file that returns a scene, or a hair file.")
    local recipes = table.concat(util.sorted_keys(library.files("recipes")), ", ")
    parser:option("--recipe", recipes .. ", or your own."):count(1)
    parser:option("--out", "The folder for the files."):argname("DIR"):count(1)
    parser:option("--cubic", "Write cubic curves that are within this many metres."):argname("M")
    parser
      :option("--shares", "Also write these shares of the hair, widened, like 0.25,0.05.")
      :argname("LIST")
    timing.declare(parser)
  end,
  run = function(args)
    local options = util.merge(timing.read(args), { recipe = args.recipe, out = args.out })
    options.cubic = args.cubic and number_of("--cubic", args.cubic)
    for word in (args.shares and args.shares .. "," or ""):gmatch("(.-),") do
      options.shares = options.shares or {}
      table.insert(options.shares, number_of("--shares", word))
    end
    local scene
    if paths.extension(args.script) ~= "lua" and formats.of(args.script) then
      scene = formats.load(args.script)
    else
      scene = runner.run(args.script, args.settings)
    end
    local deliveries, advice = export.run(scene, options)
    for _, delivery in ipairs(deliveries) do
      print(describe(delivery))
    end
    if advice then print(advice) end
  end,
}
