-- Rows as a host has them, against the same rows read from a file.
local cjson = require "cjson"
local expect = require "tests.support.expect"
local exported = require "tests.support.exported"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"
local scratch = require "tests.support.scratch"

local HEADER = "request.bytes,request.line.method,sizes.2,code,at,note,y\n"

local function train(options)
  local rng, lines = pacile.rng(1), {}
  for row = 1, 60 do
    lines[row] = ("%d,%s,%d,%s,2024-03-%02d,%s,%.3f"):format(rng:integer(1, 900), row % 2 == 0 and "GET" or "POST",
      rng:integer(1, 9), ({ "404", "1E3", "1000", "NAN!", "true" })[rng:integer(1, 5)], rng:integer(1, 28),
      ({ "error 500 again", "all is true", "ok" })[rng:integer(1, 3)], rng:normal())
  end
  options.quantity, options.categorical, options.dates, options.text = "y", "code", "at", "note"
  local learner = pacile.learner.ridge { lambda = 0.01, features = { pacile.features.text {} } }
  return learner:fit(parsed.text(HEADER .. table.concat(lines, "\n"), options))
end

-- Each case is a row, and its line in a file. A quantity shows any difference in how they are read.
local function check(model, cases)
  local rows = {}
  for index, case in ipairs(cases) do
    rows[index] = case[1]
    local answer, warning = model:answer(case[1])
    local from_file = model:predict(parsed.text(HEADER .. case[2] .. ",0", { like = model }))
    assert.near(from_file:get(1, 1), answer, 1e-9, case[2])
    assert.is_nil(warning)
  end
  exported.check(model, rows)
end

describe("a host's row", function()
  local model = train {}

  it("may be nested, wholly or in part, and may have other fields", function()
    local line = "400,GET,7,404,2024-03-05,ok"
    check(model, {
      { { request = { bytes = 400, line = { method = "GET", path = "/" } }, sizes = { 1, 7 }, code = "404",
        at = "2024-03-05", note = "ok", y = "anything", headers = { host = { "a" } } }, line },
      { { ["request.bytes"] = 400, ["request.line"] = { method = "GET" }, ["sizes.2"] = 7, code = "404",
        at = "2024-03-05", [" note "] = "ok" }, line },
      { { request = "none", code = "404" }, ",,,404,," },
    })
  end)

  it("may have strings for numbers, and numbers for strings", function()
    check(model, {
      { { request = { bytes = "400" }, code = 404, note = 500 }, "400,,,404,,500" },
      { { request = { bytes = " $1,250.50" }, code = 404.0, note = true }, '"$1,250.50",,,404,,true' },
      { { request = { bytes = "yes" }, code = "1E3", note = { "error", 500 } }, "yes,,,1E3,,error 500" },
      { { request = { bytes = "0,5" }, code = 1000 }, '"0,5",,,1000,,' },
      { { code = true }, ",,,true,," },
    })
  end)

  it("has missing cells where a file would, and for NaN", function()
    local cases = {}
    for index, absent in ipairs { "", " ", "-", "NA", "null", 0 / 0, {} } do
      cases[index] = { { request = { bytes = absent, line = { method = absent } }, at = absent }, ",,,,," }
    end
    check(model, { { { note = 0 / 0 }, ",,,,," }, table.unpack(cases) })
  end)

  it("has them for JSON's null, also under LuaJIT", function()
    local line = '{"request":{"bytes":null,"line":null},"code":null,"at":null,"note":null}'
    local expected = model:answer { note = "" }
    assert.equal(expected, model:answer(cjson.decode(line)))
    local path = scratch.folder():write("model.lua", model:export())
    for _, engine in ipairs(exported.engines) do
      local script = ("print(dofile(%q).answer(require('cjson').decode(%q)))"):format(path, line)
      assert.near(expected, tonumber((scratch.run(engine .. " -e " .. scratch.quote(script)))), 1e-9)
    end
  end)

  it("follows the options missing and decimal of the training file", function()
    local data = parsed.text("v;c;y\n1,5;NA;1\n2,5;b;2\n-1;none;4\n",
      { quantity = "y", missing = { "none", "-1" }, decimal = "," })
    local own = pacile.learner.ridge { lambda = 0.1 }:fit(data)
    local results = exported.check(own, { { v = "1.250" }, { v = 1250 }, { v = "-1,0", c = "none" },
      { v = "NA", c = -1 }, { c = "NA" }, { 0 / 0, 1, 0 } })
    assert.same({ results[1], results[3], results[5] }, { results[2], results[4], results[6] })
    assert.same({ answer = own:answer { v = "" } }, results[3])
  end)

  it("is refused with none of the columns, or with a cell that can't be read", function()
    local rows = {}
    for fragment, row in pairs {
      ["none of the model's columns"] = {},
      ['such as "at", "note", "request.bytes"'] = { request = { size = 1 }, y = 1 },
      ['"request.bytes" must be a number, not "0x10"'] = { request = { bytes = "0x10" } },
      ['must be a number, not "inf"'] = { request = { bytes = "inf" } },
      ["a fraction or thousands"] = { request = { bytes = "1,250" } },
      ["must be a finite number"] = { request = { bytes = math.huge } },
      ["must be a text"] = { note = { a = 1 } },
      ["must be a date"] = { at = "soon" },
      ["not a list"] = { 1, 2 },
    } do
      expect.raises(fragment, model.answer, model, row)
      rows[#rows + 1] = row
    end
    exported.check(model, rows, { may_refuse = true })
  end)

  it("may hold itself", function()
    local row = { code = "404" }
    row.request, row.line, row.self = row, row, row
    assert.equal(model:answer { code = "404" }, model:answer(row))
  end)
end)

describe("a decoded line of JSON", function()
  local rng = pacile.rng(1)
  local function pick(...)
    return (select(rng:integer(1, select("#", ...)), ...))
  end

  local function decoded(lines)
    local rows = {}
    for index, line in ipairs(lines) do
      rows[index] = cjson.decode(line)
    end
    return rows
  end

  local function log(count, null)
    local lines = {}
    for row = 1, count do
      lines[row] = cjson.encode {
        at = ("2024-03-%02dT%02d:00:00Z"):format(rng:integer(1, 28), rng:integer(0, 23)),
        request = pick({ method = pick("GET", "POST", "-", null), bytes = pick(120, "9100", "-", null) }, null, {}),
        ["a.b"] = { c = rng:integer(1, 5) },
        flags = pick({ "tls" }, { "tls", "cached" }, { "cached", "cached" }, {}, "tls", null),
        ports = pick({ 80 }, { 80, 443 }, nil),
        point = { rng:uniform(), rng:uniform() },
        items = pick({ { price = 1.5 } }, { { price = 2 }, { price = 7 } }),
        retry = pick(true, false, nil),
        note = pick("all is well", { "error", 500 }, 404, null),
        y = rng:normal(),
      }
    end
    return lines
  end

  it("gets the answer that its file gets, in the library and in an export", function()
    local data = parsed.text(table.concat(log(200, cjson.null), "\n"), { quantity = "y", text = "note" })
    local model = pacile.learner.ridge { lambda = 0.01, features = { pacile.features.text {} } }:fit(data)
    local lines = log(200, cjson.null)
    local expected = model:predict(parsed.text(table.concat(lines, "\n"), { like = model }))
    for index, row in ipairs(decoded(lines)) do
      local answer, warning = model:answer(row)
      assert.near(expected:get(index, 1), answer, 1e-9, lines[index])
      assert.is_nil(warning)
    end
    exported.check(model, decoded(log(200)))
  end)

  it("may hold a sequence as lists", function()
    local lines = {}
    for row = 1, 40 do
      local line = { text = { words = {} }, pos = {}, size = {}, tags = {}, id = row }
      for place = 1, rng:integer(1, 5) do
        line.text.words[place], line.pos[place], line.size[place] = pick("a", "b", 7), pick("N", "V"), rng:uniform()
        line.tags[place] = line.pos[place] .. line.text.words[place] .. (line.size[place] < 0.5 and "-" or "+")
      end
      lines[row] = cjson.encode(line)
    end
    local data = parsed.text(table.concat(lines, "\n"), { target = "tags", text = "text.words" })
    local model, rows = pacile.learner.chain {}:fit(data), decoded(lines)
    local expected = model:predict(data)
    rows[41] = { text = { words = { "a" } } }
    rows[42] = { text = { words = { "a" } }, pos = { "N", "V" }, size = { 1 } }
    for index, result in ipairs(exported.check(model, rows, { may_refuse = true })) do
      assert.same(index <= 40 and { answer = expected[index] } or { error = true }, result)
    end
  end)
end)

describe("a host's row for the paths in C", function()
  local data = parsed.text("id,x,a.b,c,y\n" .. ("1,1,5,red,0\n2,2,1,blue,1\n3,3,9,blue,0\n4,4,2,red,1\n"):rep(10),
    { labels = { "y" }, ignore = "id" })

  for name, learner in pairs { ridge = pacile.learner.ridge {}, trees = pacile.learner.trees { rounds = 20 } } do
    it("is read in the same way, for " .. name, function()
      local model = learner:fit(data)
      for _, value in ipairs { 1, 9 } do
        local expected = model:predict { { 2, value, 1, 0 } }:row(1)
        assert.same({ value == 1 and 1 or 0 }, expected)
        assert.same(expected, model:predict_one { x = 2, ["a.b"] = value, c = "blue", other = "field" })
        assert.same(expected, model:predict_one { x = 2, a = { b = value }, c = "blue" })
        assert.same(expected, model:predict_one { x = 2, ["a.b "] = value, c = "blue" })
      end
      assert.same(model:predict_one { c = "red" }, model:predict_one { 0 / 0, 0 / 0, 0, 1 })
      assert.same(model:predict_one { c = "red" }, model:predict_one { x = 0 / 0, c = "red" })
      for _, row in ipairs { {}, { id = 1 }, { other = 1 } } do
        expect.raises("none of the model's columns", model.answer, model, row)
      end
      assert.equal(1, (model:probabilities { x = 2 }:shape()))
    end)
  end
end)
