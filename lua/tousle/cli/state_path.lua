-- Where the command keeps what it remembers between runs, such as the REPL's history.

---@param name string of a file
---@return string? its path, if the user has a home
return function(name)
  local folder = os.getenv("XDG_STATE_HOME")
    or os.getenv("HOME") and os.getenv("HOME") .. "/.local/state"
  return folder and folder .. "/tousle/" .. name
end
