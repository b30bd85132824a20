-- A project: a folder with a script, groom.lua, whose `setup` table says which character wears
-- which style. `tousle new` and the viewer both make projects here.

local core = require "tousle.native"
local errors = require "tousle.errors"
local formats = require "tousle.io.formats"
local library = require "tousle.script.library"
local paths = require "tousle.paths"
local proposal = require "tousle.characters.proposal"
local setup = require "tousle.cli.project.setup"
local space = require "tousle.io.space"
local style = require "tousle.groom.style"
local task = require "tousle.graph.task"
local util = require "tousle.util"

local project = {}

---@class tousle.Setup
---@field head? string|false the character's file; false for the mannequin
---@field read? table the options with which that is read
---@field bare? boolean
---@field hairline? string|false false grows hair all over
---@field style? string|false
---@field face? string[] further styles, such as eyebrows
---@field clip? string|integer|false
---@field swing? boolean

project.SCRIPT = "groom.lua"

local TEMPLATE = [[
-- tousle view groom.lua                 shows each save at once
-- tousle render groom.lua groom.png
-- tousle export groom.lua --recipe unreal --out delivery
-- Add head=FILE to try another character, and count=20000 for less hair.

local tousle = require "tousle"

-- The viewer changes these values as you click. It keeps your other work in groom.edits.
local setup = {
  head = false, -- the character's file, or false for the mannequin
  read = {}, -- its unit, axes and parts
  bare = false, -- leaves out modelled hair and hats
  hairline = "round", -- false grows hair all over
  style = false, -- a stock style, or a file in styles/ beside this script
  face = {}, -- more styles, such as "eyebrows"
  clip = false, -- one of the character's clips, or a file of motion
  swing = false, -- with no clip, turns the character from side to side
}

local other = tousle.arg("head", "")
local head = other ~= "" and tousle.mesh(other, { unit = tousle.arg("unit", "auto") })
  or setup.head and tousle.mesh(setup.head, setup.read)
  or tousle.mannequin()
if setup.bare then head = head:bare {} end

local scalp = head:scalp { hairline = setup.hairline or nil }
local count = tonumber(tousle.arg("count", ""))
local groom = setup.style and tousle.styles[setup.style](scalp, { count = count }) or {}
local guides, hair, props = groom.guides, groom.hair, groom.props

local body = head
if setup.clip then
  body = head:play { setup.clip }
elseif setup.swing then
  local function turn(seconds)
    return { 0, 40 * math.sin(5 * seconds) * math.min(2 * seconds, 1), 0 }
  end
  body = head:move { pivot = scalp:stats().center, rotate = turn }
end

if hair and body ~= head then
  guides = guides:attach(body):simulate { preset = "Medium" }
  hair, props = hair:follow(guides), props and guides:wear(props)
end

local scene = { body = body, hair = hair, props = props }
for _, name in ipairs(setup.face) do
  local facial = tousle.styles[name](scalp).hair
  scene[name] = body ~= head and facial:attach(body) or facial
end
return scene
]]

local EDITOR = '{ "runtime.version": "Lua 5.4", "workspace.library": [".types"] }\n'

---@param path string
---@return string
function project.text(path)
  local file, message = io.open(path, "rb")
  if not file then error(message, 0) end
  local text = file:read("*a") or ""
  file:close()
  return text
end

---@param path string
---@param text string
function project.write(path, text)
  task.now(core.write_text { path = path, text = text }, { label = path })
end

---The file to open for a path: a project's script if the path is its folder or its side file.
---@param path string
---@return string
function project.find(path)
  path = paths.tidy(path)
  local kind = core.stat(path)
  local file = path:gsub("%.edits$", ".lua")
  if kind and kind ~= "file" then file = path:gsub("/+$", "") .. "/" .. project.SCRIPT end
  if core.stat(file) == "file" then return (file:gsub("^%./", "")) end
  ---@diagnostic disable-next-line: return-type-mismatch
  return errors.raise(
    { label = path },
    kind and kind ~= "file" and "holds no groom.lua; name a script or a character"
      or "there is no such file; check the path"
  )
end

---What a style declares of itself; nothing if it is a plain function.
---@param name string
---@return tousle.Style|table
function project.style(name)
  return style.declared[library.load("styles", name)] or {}
end

---How a character's file is best read.
---@param path string
---@param given tousle.Convention what the user says, which is not questioned
---@return tousle.Setup
---@return boolean sure whether a head was plainly found
function project.propose(path, given)
  local stored = formats.mesh(path, space.AS_STORED)
  local made = task.finish(function()
    return proposal.of(stored, { up = given.up, facing = given.facing, handed = given.handed })
  end)
  local read =
    util.merge({ unit = made.unit, up = made.up, facing = made.facing, parts = made.parts }, given)
  for name, metres in pairs(space.UNITS) do
    if type(read.unit) == "number" and math.abs(read.unit / metres - 1) < 1e-6 then
      read.unit = name
    end
  end
  return { head = path, read = read, bare = made.bare or false }, made.sure
end

---How a script names a file: from its own folder if the file is in or beside that, so that the two
---can be moved together, and otherwise in full.
---@param folder string which must exist
---@param path string
---@return string
function project.reference(folder, path)
  local from = core.real_path(folder) or folder
  local full = (core.real_path(paths.folder(path)) or ""):gsub("/$", "") .. "/" .. paths.base(path)
  for _, way in ipairs { { from, "" }, { paths.folder(from), "../" } } do
    local start = way[1]:gsub("/$", "") .. "/"
    if full:sub(1, #start) == start and start ~= "/" then return way[2] .. full:sub(#start + 1) end
  end
  return full
end

---Whether a project may be made in a folder: it must be new, or hold nothing but the character.
---@param folder string
---@param head? string|false
---@return boolean
function project.is_free(folder, head)
  local holds_head = head and core.real_path(paths.folder(head)) == core.real_path(folder)
  if not holds_head then return core.stat(folder) ~= "file" and #core.list(folder) == 0 end
  for _, name in ipairs { project.SCRIPT, "groom.edits", "styles", ".luarc.json", ".types" } do
    if core.stat(folder .. "/" .. name) then return false end
  end
  return true
end

---Makes a project, with its own copy of its style. Returns the path of its script.
---@param folder string
---@param given tousle.Setup
---@return string
function project.create(folder, given)
  if not project.is_free(folder, given.head) then
    errors.raise({ label = folder }, "already holds something; name a new or empty folder")
  end
  local script, values =
    paths.tidy(folder):gsub("/+$", "") .. "/" .. project.SCRIPT, util.merge(given)
  project.write(folder .. "/.luarc.json", EDITOR)
  project.write(folder .. "/.types/tousle.lua", require("tousle.help.annotations")() .. "\n")
  if given.style then
    local source = project.text(library.files("styles")[given.style])
    project.write(("%s/styles/%s.lua"):format(folder, given.style), source)
    if
      project.style(given.style --[[@as string]]).anywhere
    then
      values.hairline = false
    end
  end
  values.head = given.head and project.reference(folder, given.head)
  project.write(script, assert(setup.changed(TEMPLATE, values)))
  return script
end

return project
