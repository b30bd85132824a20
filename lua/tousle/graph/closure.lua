-- The key of an operator that a user wrote in Lua: its code, and all that the code can reach through
-- upvalues and globals.

local core = require "tousle.native"
local paths = require "tousle.paths"
local task = require "tousle.graph.task"
local terms = require "tousle.field.terms"
local time = require "tousle.graph.time"
local util = require "tousle.util"

local closure = {}

local getfenv = rawget(_G, "getfenv") -- LuaJIT's functions have this in place of _ENV

---Functions that depend on their arguments alone, by name. Any other in C or in the library may
---read a file, the clock or the command line.
---@type table<function, string>
closure.pure = {}

local BASE = "assert error getmetatable ipairs next pairs pcall print rawequal rawget rawlen rawset "
  .. "select setmetatable tonumber tostring type unpack xpcall"
for _, name in ipairs(util.words(BASE)) do
  if rawget(_G, name) then closure.pure[_G[name]] = name end
end
for _, library in ipairs { "bit", "math", "string", "table", "utf8" } do
  local members = rawget(_G, library) or {}
  for _, name in ipairs(util.sorted_keys(members)) do
    if not name:find("^random") then closure.pure[members[name]] = library .. "." .. name end
  end
end
for name, member in pairs(require "tousle.math") do
  if member ~= math[name] then closure.pure[member] = "tousle.math." .. name end
end

---@param code function
---@return boolean whether it is Lua from outside the library
function closure.is_users(code)
  local info = debug.getinfo(code, "S")
  return info.what ~= "C" and info.source:find("@" .. paths.library .. "/", 1, true) ~= 1
end

local codes = setmetatable({}, { __mode = "k" })

---A function's compiled form, and a text that identifies it. LuaJIT compiles one source to other
---bytes in each run, so there the source has to do.
---@param code function
---@return { dump: string, text: string }
local function code_of(code)
  if codes[code] then return codes[code] end
  local dump, info = string.dump(code, true), debug.getinfo(code, "S")
  local file = getfenv and info.source:find("^@") and io.open(info.source:sub(2), "rb")
  local text = file and ("%d %d %s"):format(info.linedefined, #dump, file:read("*a")) or dump
  if file then file:close() end
  codes[code] = { dump = dump, text = core.digest(text) }
  return codes[code]
end

---Modules of Lua's and ours, and tables of globals, count only by the members that the code names.
---@return table<any, boolean>
local function namespaces()
  local found = { [_G] = true }
  for name, module in pairs(package.loaded) do
    if rawget(_G, name) or tostring(name):find("^tousle%f[%W]") then found[module] = true end
  end
  return found
end

---A digest of a function and of what it reaches, and whether that is all that it depends on.
---@param root function
---@return string
---@return boolean closed
local function describe(root)
  local text, queue, numbers, closed = {}, {}, {}, true
  local spaces, opened, dumps, strings = namespaces(), {}, {}, {}
  local function add(value)
    local kind = type(value)
    if kind == "number" then
      text[#text + 1] = ("%.17g"):format(value)
    elseif kind == "string" then
      text[#text + 1], strings[value] = #value .. ":" .. value, true
    elseif kind == "nil" or kind == "boolean" then
      text[#text + 1] = tostring(value)
    else
      if not numbers[value] then
        queue[#queue + 1], numbers[value] = value, #queue + 1
      end
      text[#text + 1] = "#" .. numbers[value]
    end
  end
  local function add_function(code)
    text[#text + 1], dumps[#dumps + 1] = code_of(code).text, code_of(code).dump
    if getfenv then
      spaces[getfenv(code)] = true
      add(getfenv(code))
    end
    for index = 1, debug.getinfo(code, "u").nups do
      local name, value = debug.getupvalue(code, index)
      if name == "_ENV" and value then spaces[value] = true end
      add(value)
    end
  end
  local function visit(value)
    local kind = type(value)
    if kind == "function" and closure.is_users(value) then
      add_function(value)
    elseif kind ~= "table" or rawget(value, "_node") then
      text[#text + 1], closed = closure.pure[value] or kind, closed and closure.pure[value] ~= nil
    elseif spaces[value] then
      opened[#opened + 1] = { members = value, taken = {} }
      local inherited = (getmetatable(value) or {}).__index
      if type(inherited) == "table" then
        spaces[inherited] = true
        add(inherited)
      end
    else
      for _, key in ipairs(util.sorted_keys(value)) do
        add(key)
        add(rawget(value, key))
      end
      add(terms.is_field(value) and "field" or time.varies(value) and "keys" or getmetatable(value))
    end
    text[#text + 1] = ";"
  end
  add(root)
  local done = 0
  while done < #queue do
    while done < #queue do
      done = done + 1
      visit(queue[done])
    end
    local code = table.concat(dumps)
    for index, space in ipairs(opened) do
      local named = {}
      for name in pairs(space.members) do
        -- Compiled code holds each name that it uses, after a byte that gives its length.
        local short = type(name) == "string" and #name < 100 and not space.taken[name]
        local held = short and string.char(#name + (getfenv and 5 or 129)) .. name
        named[name] = held and (strings[name] or code:find(held, 1, true)) or nil
      end
      for _, name in ipairs(util.sorted_keys(named)) do
        space.taken[name], text[#text + 1] = true, index .. name
        add(space.members[name])
      end
    end
  end
  return core.digest(table.concat(text, " ")), closed
end

---@type table<function, { entry: integer, seen: string, key: string, closed: boolean }>
local states = setmetatable({}, { __mode = "k" })

---Forgets the operators of an earlier script.
function closure.restart()
  states = setmetatable({}, { __mode = "k" })
end

---A function's key now, and whether that holds all that it depends on. It is worked out again only
---if the script has had a chance to change something.
---@param code function
---@return string
---@return boolean closed
function closure.key(code)
  local state = states[code] or {}
  if state.entry ~= task.entries then
    local now, closed = describe(code)
    if now ~= state.seen then
      state.key, state.seen, state.closed = now, now, closed
    end
    states[code], state.entry = state, task.entries
  end
  return state.key, state.closed
end

---Calls `work`, which runs an operator. What that changes, such as a counter or a table that it uses
---for scratch, leaves all keys as they were.
---@param work function
---@param ... any
---@return any
function closure.run(work, ...)
  for code in pairs(states) do
    closure.key(code)
  end
  local result = work(...)
  for code, state in pairs(states) do
    state.seen = describe(code)
  end
  return result
end

return closure
