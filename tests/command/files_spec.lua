local expect = require "tests.support.expect"
local files = require "pacile.support.files"
local generate = require "tests.support.generate"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"

local it_as_root = scratch.run("id -u") == "0\n" and it or function() end

describe("the command's files", function()
  local folder = shell()
  local text = scratch.read(generate.arff(folder, "rows", generate.labelled(60, 3, 2)))

  it("never include an output that is the input, under any name", function()
    folder.succeed("ln -s rows.arff soft && ln rows.arff hard")
    for _, words in ipairs {
      "rows.arff --output ./rows.arff",
      "rows.arff --output soft",
      "soft --labels=-2 --output hard",
      "- --labels=-2 --output rows.arff < rows.arff",
      "rows.arff --output rows.xml",
    } do
      local output, errors, status = folder.run("PACILE certify " .. words)
      assert.same({ "", 2, text }, { output, status, scratch.read(folder:path("rows.arff")) })
      expect.contains(errors, "would overwrite the input")
    end
  end)

  it("are checked before the data is read", function()
    expect.contains(select(2, folder.run("PACILE certify absent.csv --output no/m.json")), "there is no folder no/")
    expect.contains(select(2, folder.run("PACILE certify absent.csv --output .")), "it is a folder")
  end)

  it("can be standard output, which then carries the model alone", function()
    local output, errors = folder.run("PACILE certify rows.arff --kernel linear --output /dev/stdout")
    assert.equal(tostring(assert(pacile.decode(output)).certificate) .. "\n", errors)
    assert.equal("before\n" .. output .. "after\n", folder.succeed(
      "(echo before; PACILE certify rows.arff --kernel linear --output /dev/stdout; echo after) > log; cat log"))
  end)

  it("include no module from the current folder", function()
    folder.succeed("mkdir -p planted/pacile planted/argparse")
    for _, name in ipairs { "cjson", "argparse", "argparse/init" } do
      folder:write("planted/" .. name .. ".lua", "os.exit(3)")
    end
    expect.contains(folder.succeed("cd planted && PACILE describe ../rows.arff"), "rows")
  end)
end)

describe("writing a file", function()
  local folder = shell()

  it("follows links to a file that is not there yet", function()
    folder.succeed("mkdir deep && ln -s deep/second first && ln -s ../real deep/second")
    assert.is_true(files.write(folder:path("first"), "new"))
    assert.equal("newdeep/second\n", folder.succeed("cat real; readlink first"))
    folder.succeed("ln -s loop loop")
    expect.fails("can't write", files.write(folder:path("loop"), "new"))
  end)

  it("leaves a read-only one alone", function()
    local path = folder:write("kept", "old")
    folder.succeed("chmod 444 kept")
    expect.fails("it is read-only", files.write(path, "new"))
    assert.equal("old", scratch.read(path))
  end)

  it_as_root("keeps the owner, the group and the mode", function()
    local path = folder:write("theirs", "old")
    folder.succeed("chown 1234:5678 theirs && chmod 640 theirs")
    assert.is_true(files.write(path, "new"))
    assert.equal("new1234 5678 640\n", folder.succeed("cat theirs; stat -c '%u %g %a' theirs"))
  end)

  it("leaves no name for a temporary one", function()
    local empty = scratch.folder()
    local file = assert(files.temporary(empty.root))
    assert(file:write("some"):seek("set"))
    assert.same({ "some", 4 }, { file:read("a"), files.status(file).size })
    assert.same({ "", true }, { scratch.run("ls -A " .. scratch.quote(empty.root)), file:close() })
    expect.fails("No such file", files.temporary(empty:path("absent")))
  end)

  it("takes the longest name", function()
    assert.is_true(files.write(folder:path(("n"):rep(255)), "new"))
    assert.equal("new", scratch.read(folder:path(("n"):rep(255))))
  end)

  it("waits for a FIFO's reader", function()
    folder:write("save.lua", 'assert(require("pacile.support.files").write("fifo", "new"))')
    assert.equal("new", folder.succeed(
      ("mkfifo fifo; %s save.lua & sleep 0.1; timeout 10 cat fifo && test -p fifo"):format(scratch.lua)))
  end)

  it("syncs the file, and then its folder", function()
    local file = require("pacile.core").file
    local sync, synced = file.sync, {}
    finally(function()
      file.sync = sync
    end)
    function file.sync(open)
      synced[#synced + 1] = files.status(open).identity
      return sync(open)
    end
    assert.is_true(files.write(folder:path("durable"), "new"))
    assert.same({ files.status(folder:path("durable")).identity, files.status(folder.root).identity }, synced)
  end)
end)

describe("JSON", function()
  it("has the same bytes when lua-cjson leaves slashes alone", function()
    local cjson = require "cjson"
    local function encode(text)
      return (cjson.encode((text:gsub("/", "SLASH"))):gsub("SLASH", "/"))
    end
    local function with_plain_slashes(name)
      return name == "cjson" and { new = function() return { encode = encode } end } or require(name)
    end
    local globals = setmetatable({ require = with_plain_slashes }, { __index = _G })
    local other = assert(loadfile("lua/pacile/support/json.lua", "t", globals))()
    local texts = { "a/b", "a\\/b", "\\\\//\\" }
    assert.equal([=[["a/b","a\\/b","\\\\//\\"]]=], other.encode(texts))
    assert.equal(other.encode(texts), require("tests.support.json").encode(texts))
  end)
end)
