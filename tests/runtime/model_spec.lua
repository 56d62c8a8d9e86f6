local expect = require "tests.support.expect"
local exported = require "tests.support.exported"
local generate = require "tests.support.generate"
local json = require "tests.support.json"
local pacile = require "pacile"
local packing = require "pacile.model.export.packing"
local scratch = require "tests.support.scratch"
local shell = require "tests.command.shell"

local features, kernel, learner = pacile.features, pacile.kernel, pacile.learner

describe("an exported model", function()
  local data = generate.labelled(80, 4, 3)
  local certified = pacile.certify(data, { kernel = "linear" })

  it("carries its certificate, and says how to call it", function()
    local text = certified:export()
    local model = assert(load(text))()
    assert.same(json.decode(certified.certificate:to_json()), model.certificate)
    expect.contains(text, "-- " .. tostring(certified.certificate):match("[^\n]*"))
    expect.contains(text, "model.answer(row)")
    assert.same(model.answer(data.x:row(1)), model:answer(data.x:row(1)))
    assert.is_nil(assert(load(certified:with({}):export()))().certificate)
  end)

  it("shows no bound that is only about a random predictor", function()
    local f1 = pacile.loss.f1 { labels = 3 }
    for _, options in ipairs { { method = "progressive" }, { method = "pac_bayes", loss = f1 } } do
      local model, certificate = pacile.certify(data, options)
      assert.is_nil(certificate.mean_bound)
      local header = model:export():match("^(.-)\n\n")
      expect.contains(header, "No bound covers model.answer")
      assert.falsy(header:find("at most"))
      assert.is_nil(assert(load(model:export()))().certificate)
    end
  end)

  it("shows the bound that a PAC-Bayes certificate implies for it", function()
    local model, certificate = pacile.certify(data, { method = "pac_bayes" })
    local shown = tonumber(model:export():match("^.-is at most ([0-9.]+),"))
    assert.is_true(shown >= certificate.mean_bound and shown < certificate.mean_bound + 0.001)
    assert.equal(certificate.mean_bound, assert(load(model:export()))().certificate.mean_bound)
  end)

  it("escapes only quotes, backslashes and what is not printable ASCII", function()
    for byte = 0, 255 do
      local character = string.char(byte)
      local literal = packing.string(character)
      assert.equal(character, load("return " .. literal)())
      assert.equal(byte >= 32 and byte < 127 and byte ~= 34 and byte ~= 92, #literal == 3)
    end
  end)

  it("is the same text after saving and loading", function()
    assert.equal(certified:export(), assert(pacile.decode(certified:encode())):export())
  end)

  it("follows the exact signs of a PAC-Bayes model", function()
    exported.check(pacile.certify(data, { method = "pac_bayes" }), data.x:to_table())
  end)

  it("has each kernel, also far from zero and on sparse rows", function()
    local far = { x = data.x + 1e6, y = data.y }
    local sparse = { x = generate.thinned(80, 30, 0.1):to_sparse(), y = data.y }
    for _, case in ipairs {
      { far, learner.kernel_ridge { kernel = kernel.rbf {}, features = {} } },
      { sparse, learner.kernel_ridge { kernel = kernel.rbf { gamma = 0.2 } } },
      { data, learner.kernel_ridge { kernel = kernel.polynomial { degree = 3, gamma = 0.5 } } },
      { sparse, learner.kernel_ridge { kernel = kernel.linear {} } },
      { data, learner.ridge { features = { features.nystrom { landmarks = 30 } } } },
    } do
      exported.check(case[2]:fit(case[1]), case[1].x:to_table())
    end
  end)
end)

describe("an exported model's rows", function()
  local SKIES = { "dull", "caf\u{E9}", "1.5", "true", '"]] os.exit() --', "\u{20AC}uro" }
  local lines, rng = { 'id,age,sky,"odd ""name"" ]]",paid,kind' }, pacile.rng(1)
  for row = 1, 120 do
    local age, sky = math.floor(rng:uniform() * 60), row % #SKIES + 1
    lines[row + 1] = ('%d,%d,"%s",%.2f,%s,%s'):format(row, row % 9 == 0 and -999 or age, SKIES[sky]:gsub('"', '""'),
      rng:normal(), row % 5 < 2 and "yes" or "no", age / 20 + sky + (row % 5 < 2 and 0.5 or 0.25))
  end
  local data = assert(pacile.data.parse(table.concat(lines, "\n"),
    { quantity = "kind", ignore = "id", categorical = "sky", missing = { "-999" } }))
  -- A quantity shows any difference in how a row is read.
  local model = learner.ridge({}):fit(data)

  it("are read as the library reads them", function()
    local rows = { {}, { id = 3 }, { age = -999 }, { age = "31" }, { age = " 3.5e1 " }, { age = "NA" }, { age = "" },
      { age = "-999" }, { ['odd "name" ]]'] = 2.5 }, { paid = true }, { paid = "No" }, { paid = "Y" }, { age = true } }
    for _, sky in ipairs { " dull\t", "cafe\u{301}", "caf\233", "\128uro", "\u{A0}dull\u{200B}", 1.5, "1.50", "15e-1",
      "+1.5", true, "TRUE", false, "DULL", "", "?", "NA", -999, "-999", 0.1, 7, "0x10", "1e999", "\237\160\128",
      table.unpack(SKIES) } do
      rows[#rows + 1] = { age = 20, sky = sky }
    end
    for row = 1, 8 do
      rows[#rows + 1] = data.x:row(row)
    end
    rows[#rows + 1], rows[#rows + 2] = { [1] = -999, [3] = 1 }, { [2] = 1 }
    exported.check(model, rows, { may_refuse = true })
  end)

  it("are refused where the library refuses them", function()
    local results = exported.check(model, {
      "dull", 3, { agee = 3 }, { age = "old" }, { age = { 1 } }, { sky = { 1 } }, { age = 1 / 0 }, { 1, 2 }, {},
      { [99] = 1 }, { [0] = 1 }, { [1.5] = 1 }, { [2] = "a" }, generate.range(1, 99),
    }, { may_refuse = true })
    for _, result in ipairs(results) do
      assert.is_true(result.error)
    end
  end)
end)

describe("an exported model's dates and truth values", function()
  local rng, lines = pacile.rng(1), { "@relation days", '@attribute day date "yyyy-MM-dd HH:mm:ss"',
    '@attribute seen date "d MMM yy h:mm a"', "@attribute paid {Y,N}", "@attribute grade {T,A}",
    "@attribute price numeric", "@data" }
  local function from(low, high)
    return low + math.floor(rng:uniform() * (high - low + 1))
  end
  for _ = 1, 60 do
    lines[#lines + 1] = ('"2024-%02d-%02d %02d:00:00","%d %s 21 %d:15 PM",%s,%s,%.3f'):format(from(1, 12), from(1, 28),
      from(0, 23), from(1, 28), ({ "Jan", "Jun" })[from(1, 2)], from(1, 12), ({ "Y", "N" })[from(1, 2)],
      ({ "T", "A" })[from(1, 2)], rng:normal())
  end
  local data = assert(pacile.data.parse(table.concat(lines, "\n"), { quantity = "price", dates = { "day", "seen" } }))
  local model = learner.ridge({ lambda = 0.01 }):fit(data)

  it("are read as the library reads them, whole or damaged", function()
    local rows = { { day = "" }, { day = 20240101 }, { seen = "3 Feb 68 12:05 am" },
      { seen = "31 december 99 1:00 PM" }, { seen = "3 Nan 68 12:05 am" }, { seen = "2020-02-29" } }
    for _, truth in ipairs { true, false, 1, 0, "yes", " n ", "t", "F", "1.0", "-0", "T", "maybe" } do
      rows[#rows + 1] = { paid = truth, grade = truth }
    end
    for _, date in ipairs { "2024-02-29", "1900/02/28 24:00", "0000-01-01", "20231231T240000Z", "1969-12",
      "9999-12-31t07", "2021-06-30 23:59:60.25 +05:30", "2021-06-15T0730-0800", "2000-02-28T24:00:00,0 UTC" } do
      rows[#rows + 1] = { day = date }
      for _ = 1, 150 do
        local at, mark = from(1, #date), from(1, 17)
        local put = ("0123469-/:T +.Z"):sub(mark, mark)
        rows[#rows + 1] = { day = date:sub(1, at - 1) .. put .. date:sub(at + from(0, 2)) }
      end
    end
    local read = 0
    for _, result in ipairs(exported.check(model, rows, { may_refuse = true })) do
      read = read + (result.error and 0 or 1)
    end
    assert.is_true(read > 80 and read < #rows - 80, read .. " were read")
  end)
end)

describe("pacile export", function()
  local folder = shell()
  local model = learner.ridge({}):fit(generate.labelled(30, 2, 2))
  assert(model:save(folder:path("model.json")))

  local function run(words)
    return folder.run("PACILE export " .. words)
  end

  it("prints the model, or writes it to a file", function()
    assert.same({ model:export(), "", 0 }, { run "model.json" })
    assert.same({ "", "", 0 }, { run "model.json -o model.lua" })
    assert.equal(model:export(), scratch.read(folder:path("model.lua")))
  end)

  it("keeps the saved model, and names what it can't read or write", function()
    for words, fragment in pairs {
      ["model.json -o ./model.json"] = "would overwrite the model",
      ["model.json -o none/model.lua"] = "there is no folder",
      ["absent.json"] = "absent.json",
    } do
      local output, errors, status = run(words)
      assert.is_true(output == "" and status ~= 0)
      expect.contains(errors, fragment)
    end
    assert.equal(model:encode(), assert(pacile.load(folder:path("model.json"))):encode())
  end)
end)

describe("model:export without io", function()
  it("says what it needs", function()
    local script = "io = nil; print(select(2, pcall(function() return require('pacile').learner.ridge({})"
      .. ":fit({ x = { { 1 }, { 2 } }, y = { { 0 }, { 1 } } }):export() end)))"
    expect.contains(scratch.run(scratch.lua .. " -e " .. scratch.quote(script)), "needs Lua's io library")
  end)
end)
