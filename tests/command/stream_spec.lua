local expect = require "tests.support.expect"
local json = require "tests.support.json"
local pacile = require "pacile"
local rows = require "tests.support.stream_rows"
local scratch = require "tests.support.scratch"

local COMMAND = scratch.lua .. " " .. scratch.quote(scratch.run("pwd"):match("[^\n]+") .. "/bin/pacile")

describe("pacile certify", function()
  local folder, lines = scratch.folder(), rows.lines(600)
  local paths = { folder:write("1.csv", rows.text(lines, 1, 200)), folder:write("2.csv", rows.text(lines, 201)) }
  folder:write("all.csv", rows.text(lines))

  local function run(words, before)
    return scratch.run(("cd %s && %s %s certify --target class --kernel linear %s"):format(scratch.quote(folder.root),
      before or "", COMMAND, words))
  end

  local function assert_stops(status, fragment, ...)
    local output, errors, actual = run(...)
    assert.same({ "", status }, { output, actual })
    expect.contains(errors, fragment)
  end

  it("streams several files as the library does", function()
    local output, errors, status = run("1.csv 2.csv --stream --memory 1GB --sample-rows 100 --json --output m.json")
    assert.same({ "", 0 }, { errors, status })
    local options = { read = rows.READ, kernel = "linear", sample_rows = 100, memory = 1000 }
    local model = assert(pacile.certify(paths, options))
    assert.equal(model.certificate.bound, json.decode(output).bound)
    assert.equal(model:encode(), assert(pacile.load(folder:path("m.json"))):encode())
  end)

  it("reads several files as one without --stream too", function()
    assert.same({ run("all.csv") }, { run("1.csv 2.csv") })
  end)

  it("refuses a file that would not fit, and names the flag", function()
    folder:write("large.csv", rows.text(lines) .. (table.concat(lines, "\n") .. "\n"):rep(1000))
    assert_stops(1, "--memory allows 64 MB; add --stream", "large.csv --memory 64")
    scratch.run("gzip -1 " .. scratch.quote(folder:path("large.csv")))
    assert_stops(1, "--memory allows 64 MB; add --stream", "large.csv.gz --memory 64")
  end)

  it("guards its inputs", function()
    assert_stops(2, "would overwrite the input", "1.csv 2.csv --stream --output 2.csv")
    assert_stops(2, "not standard input", "- --stream < 1.csv")
    assert_stops(2, "needs the rows in memory", "1.csv --stream --method progressive")
    assert_stops(2, "--sample-rows goes with --stream", "1.csv --sample-rows 100")
    assert_stops(1, "are the same file", "1.csv 1.csv")
    assert_stops(1, "TMPDIR can name another folder", "1.csv --stream --groups a", "TMPDIR=absent")
  end)
end)
