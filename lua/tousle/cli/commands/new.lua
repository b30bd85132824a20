local core = require "tousle.native"
local errors = require "tousle.errors"
local library = require "tousle.script.library"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local SCRIPT = [[
-- tousle view groom.lua                 shows each save at once
-- tousle render groom.lua groom.png
-- tousle export groom.lua --recipe unreal --out delivery
-- Add head=FILE for your own character, and count=20000 for less hair.

local tousle = require "tousle"

local file = tousle.arg("head", "")
local body = file == "" and tousle.mannequin() or tousle.mesh(file, { unit = tousle.arg("unit", "auto") })

-- The style is styles/%s.lua, beside this script: it is yours to change.
local groom = tousle.styles[%q](%s, { count = tonumber(tousle.arg("count", "")) })

return { body = body, hair = groom.hair }
]]

local EDITOR = '{ "runtime.version": "Lua 5.4", "workspace.library": [".types"] }\n'

---@type tousle.Command
return {
  summary = "Start a project in a new folder, from a stock style.",
  declare = function(parser)
    parser:argument("folder", "The project's folder, which must be new or empty.")
    parser:option("--style", "The stock style to start from.", "long")
  end,
  run = function(args)
    local place, styles = { label = args.folder }, library.files("styles")
    local name = args.style:lower()
    if not styles[name] then
      require("tousle.cli").wrong_usage(
        "no style named '%s'; %s",
        args.style,
        errors.suggest(name, util.sorted_keys(styles))
      )
    elseif core.stat(args.folder) == "file" or #core.list(args.folder) > 0 then
      errors.raise(place, "already holds something; name a new or empty folder")
    end
    local source = assert(io.open(styles[name], "rb"))
    local declared = require("tousle.groom.style").declared[library.load("styles", name)] or {}
    local scalp = (declared.anywhere or declared.features) and "body"
      or 'body:scalp { hairline = "round" }'
    local files = {
      ["groom.lua"] = SCRIPT:format(name, name, scalp)
        :gsub('styles%["([%a_][%w_]*)"%]', "styles.%1"),
      ["styles/" .. name .. ".lua"] = source:read("*a"),
      [".luarc.json"] = EDITOR,
      [".types/tousle.lua"] = require("tousle.help.annotations")() .. "\n",
    }
    source:close()
    for _, file in ipairs(util.sorted_keys(files)) do
      task.now(core.write_text { path = args.folder .. "/" .. file, text = files[file] }, place)
    end
    print(
      ("Made %s/groom.lua. Open it with 'tousle view', or draw it with 'tousle render'."):format(
        args.folder
      )
    )
  end,
}
