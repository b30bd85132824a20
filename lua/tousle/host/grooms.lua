-- Makes the groom that a request asks for: from a style, from guides, or by a script.

local controls = require "tousle.host.controls"
local errors = require "tousle.errors"
local field = require "tousle.field"
local from_guides = require "tousle.host.from_guides"
local graph = require "tousle.graph"
local library = require "tousle.script.library"
local op = require "tousle.graph.op"
local paths = require "tousle.paths"
local runner = require "tousle.script.runner"
local script = require "tousle.script"
local side_file = require "tousle.edits.side_file"
local style = require "tousle.groom.style"
local util = require "tousle.util"

local grooms = {}

-- The arguments that the host gives a script itself, and which are so no controls.
local OFFERED = { head = true, unit = true, guides = true }

---One head of hair, or one of several on a character.
---@class tousle.Piece
---@field hair tousle.Value
---@field guides? tousle.Value
---@field props? tousle.Value
---@field options? tousle.Option[] of the style that made it
---@field scale? number

---@class tousle.Groom
---@field pieces tousle.Piece[]
---@field options tousle.Control[]
---@field figure tousle.Figure

---@param hair tousle.Value
---@return table? what the style gave, if one made the hair or what it came from
local function made_by_style(hair)
  local node = graph.upstream(hair._node, function(each)
    return style.made[each]
  end)
  return node and style.made[node]
end

---@param apply function a style
---@param figure tousle.Figure
---@return tousle.Groom
local function styled(apply, figure)
  local request, declared = figure.request, style.declared[apply]
  local body = figure.body or figure:read(not declared.anywhere)
  local scalp = request.painted and body:scalp { mask = field.vertex_color(body) } or body
  local made = apply(scalp, controls.chosen(declared.options, request.options))
  local scale = (made_by_style(made.hair) or {}).scale
  return { pieces = { made }, options = controls.of(declared.options, scale), figure = figure }
end

---A script's arguments. Each is made only when the script asks for it, so it need not ask for all.
---@param figure tousle.Figure
---@return table<string, string>
local function arguments(figure)
  local request = figure.request
  local function look_up(_, name)
    if not (OFFERED[name] and request.character) then
      return request.options[name] ~= nil and controls.text(request.options[name]) or nil
    elseif name == "unit" or name == "guides" and not request.guides then
      return name == "unit" and "m" or nil
    end
    -- This is no call of the script's, so it is saved, and takes no address in its side file.
    local diverted, intercept = script.diverted, op.intercept
    script.diverted, op.intercept = nil, nil
    if not figure.body then figure:read(true) end
    local path = figure:file_of(name == "head" and figure:moving() or figure:guides())
    script.diverted, op.intercept = diverted, intercept
    return path
  end
  return setmetatable({}, { __index = look_up })
end

---The hair in a scene, each with the guides and props of the style that made it, if one did.
---@param scene any
---@param place tousle.Place
---@return tousle.Piece[]
local function pieces_of(scene, place)
  local pieces, named = {}, {}
  for _, member in ipairs(script.members(scene, place)) do
    local group, name = member.name:match("^(.-)([^.]*)$")
    named[member.name] = member.value
    if member.value._node.type == "hair" and name ~= "guides" then
      local piece = { hair = member.value, group = group, name = name }
      pieces[#pieces + 1] = util.merge(made_by_style(member.value) or {}, piece)
    end
  end
  for _, piece in ipairs(pieces) do
    if piece.name == "hair" or #pieces == 1 then
      piece.guides = named[piece.group .. "guides"] or piece.guides
      piece.props = named[piece.group .. "props"] or piece.props
    end
  end
  if #pieces == 0 then errors.raise(place, "returns no hair; end it with return { hair = ... }") end
  return pieces
end

---Whether the script has asked for an argument of its own, or for text with no default to pass on.
---@param name string
---@return "own"|"passed"|nil
local function argument_kind(name)
  for _, option in ipairs(script.options) do
    if option.name == name then
      return not option.check and (option.default == nil or option.default == "") and "passed"
        or "own"
    end
  end
end

---Gives the host the options of the first style that a script calls, apart from those that the
---script's own arguments stand for. What the script gives them becomes their defaults.
---@param values table
---@return { options: tousle.Option[], given: table, declared?: tousle.Option[] }
local function tune_first_style(values)
  local tuned = { options = {}, given = {} }
  function style.on_call(options, given)
    style.on_call, tuned.declared, tuned.given = nil, options, util.merge(given)
    for _, option in ipairs(options) do
      local kind = argument_kind(option.name)
      tuned.options[#tuned.options + 1] = kind ~= "own" and option or nil
      if kind == "passed" then tuned.given[option.name] = nil end
    end
    return util.merge(given, controls.chosen(tuned.options, values))
  end
  return tuned
end

---@param figure tousle.Figure
---@return tousle.Groom
local function scripted(figure)
  local request = figure.request
  local place = { label = paths.base(request.script) }
  script.reads(request.script)
  script.reads(side_file.path(request.script))
  script.diverted = {}
  local tuned = tune_first_style(request.options)
  local scene = runner.run(request.script, arguments(figure))
  style.on_call = nil
  if style.declared[scene or false] then
    if not request.character then errors.raise(place, "is a style, so choose a character") end
    return styled(scene, figure)
  end
  local pieces, scale = pieces_of(scene == nil and script.diverted or scene, place), 1
  for _, piece in ipairs(pieces) do
    scale = piece.options == tuned.declared and piece.scale or scale
  end
  local of_style, taken = controls.of(tuned.options, scale, tuned.given), {}
  for _, control in ipairs(of_style) do
    taken[control.name] = true
  end
  local options = {}
  for _, control in ipairs(controls.of(script.options)) do
    local hidden = taken[control.name] or OFFERED[control.name] and request.character
    options[#options + 1] = not hidden and control or nil
  end
  for _, control in ipairs(of_style) do
    options[#options + 1] = control
  end
  return { pieces = pieces, options = options, figure = figure }
end

---@param request tousle.Request
---@param figure tousle.Figure
---@return tousle.Groom
function grooms.make(request, figure)
  if request.script then return scripted(figure) end
  if request.style then
    local apply = library.load("styles", request.style, { label = "style" })
    if not style.declared[apply] then
      errors.raise({ label = request.style }, "was not made by tousle.style; give it as a script")
    end
    return styled(apply, figure)
  end
  figure:read(true)
  return styled(from_guides(figure:guides(), request.painted), figure)
end

return grooms
