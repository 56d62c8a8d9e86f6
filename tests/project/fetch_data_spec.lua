local expect = require "tests.support.expect"
local scratch = require "tests.support.scratch"

describe("make data", function()
  local function fetch(folder)
    -- curl hangs with ASan preloaded.
    local make = "env -u LD_PRELOAD -u MAKEFLAGS make --no-print-directory"
    return scratch.run((make .. " data DATA_URL=file://%s DATA_DIGESTS=%s PACILE_DATA=%s"):format(
      folder:path("mirror"), folder:path("digests"), folder:path("sets")))
  end

  it("fetches what is missing, and keeps only files with the right digest", function()
    local folder = scratch.folder()
    scratch.run("mkdir -p " .. folder:path("mirror/scene"))
    folder:write("mirror/scene/scene-train.arff", "abc")
    -- The SHA-256 of "abc", from FIPS 180.
    folder:write("digests", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  scene-train.arff\n")
    assert.equal(0, select(3, fetch(folder)))
    assert.equal("abc", scratch.read(folder:path("sets/scene-train.arff")))

    folder:write("mirror/scene/scene-train.arff", "abd")
    assert.equal(0, select(3, fetch(folder)))
    os.remove(folder:path("sets/scene-train.arff"))
    local _, errors, status = fetch(folder)
    assert.not_equal(0, status)
    expect.contains(errors, "does not have the expected digest")
    assert.equal("", (scratch.run("ls " .. folder:path("sets"))))
  end)
end)
