-- Runs every Lua and shell snippet in the manual, at a small size; see tests/snippets/.
-- PAGE=pattern chooses pages. `make` is only asked what it would do.

local core = require "tousle.native"
local pages = require "snippets.pages"
local support = require "support"

local MOST_EXCUSED = 8

describe("the snippets in", function()
  if support.windows then
    return pending("the manual need a POSIX shell; tests/windows runs the guides")
  end
  local root, build = core.real_path("."), core.real_path(support.command:match("^(.*)/"))
  local stage = core.real_path(support.folder())

  -- The command takes its library from the nearest folder above it, and finds shrink.lua there.
  assert.equal(
    0,
    (
      support.shell(
        ([[
    cd %s && root=%s && mkdir -p bin lua/tousle && touch lua/tousle/init.lua &&
    cp "$root/tests/snippets/shrink.lua" lua/tousle/cli.lua && cp %s/tousle bin &&
    printf '#!/bin/sh\nexec %%s -n -C "$TOUSLE_CHECKOUT" "$@"\n' "$(command -v make)" > bin/make &&
    chmod +x bin/make]]):format(
          support.quote(stage),
          support.quote(root),
          support.quote(build)
        )
      )
    )
  )

  local excused = {}
  for index, path in ipairs(pages.all()) do
    local count = 0
    for _, block in ipairs(pages.blocks(path)) do
      excused[#excused + 1] = block.excuse and block.where
      count = count + (block.kind and not block.excuse and 1 or 0)
    end
    if count > 0 and path:find(os.getenv("PAGE") or "") then
      it(path .. " run", function()
        local status, _, complaints = support.shell(
          ([[
          export TOUSLE_CHECKOUT=%s TOUSLE_BUILD=%s PATH=%s/bin:$PATH MAKEFLAGS= %s &&
          cd %s && mkdir %d && cd %d && export XDG_STATE_HOME=$PWD && ln -s ../bin build &&
          cp -r "$TOUSLE_CHECKOUT/examples" . && tousle "$TOUSLE_CHECKOUT/tests/snippets/run.lua" page=%s
          ]]):format(
            support.quote(root),
            support.quote(build),
            support.quote(stage),
            core.stat(build .. "/lib/tousle/viewer.so") and "" or "TOUSLE_NO_VIEWER=1",
            support.quote(stage),
            index,
            index,
            path
          )
        )
        assert(status == 0 and complaints == "", complaints)
      end)
    end
  end

  it("the manual are seldom excused", function()
    assert(
      #excused <= MOST_EXCUSED,
      "too many are marked 'not run': " .. table.concat(excused, " ")
    )
  end)
end)
