rockspec_format = "3.0"
package = "tousle"
version = "1.1.0-1"

-- What `make dist` writes. `make rockspec URL=...` names a git repository instead.
source = { url = "tousle-1.1.0.tar.gz" }

description = {
  summary = "Groom, simulate, art-direct and export hair from Lua",
  detailed = [[
The tousle command and Lua module. It needs the C libraries that `make setup` installs, and has the
viewer if that one's are there too.]],
  license = "MIT",
}

supported_platforms = { "linux" }

dependencies = { "lua ~> 5.4", "argparse >= 0.7", "dkjson >= 2.5" }

build = {
  type = "make",
  build_target = "lua-files",
  install_target = "install-lua",
  variables = { VIEWER = "auto" },
  install_variables = { BINDIR = "$(BINDIR)", LUADIR = "$(LUADIR)", LUA_LIBDIR = "$(LIBDIR)" },
  copy_directories = {},
}
