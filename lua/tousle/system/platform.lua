-- How the systems differ, as far as Lua sees. No other Lua file asks which one this is.

---For commands that are printed for someone else to run. Tousle itself uses no shell.
---@class tousle.Shell
---@field quote fun(word: string): string
---@field unsafe? string a pattern for what no quoting keeps as text
---@field enter fun(folder: string): string[] the command that changes folder
---@field comment string
---@field opening string of a script

---@class tousle.Platform
---@field name "posix"|"windows"
---@field separators string between folders, as the inside of a pattern's set
---@field roots string[] patterns for the start of an absolute path, with forward slashes
---@field forbidden string what a file's name cannot hold, as the inside of a pattern's set
---@field drives string the letters that disks may have
---@field list string between the folders of a variable such as PATH
---@field program string the ending of a program's name
---@field module string the ending of a C module's name
---@field home fun(): string?
---@field state fun(): string? the folder in which programs keep what they remember
---@field shell tousle.Shell
---@field temporary fun(): string the path of a new, empty file

---@type tousle.Platform
local POSIX = {
  name = "posix",
  separators = "/",
  roots = { "^/" },
  forbidden = "/",
  drives = "",
  list = ":",
  program = "",
  module = ".so",
  home = function()
    return os.getenv("HOME")
  end,
  state = function()
    return os.getenv("HOME") and os.getenv("HOME") .. "/.local/state"
  end,
  temporary = os.tmpname,
  shell = {
    quote = function(word)
      return "'" .. word:gsub("'", "'\\''") .. "'"
    end,
    enter = function(folder)
      return { "cd", folder }
    end,
    comment = "#",
    opening = "",
  },
}

---@type tousle.Platform
local WINDOWS = {
  name = "windows",
  separators = "/\\",
  roots = { "^%a:/?", "^//[^/]+/[^/]+/?", "^/" },
  forbidden = '/\\<>:"|?*',
  drives = "CDEFGHIJKLMNOPQRSTUVWXYZ",
  list = ";",
  program = ".exe",
  module = ".dll",
  home = function()
    return os.getenv("USERPROFILE")
  end,
  state = function()
    return os.getenv("LOCALAPPDATA")
  end,
  temporary = function() -- the C library's name has the process's number, but is in the drive's root
    local path = (os.getenv("TEMP") or ".") .. "/tousle-" .. os.tmpname():gsub("^.*\\", "") .. "tmp"
    assert(io.open(path, "wb")):close()
    return path
  end,
  shell = {
    quote = function(word)
      return '"' .. word:gsub("\\+$", "%0%0") .. '"'
    end,
    unsafe = '[%c"%%]',
    enter = function(folder)
      return { "pushd", (folder:gsub("/", "\\")) } -- which, unlike cd, takes drives and shares
    end,
    comment = "rem",
    opening = "chcp 65001 > nul\n", -- UTF-8
  },
}

return package.config:sub(1, 1) == "\\" and WINDOWS or POSIX
