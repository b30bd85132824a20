-- Shaders and drivers for engines. A template is a file in a `shaders` folder on the search path,
-- in which {{name}} stands for a setting of the hair, written as that file's language wants it.

local channels = require "tousle.game.channels"
local core = require "tousle.native"
local errors = require "tousle.errors"
local expression = require "tousle.game.expression"
local json = require "tousle.io.json"
local paths = require "tousle.paths"
local script = require "tousle.script"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local templates = {}

---@param number string
---@param name string
---@param call fun(name: string): string
---@return table
local function dialect(number, name, call)
  return { number = number, name = name, call = call }
end

local PLAIN = dialect("%s", "%s", tostring)
local DIALECTS = {
  gd = dialect("%s", 'float(state.get("%s", 0.0))', tostring),
  mjs = dialect("%s", "(state.%s ?? 0)", function(name)
    return "Math." .. name
  end),
  h = dialect("%sf", "state.%s", function(name)
    return "std::f" .. name
  end),
  cs = dialect("%sf", "this.%s", function(name)
    return "Mathf." .. name:gsub("^.", string.upper)
  end),
}

---@param name string
---@param place tousle.Place
---@return string
function templates.read(name, place)
  local folders = { script.folder }
  for _, folder in ipairs(paths.list(os.getenv("TOUSLE_PATH"))) do
    folders[#folders + 1] = folder
  end
  folders[#folders + 1] = paths.root .. "/scripts"
  for _, folder in ipairs(folders) do
    local path = folder .. "/shaders/" .. name
    script.reads(path)
    if core.stat(path) == "file" then
      return core.bytes_text(task.now(core.read_file { path = path }, { label = path }))
    end
  end
  local shipped = core.list(paths.root .. "/scripts/shaders")
  table.sort(shipped)
  error(
    errors.at(place, ("no shader named '%s'; %s"):format(name, errors.suggest(name, shipped))),
    0
  )
end

---@param name string of a template
---@param sway table what `cards:swaying()` gives
---@param about table the hair's description
---@param place tousle.Place
---@return string
function templates.fill(name, sway, about, place)
  local language = DIALECTS[paths.extension(name)] or PLAIN
  local function number(value)
    return expression.write(tonumber(("%.6g"):format(value)), language)
  end
  local glsl = templates.read("hair.glsl", place) .. templates.read("hair_lights.glsl", place)
  local state = {}
  local hlsl = glsl:gsub("%f[%w]vec(%d)", "float%1"):gsub("%f[%w_]mix%(", "lerp(")
  hlsl = hlsl:gsub("%f[%w_]fract%(", "frac(")
  if paths.extension(name) == "gdshader" then
    -- Godot would read a uniform in place of a function's own variable of the same name.
    for uniform in templates.read(name, place):gmatch("\nuniform%s+%w+%s+([%w_]+)") do
      glsl = glsl:gsub("%f[%w_]" .. uniform .. "%f[^%w_]", "own_%0")
    end
  end
  local words = {
    glsl = glsl,
    ["glsl quoted"] = glsl:gsub("[`\\$]", "\\%0"),
    hlsl = hlsl,
    tint = table.concat(util.map(about.materials[1].tint, number), ", "),
    joint = json.encode(about.joint),
    description = json.encode(about, { digits = 7 }),
    radius = number(about.radius),
    depth = number(about.depth),
    colors = number(about.materials[1].colors and 1 or 0),
    pivot = table.concat(util.map(sway.pivot, number), ", "),
  }
  for setting, value in pairs(sway.settings) do
    words[setting] = number(value)
  end
  for _, channel in ipairs(channels.ALL) do
    local tree, names = expression.parse(sway.channels[channel[1]], channel[1], place)
    words["channel " .. channel[1]], state =
      expression.write(tree, language), util.merge(state, names)
  end
  words.state = table.concat(
    util.map(util.sorted_keys(state), function(own)
      return own .. " = 0"
    end),
    ", "
  )
  return (
    templates.read(name, place):gsub("{{([%w ]+)}}", function(word)
      return words[word]
        or errors.raise(
          { label = name },
          "nothing is called {{%s}}; %s",
          word,
          errors.suggest(word, util.sorted_keys(words))
        )
    end)
  )
end

return templates
